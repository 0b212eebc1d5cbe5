package learn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model"
)

// skewed draws classes by their shares. Class k has a normal column x_k of mean 1.5, and every other
// column has mean 0. It also returns each node's true probabilities, which Bayes' rule gives if there are no edges.
func skewed(t testing.TB, shares []float64, degree int) (*data.Graph, map[string][]float64) {
	const nodes, signal, homophily = 8000, 1.5, 0.6
	random := rand.New(rand.NewPCG(1, 1))
	var b data.Builder
	posteriors, members := map[string][]float64{}, make([][]string, len(shares))
	for node := range nodes {
		id, class := fmt.Sprint(node), 0
		for draw := random.Float64(); draw > shares[class]; class++ {
			draw -= shares[class]
		}
		numbers, posterior := map[string]float64{}, make([]float64, len(shares))
		for k, share := range shares {
			x := random.NormFloat64()
			if k == class {
				x += signal
			}
			numbers[fmt.Sprint("x", k)] = x
			posterior[k] = share * math.Exp(signal*x)
		}
		floats.Scale(1/floats.Sum(posterior), posterior)
		posteriors[id] = posterior
		members[class] = append(members[class], id)
		b.AddNode(data.Node{ID: id, Label: fmt.Sprint(class), Split: splitOf(node), Numbers: numbers})
	}
	for _, alike := range members {
		for edge := range degree * len(alike) {
			other := fmt.Sprint(random.IntN(nodes))
			if random.Float64() < homophily {
				other = alike[random.IntN(len(alike))]
			}
			b.AddEdge(data.Edge{Source: alike[edge/degree], Target: other})
		}
	}
	return build(t, &b), posteriors
}

func TestBalancedWeightsKeepTheProbabilitiesTrue(t *testing.T) {
	two, three := []float64{0.96, 0.04}, []float64{0.8, 0.15, 0.05}
	for name, c := range map[string]struct {
		shares            []float64
		degree            int
		validated, noTune bool
	}{
		"two classes":             {two, 0, true, true},
		"three classes":           {three, 0, true, true},
		"no validation":           {three, 0, false, false},
		"no validation or tuning": {two, 0, false, true},
		"edges":                   {three, 2, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			g, posteriors := skewed(t, c.shares, c.degree)
			if !c.validated {
				g = withoutValidation(g)
			}
			m := train(t, g, Options{Balanced: true, NoTune: c.noTune})
			p, err := m.Predict(t.Context(), g, model.Options{})
			if err != nil {
				t.Fatal(err)
			}
			classes, tests := len(c.shares), p.Labelled(data.Test)
			rarest := classes - 1
			var expected, members, found, distance float64
			for _, node := range tests {
				row := p.Probabilities[int(node)*classes:][:classes]
				expected += row[rarest]
				distance += floats.Distance(row, posteriors[g.IDs[node]], 1) / 2 / float64(len(tests))
				if int(p.Labels[node]) == rarest {
					members++
				}
				if int(p.Labels[node]) == rarest && int(p.Predicted[node]) == rarest {
					found++
				}
			}
			if math.Abs(expected-members) > 3*math.Sqrt(members) || found < 0.6*members {
				t.Errorf("of %v nodes of the rarest class, it expects %.0f and finds %v", members, expected, found)
			}
			if c.degree == 0 && distance > 0.03 {
				t.Errorf("the probabilities are %.3f from the true ones", distance)
			}
			if warnings := m.Training().Warnings; warnings != nil {
				t.Errorf("it warns %q", warnings)
			}
		})
	}
}

func TestBalancedWeightsCopeWithTooFewLabelsToHoldOut(t *testing.T) {
	var b data.Builder
	for node := range 12 {
		n := data.Node{ID: fmt.Sprint(node), Numbers: map[string]float64{"x": float64(node % 3)}}
		if node < 3 {
			n.Label, n.Split = fmt.Sprint(node/2), data.Train
		}
		b.AddNode(n)
	}
	g := build(t, &b)
	p, err := train(t, g, Options{Balanced: true}).Predict(t.Context(), g, model.Options{})
	if err != nil || floats.HasNaN(p.Probabilities) {
		t.Errorf("%v, %v", p, err)
	}
}
