package nearcopy

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/data"
)

func TestLeaders(t *testing.T) {
	const nodes = 3000
	random := rand.New(rand.NewPCG(1, 2))
	columns := make([][]float64, 9)
	for node := range nodes {
		x, burst := random.NormFloat64(), 0.0
		if node%20 == 0 {
			burst = 100 * random.ExpFloat64()
		}
		row := []float64{
			x, math.Exp(-3 * x), x + 0.1*random.NormFloat64(), // alike, though one is bent and one has blanks
			burst + float64(random.IntN(2)), burst + float64(random.IntN(2)), // alike where they are large
			random.NormFloat64(), random.NormFloat64(), // share only their blanks and a few outliers
			1, x + random.NormFloat64(),
		}
		if node%3 == 1 {
			row[2], row[5], row[6] = math.NaN(), math.NaN(), math.NaN()
		} else if node%500 == 0 {
			row[5], row[6] = 1e9, 1e9
		}
		for at, value := range row {
			columns[at] = append(columns[at], value)
		}
	}
	got := Leaders(&data.Graph{IDs: make([]string, nodes)}, columns, random.Perm(nodes))
	if want := []int{0, 0, 0, 3, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
