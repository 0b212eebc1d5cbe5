package boost

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/inference/parallel"
)

// quadrants labels a row by the signs of its first two columns, which no sum of
// functions of one column can do for two classes. A tenth of the labels are random.
func quadrants(rows, classes int) Sample {
	const columns = 6
	random := rand.New(rand.NewPCG(1, 1))
	s := Sample{Table: Table{columns, make([]uint8, rows*columns)}, Classes: classes, Folds: 5}
	for at := range s.Bins {
		s.Bins[at] = uint8(1 + random.IntN(32))
	}
	for row := range rows {
		a, b := above(s.Row(row)[0], 16), above(s.Row(row)[1], 16)
		label := (2*a + a ^ b) % classes
		if random.IntN(10) == 0 {
			label = random.IntN(classes)
		}
		s.Rows, s.Labels, s.FoldOf = append(s.Rows, int32(row)), append(s.Labels, int32(label)), append(s.FoldOf, int32(row%5))
	}
	return s
}

func crossFit(t testing.TB, s Sample, settings Settings, team *parallel.Team) ([]Booster, float64) {
	t.Helper()
	boosters, loss, err := CrossFit(t.Context(), s, settings, team)
	if err != nil {
		t.Fatal(err)
	}
	return boosters, loss
}

func TestTheLossNearsTheEntropyOfTheNoise(t *testing.T) {
	for _, classes := range []int{2, 4} {
		s := quadrants(3000, classes)
		boosters, loss := crossFit(t, s, Defaults(classes), nil)
		wrong := 0.1 / float64(classes)
		right := 0.9 + wrong
		entropy := -right*math.Log(right) - float64(classes-1)*wrong*math.Log(wrong)
		if loss < entropy-0.04 || loss > entropy+0.1 {
			t.Errorf("%d classes: the loss is %.3f, and the entropy %.3f", classes, loss, entropy)
		}
		total := 0.0
		for row, label := range s.Labels {
			scores := make([]float32, classes)
			boosters[s.FoldOf[row]].Add(scores, s.Table, s.Rows[row:row+1])
			total -= math.Log(float64(AppendSoftmax(nil, scores)[label])) / float64(len(s.Rows))
		}
		if math.Abs(total-loss) > 1e-5 {
			t.Errorf("%d classes: the boosters give a loss of %g, not the %g reported", classes, total, loss)
		}
	}
}

func TestABoosterDependsOnNeitherItsFoldNorTheWorkers(t *testing.T) {
	s, settings := quadrants(1000, 4), Defaults(4)
	settings.Rounds = 5
	want, _ := crossFit(t, s, settings, nil)
	s.Labels = slices.Clone(s.Labels)
	for row := 2; row < len(s.Labels); row += 5 {
		s.Labels[row] = 0
	}
	got, _ := crossFit(t, s, settings, parallel.NewTeam(3))
	if len(got[2].Trees) != 5 || !reflect.DeepEqual(got[2], want[2]) || reflect.DeepEqual(got[1], want[1]) {
		t.Error("a fold's labels must change every booster but its own")
	}
}

func TestExplanationsSumToTheScoreAndFindTheColumns(t *testing.T) {
	s := quadrants(2000, 4)
	boosters, _ := crossFit(t, s, Defaults(4), nil)
	if err := boosters[0].Check(s.Columns, 4); err != nil {
		t.Fatal(err)
	}
	if boosters[0].Check(1, 4) == nil {
		t.Error("a split on a missing column passed the check")
	}
	direction, sizes := []float64{1, -1, 0.5, 0}, make([]float64, s.Columns)
	for row := range 200 {
		scores, byColumn := make([]float32, 4), make([]float64, s.Columns)
		boosters[0].Add(scores, s.Table, s.Rows[row:row+1])
		total := boosters[0].Explain(byColumn, s.Row(row), direction)
		for column, share := range byColumn {
			total += share
			sizes[column] += math.Abs(share)
		}
		if want := float64(scores[0] - scores[1] + scores[2]/2); math.Abs(total-want) > 1e-4 {
			t.Fatalf("the shares of row %d sum to %g, not %g", row, total, want)
		}
	}
	if min(sizes[0], sizes[1]) < 3*slices.Max(sizes[2:]) {
		t.Errorf("the columns' shares are %.0f", sizes)
	}
}

func TestBinsKeepTheOrderAndIgnoreTheScale(t *testing.T) {
	random, blank := rand.New(rand.NewPCG(2, 2)), float32(math.NaN())
	values, stretched := []float32{blank}, []float32{blank}
	for range 640 {
		value := random.NormFloat64()
		values, stretched = append(values, float32(value)), append(stretched, float32(1e6*math.Exp(3*value)))
	}
	cuts, other := NewCuts(slices.Clone(values)), NewCuts(slices.Clone(stretched))
	counts := make([]int, mostBins+1)
	for at, value := range values {
		counts[cuts.Bin(value)]++
		if cuts.Bin(value) != other.Bin(stretched[at]) {
			t.Fatalf("%g and %g are in different bins", value, stretched[at])
		}
	}
	if counts[0] != 1 || slices.Min(counts[1:]) < 19 || slices.Max(counts[1:]) > 21 {
		t.Errorf("the bins hold %v", counts)
	}
	if rare := NewCuts(append(make([]float32, 999), 1, 1, 1)); rare.Bin(0) == rare.Bin(1) {
		t.Error("a rare value shares the bin of the common one")
	}
}

func TestCutsGiveNoValueAway(t *testing.T) {
	if cuts := NewCuts(append(make([]float32, 999), -7654, 1234, 2345)); len(cuts) > 0 {
		t.Errorf("outliers are cut off at %v", cuts)
	}
	if cuts := NewCuts([]float32{0, 0, 0, 1234, 2345, 3456}); !slices.Equal(cuts, Cuts{600}) {
		t.Errorf("the cuts are %v", cuts)
	}
}

func TestBinAgreesWithBinarySearch(t *testing.T) {
	var cuts Cuts
	for size := range 70 {
		for half := -1; half <= 2*size; half++ {
			value := float32(half) / 2
			below, _ := slices.BinarySearch(cuts, value)
			if got := cuts.Bin(value); int(got) != 1+below {
				t.Fatalf("among %d cuts, %g has bin %d, not %d", size, value, got, 1+below)
			}
		}
		cuts = append(cuts, float32(size))
	}
}
