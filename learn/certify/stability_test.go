package certify

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/feature"
)

// randomFeatures has every kind of feature, with values missing and far out.
func randomFeatures(random *rand.Rand, id int) data.Node {
	number := []float64{math.NaN(), -1e3, 1e3, random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}[random.IntN(6)]
	return data.Node{
		ID: strconv.Itoa(id), Numbers: map[string]float64{"x": number},
		Categories: map[string]string{"colour": []string{"", "red", "blue"}[random.IntN(3)]},
		Counts:     map[string]float64{"one": float64(random.IntN(7) - 3), "two": float64(random.IntN(7) - 3)},
	}
}

// randomEdges make a path, a star or a tangle, with weights, and two types of which one is directed.
func randomEdges(random *rand.Rand, nodes int) (edges []data.Edge) {
	shape := random.IntN(3)
	for at := range (nodes - 1) * max(1, shape) {
		ends := [][2]int{{at, at + 1}, {0, at + 1}, {random.IntN(nodes), random.IntN(nodes)}}[shape]
		kind := random.IntN(2)
		edges = append(edges, data.Edge{
			Source: strconv.Itoa(ends[0]), Target: strconv.Itoa(ends[1]), Type: strconv.Itoa(kind), Directed: kind == 1, Weight: math.Exp(random.NormFloat64()),
		})
	}
	return edges
}

func built(nodes []data.Node, edges []data.Edge) *data.Graph {
	var b data.Builder
	for _, node := range nodes {
		b.AddNode(node)
	}
	for _, edge := range edges {
		b.AddEdge(edge)
	}
	return must(b.Build())
}

// randomWeights also gives the recipe spline knots and a principal component, and picks a modulus.
func randomWeights(random *rand.Rand, g *data.Graph) func(*model.Parts) {
	return func(p *model.Parts) {
		p.Template.Recipe, p.Template.Modulus = feature.Fit(g), []float64{0, 0.05, 0.25, 0.9}[random.IntN(4)]
		p.Template.Recipe.Components = []feature.Component{{Loadings: []float32{2, -1}, Mean: 0.5}}
		p.Omega = make([]float64, p.Template.Size())
		features, coupling := []float64{0.02, 0.3, 3}[random.IntN(3)], []float64{0.1, 0.5, 2}[random.IntN(3)]
		for at := range p.Omega {
			p.Omega[at] = coupling * random.NormFloat64()
		}
		floats.Scale(features/coupling, p.Template.Weights(p.Omega).Features[0])
	}
}

// Features are replaced in the data itself, so the recipe's bounds are tested too.
func TestNoChangeExceedsAProvedBound(t *testing.T) {
	const noise = 1e-3
	closest := map[string]float64{}
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		nodes, classes := make([]data.Node, 8+random.IntN(12)), 2+random.IntN(3)
		for id := range nodes {
			nodes[id] = randomFeatures(random, id)
			nodes[id].Label = strconv.Itoa(id % classes)
		}
		edges := randomEdges(random, len(nodes))
		g := built(nodes, edges)
		before := predict(made(g, randomWeights(random, g)), g)
		st := stabilityOf(before)
		compare := func(name string, found float64, proved eval.Number) {
			if found > float64(proved)+noise {
				t.Errorf("seed %d: found %g, above the %s bound of %g", seed, found, name, proved)
			} else if proved.Defined() {
				closest[name] = max(closest[name], found/float64(proved))
			}
		}
		largest := float64(st.Measured)
		for try := range 20 {
			id, changed := try%2*random.IntN(len(nodes)), slices.Clone(nodes)
			changed[id] = randomFeatures(random, id)
			after := predict(before.Model, built(changed, edges))
			if !before.Status.Converged || !after.Status.Converged {
				continue
			}
			shift := floats.SubTo(make([]float64, classes), after.Field().Node[id*classes:][:classes], before.Field().Node[id*classes:][:classes])
			compare("oscillation", floats.Max(shift)-floats.Min(shift), st.Oscillation)
			largest = max(largest, floats.Distance(before.Marginals, after.Marginals, 1))
		}
		compare("contraction", largest, st.Contraction)
		compare("degree-free", largest, st.DegreeFree)
		compare("Theorem 4", largest, st.Theorem4)
	}
	// The search must come close enough to notice a mistake.
	for name, least := range map[string]float64{"oscillation": 0.8, "contraction": 0.8, "degree-free": 0.1, "Theorem 4": 0.01} {
		if closest[name] < least {
			t.Errorf("the largest change was only %g of the %s bound", closest[name], name)
		}
	}
}

// With no features to pin them, all the other nodes follow the one that changes.
func TestContractionHoldsForAnUndecidedField(t *testing.T) {
	g := chain(60, 1)
	for _, same := range []float64{-3, 0.25, 1, 3} {
		b := must(made(g, func(p *model.Parts) { *p.Template.Weights(p.Omega).Edges[0].Same = same }).Bind(g, model.Options{}))
		var ends [2][]float64
		for class := range ends {
			field := b.Field()
			field.Evidence = slices.Repeat([]int32{inference.Free}, 60)
			field.Evidence[30] = int32(class)
			ends[class] = must(inference.Marginals(t.Context(), field, inference.Settings{})).Marginals
		}
		found, proved := floats.Distance(ends[0], ends[1], 1), float64(stabilityOf(must(b.Predict(t.Context()))).Contraction)
		if !(found <= proved && found > proved/5) {
			t.Errorf("at a coupling of %g, the change is %g and its bound %g", same, found, proved)
		}
	}
}

func TestStabilityByHand(t *testing.T) {
	g := chain(100, 1)
	st := stabilityOf(predict(made(g, forChain(1)), g))
	// The feature spans 8, and the classes' weights differ by 4. B is 5.
	if !near(float64(st.Oscillation), 32) || !near(float64(st.DegreeFree), math.Sqrt(100*32/0.25)) ||
		!near(float64(st.Theorem4), 2*math.Sqrt(5*2*3*100/0.25)) || !(st.Measured > 1 && st.Measured < st.Contraction) || st.Note != "" {
		t.Errorf("got %+v", st)
	}
	for words, change := range map[string]func(*model.Parts){
		"neighbours' features": func(p *model.Parts) { p.Template.Hops = 1 },
		"Bethe":                func(p *model.Parts) { p.Template.Modulus = 0 },
	} {
		st := stabilityOf(predict(made(g, forChain(1), change), g))
		if st.Theorem4.Defined() || st.DegreeFree.Defined() || !(st.Measured > 0) || !strings.Contains(st.Note, words) {
			t.Errorf("got %+v, want a note with %q", st, words)
		}
	}
}
