package certify

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/template"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/model"
)

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-9*max(1, math.Abs(want)) }

// chain has two classes, a dependence norm of at most 2, and every node in training.
func chain(nodes int, seed uint64) *data.Graph {
	return must(synth.Chain(synth.Options{Size: nodes, Classes: 2, Homophily: 0.75, Dims: 1, Signal: 2.4, Train: 1, Seed: seed}))
}

// dealt draws splits of the given sizes uniformly. The other nodes get none.
func dealt(g *data.Graph, train, validation, test int, seed uint64) *data.Graph {
	splits := make([]data.Split, g.Nodes())
	roles := slices.Concat(slices.Repeat([]data.Split{data.Train}, train),
		slices.Repeat([]data.Split{data.Validation}, validation), slices.Repeat([]data.Split{data.Test}, test))
	copy(splits, roles)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(splits), func(i, j int) { splits[i], splits[j] = splits[j], splits[i] })
	return g.WithSplits(splits)
}

// moved puts the nodes of one split in another.
func moved(g *data.Graph, from, to data.Split) *data.Graph {
	splits := slices.Clone(g.Splits)
	for node, split := range splits {
		if split == from {
			splits[node] = to
		}
	}
	return g.WithSplits(splits)
}

// unlabelled hides the labels of the nodes with no split.
func unlabelled(g *data.Graph) *data.Graph {
	hidden := *g
	hidden.Labels = slices.Clone(g.Labels)
	for node, split := range g.Splits {
		if split == data.NoSplit {
			hidden.Labels[node] = data.Unlabelled
		}
	}
	return &hidden
}

// chains returns separate graphs like chain, each in one split.
func chains(sizes []int, splitOf func(example int) data.Split) *data.Graph {
	var b data.Builder
	for example, size := range sizes {
		g, name := chain(size, uint64(example)), strconv.Itoa(100+example)
		for node := range size {
			b.AddNode(data.Node{
				ID: name + strconv.Itoa(1000+node), Example: name, Label: g.Classes[g.Labels[node]], Split: splitOf(example),
				Numbers: map[string]float64{"x0": g.Numbers[0].Values[node]},
			})
			if node > 0 {
				b.AddEdge(data.Edge{Source: name + strconv.Itoa(999+node), Target: name + strconv.Itoa(1000+node)})
			}
		}
	}
	return must(b.Build())
}

// made returns a model of a graph, with all weights 0 before the changes.
func made(g *data.Graph, changes ...func(*model.Parts)) *model.Model {
	template := template.Template{Classes: g.Classes, EdgeTypes: g.EdgeTypes, Recipe: feature.Fit(g).WithoutKnots(), Modulus: 0.25}
	template.Recipe.Inductive = g.ExampleOf != nil
	template.Weighted = g.Edges.Weight != nil
	parts := model.Parts{
		Template: template, Omega: make([]float64, template.Size()), Kappa: 0.5, Temperature: 1,
		Training: model.Training{Structures: 1, Gamma: 0.3, ClassCounts: make([]int, len(g.Classes))},
	}
	for _, change := range changes {
		change(&parts)
		size := parts.Template.Size()
		parts.Omega = append(parts.Omega, make([]float64, size)...)[:size]
	}
	return must(model.New(parts, g))
}

// forChain sets weights near the best for chain, with a given "same class" weight.
func forChain(same float64) func(*model.Parts) {
	return func(p *model.Parts) {
		w := p.Template.Weights(p.Omega)
		copy(w.Features[0], []float64{-2, 2})
		*w.Edges[0].Same = same
	}
}

func predict(m *model.Model, g *data.Graph) *model.Prediction {
	return must(m.Predict(context.Background(), g, model.Options{}))
}

func certificate(p *model.Prediction, kind Kind, options Options) *Certificate {
	options.Kinds = []Kind{kind}
	return must(Certify(context.Background(), p, options)).Find(kind)
}

// mistakes counts the wrong predictions in a split, and its nodes.
func mistakes(p *model.Prediction, truth *data.Graph, split data.Split) (wrong, nodes int) {
	for node, label := range truth.Labels {
		if truth.Splits[node] == split {
			nodes++
			if p.Class(node) != truth.Classes[label] {
				wrong++
			}
		}
	}
	return wrong, nodes
}

func errorOn(p *model.Prediction, truth *data.Graph, split data.Split) float64 {
	wrong, nodes := mistakes(p, truth, split)
	return float64(wrong) / float64(nodes)
}

// wantRefusal checks that a certificate is not valid, for a reason with these words.
func wantRefusal(t *testing.T, c *Certificate, words string) {
	t.Helper()
	if c.Valid || c.Assumption != "" || !strings.HasPrefix(c.Claim, "Nothing is certified") || !strings.Contains(c.Claim, words) {
		t.Errorf("%s is valid (%v) with the claim %q; want a refusal with %q", c.Kind, c.Valid, c.Claim, words)
	}
}

// statusOf returns the status of the premise with these words in its name.
func statusOf(c *Certificate, words string) claim.Status {
	for _, premise := range c.Premises {
		if strings.Contains(premise.Name, words) {
			return premise.Status
		}
	}
	return ""
}

// holdoutBound is the exact bound on the error outside a sample, at the default delta.
func holdoutBound(population, size, errors int) float64 {
	return float64(must(bound.Unseen(population, size, errors, DefaultDelta))) / float64(population-size)
}

func stabilityOf(p *model.Prediction) Stability {
	return must(Certify(context.Background(), p, Options{Kinds: []Kind{OneGraph}})).Stability
}
