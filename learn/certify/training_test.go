package certify

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/feature"
)

func tuned(p *model.Parts) { p.Training.Structures = 6 }

func worded(g *data.Graph) *data.Graph {
	copied := *g
	copied.Categories = []data.CategoryColumn{{Name: "colour", Levels: []string{"red"}, Codes: make([]int32, g.Nodes())}}
	return &copied
}

func margins(p *model.Prediction) (margins []float64) {
	for node, label := range p.Labels {
		margins = append(margins, 2*p.Marginals[2*node+int(label)]-1)
	}
	return margins
}

func TestOneGraphFollowsItsFormula(t *testing.T) {
	const nodes = 30_000
	g := dealt(chain(nodes, 1), nodes-500, 500, 0, 1)
	m := made(g, forChain(0.5), tuned)
	// The bound is about the model without evidence, whatever made the prediction.
	given := must(m.Predict(t.Context(), g, model.Options{Evidence: model.EvidenceTrain}))
	report := must(Certify(t.Context(), given, Options{Kinds: []Kind{OneGraph}, Dependence: 2, Delta: 0.1}))

	// Nine weights, two constants, three bits for the column's form, and six structures.
	length := 8.25/32 + 9*math.Log(4*math.Sqrt(2*math.Pi)*1024) + (2*64+3)*math.Ln2 + math.Log(6)
	want, plain := math.Inf(1), margins(predict(m, g))
	for tenths := 1.0; tenths <= 10; tenths++ {
		risk := (1 + float64(report.Stability.Contraction)*10/tenths) * 2 * math.Sqrt((length+math.Log(100))/(2*nodes))
		for _, margin := range plain {
			risk += min(1, max(0, 1-margin*10/tenths)) / nodes
		}
		want = min(want, risk)
	}
	if c := report.Find(OneGraph); !c.Valid || c.Vacuous || math.Abs(float64(c.RiskBound)-want) > 1e-6 || report.Headline != "" {
		t.Errorf("got %+v, want a bound of %g", c, want)
	}
}

func TestOneGraphRefusals(t *testing.T) {
	g, train := chain(100, 1), func(int) data.Split { return data.Train }
	ask := func(g *data.Graph, changes ...func(*model.Parts)) *Certificate {
		return certificate(predict(made(g, changes...), g), OneGraph, Options{Dependence: 2})
	}
	wantRefusal(t, certificate(predict(made(g), g), OneGraph, Options{}), "--dependence")
	wantRefusal(t, ask(dealt(g, 99, 0, 1, 1)), "none on 1 node")
	wantRefusal(t, ask(moved(g, data.Train, data.Test)), "no labelled node")
	wantRefusal(t, ask(g, func(p *model.Parts) { p.Template.Hops = 1 }), "neighbours' features")
	wantRefusal(t, ask(worded(g)), "vocabulary")
	wantRefusal(t, ask(g, forChain(0.3)), "not a multiple")
	wantRefusal(t, ask(must(synth.Blocks(synth.Options{Size: 100, Train: 1})), forChain(5)), "coupling is too strong")
	wantRefusal(t, ask(chains([]int{20, 21}, train)), "graphs differ")
	if in := ask(chains([]int{20, 20, 20}, train)).Inputs.(*OneGraphInputs); in.Graphs != 3 || in.Nodes != 20 {
		t.Errorf("three chains of 20 give %+v", in)
	}
}

func TestTheoremsScaleTheWeights(t *testing.T) {
	g := chain(200, 1)
	p := predict(made(g, forChain(1), func(p *model.Parts) { p.Training.Radius = 1.5 }), g)
	report := must(Certify(t.Context(), p, Options{Dependence: 2}))
	loss := float64(len(slices.DeleteFunc(margins(p), func(margin float64) bool { return margin > 0.3 }))) / 200
	sample, class := bound.Sample{Graphs: 1, Nodes: 200, Dependence: 2, Delta: 0.05}, bound.Class{Weights: 9, MaxDegree: 2, Gamma: 0.3}

	// B = 1 + 4 and n / a = 800. Omega has the norms 2 and 3, and R / kappa is 3.
	for kind, want := range map[Kind][2]bound.Terms{
		Theorem6: {must(bound.Theorem6(sample, class, 10, 15)), must(bound.Theorem6Repaired(sample, class, 8000, 12_000))},
		Theorem5: {must(bound.Theorem5(sample, class, 15)), must(bound.Theorem5(sample, class, 12_000))},
	} {
		c := report.Find(kind)
		terms := c.Terms.Proved
		if !near(float64(c.AsPublished), loss+want[0].Gap()) || !near(float64(c.RiskBound), loss+want[1].Gap()) || !c.Vacuous ||
			!near(float64(c.RiskBound), terms.MarginLoss+terms.Derandomisation+terms.Rate*terms.Stability*terms.Complexity) {
			t.Errorf("got %+v, want the loss %g and %+v", c, loss, want)
		}
		wantRefusal(t, c, "preprocessing was fitted to the data")
	}
}

func TestTheoremPremises(t *testing.T) {
	g := chain(100, 1)
	g.Numbers = nil
	ask := func(kind Kind, g *data.Graph, changes ...func(*model.Parts)) *Certificate {
		return certificate(predict(made(g, changes...), g), kind, Options{})
	}
	if c := ask(Theorem6, g); !c.Valid || !c.Vacuous || statusOf(c, "dependence norm") != Assumed {
		t.Errorf("with nothing fitted but the weights: %+v", c)
	}
	wantRefusal(t, ask(Theorem6, g, tuned), "tuning chose")
	wantRefusal(t, ask(Theorem6, dealt(g, 90, 10, 0, 1)), "none on 10 nodes")
	wantRefusal(t, ask(Theorem6, g, func(p *model.Parts) { p.Template.Modulus = 0 }), "Bethe")
	wantRefusal(t, ask(Theorem6, g, func(p *model.Parts) { p.Template.Hops = 1 }), "neighbours' features")
	wantRefusal(t, ask(Theorem5, g), "without --kappa")
	wantRefusal(t, ask(Theorem5, g, func(p *model.Parts) { p.Omega[0], p.Training.Radius = 3, 1 }), "outside the radius")
}

// Without edges, a draw is wrong on a node with a probability that has a closed form.
func TestPACBayesFollowsItsFormula(t *testing.T) {
	const sigma, draws = 1.0, 2000
	g := dealt(chain(400, 1), 151, 100, 50, 1)
	g.Edges = data.Edges{}
	m := made(g, forChain(0), tuned)
	p := must(m.Predict(t.Context(), g, model.Options{Evidence: model.EvidenceTrain}))
	c := certificate(p, PACBayes, Options{Sigma: sigma, Draws: draws})
	in, number, want := c.Inputs.(*PACBayesInputs), m.Template().Recipe.Numbers[0], 0.0
	for _, node := range p.Labelled(data.Train) {
		z := (g.Numbers[0].Values[node] - number.Mean) / number.Deviation
		want += distuv.UnitNormal.CDF(-4*z*float64(2*g.Labels[node]-1)/(sigma*math.Sqrt(2*z*z+2))) / 151
	}
	if math.Abs(in.GibbsError-want) > 0.01 || in.Sample != 151 || in.Population != 300 || in.Priors != 24*6 || in.CodeLength != 0 {
		t.Errorf("got %+v, want a Gibbs error near %g", in, want)
	}
	ratio := sigma * sigma / (in.PriorSigma * in.PriorSigma)
	kl := 8/(2*in.PriorSigma*in.PriorSigma) + 4.5*(ratio-1-math.Log(ratio))
	training := must(bound.InverseKL(in.GibbsError, math.Log(1/0.04)/draws))
	risk := must(bound.InverseKL(training, (kl+math.Log(2*math.Sqrt(151)*24*6/0.01))/151))
	others := must(bound.Others(300, 151, training, kl, 0.01/(24*6)))
	if !c.Valid || !near(float64(c.RiskBound), risk) || !near(in.OthersBound, others) || !near(in.PriorSigma, math.Sqrt2) {
		t.Errorf("got %+v and %+v, want a bound of %g", c, in, risk)
	}
}

// Inference stops early, so the draws must repeat the named decoder step for step.
func TestPACBayesScoresTheDecoderThatItNames(t *testing.T) {
	const draws, countedStream = 8, 0x6769626273
	g := dealt(chain(2000, 1), 1001, 0, 0, 1)
	m := made(g, forChain(4))
	c := certificate(predict(m, g), PACBayes, Options{Sigma: 1, Draws: draws, Seed: 5})
	seeds, want := rand.NewPCG(5, countedStream), 0.0
	for range draws {
		options := model.Options{Decoder: model.Gibbs, Sigma: 1, Tolerance: 0.01, Seed: seeds.Uint64()}
		want += errorOn(must(m.Predict(t.Context(), g, options)), g, data.Train) / draws
	}
	if got := c.Inputs.(*PACBayesInputs).GibbsError; !near(got, want) || !strings.Contains(c.Claim, "--sigma 1 --tolerance 0.01") {
		t.Errorf("got %g and %q, want %g", got, c.Claim, want)
	}
}

func TestPACBayesPremises(t *testing.T) {
	g := dealt(chain(200, 1), 51, 0, 50, 1)
	ask := func(g *data.Graph, changes ...func(*model.Parts)) *Certificate {
		return certificate(predict(made(g, changes...), g), PACBayes, Options{Draws: 4})
	}
	knotted := func(p *model.Parts) { p.Template.Recipe = feature.Fit(g) }
	for _, c := range []*Certificate{ask(g), ask(g, knotted), ask(worded(g))} {
		if !c.Valid || statusOf(c, "preprocessing") != Checked || statusOf(c, "uniform") != Assumed {
			t.Errorf("with a recipe fitted on every node: %+v", c)
		}
	}

	// A recipe from other nodes may hide a dependence on the sample, and is paid for.
	elsewhere := func(p *model.Parts) { p.Template.Recipe.Numbers[0].Mean += 0.01 }
	if in := ask(g, elsewhere).Inputs.(*PACBayesInputs); !near(in.CodeLength, 131*math.Ln2) {
		t.Errorf("with a recipe fitted elsewhere: %+v", in)
	}
	wantRefusal(t, ask(worded(g), elsewhere), "vocabulary")

	many := chains([]int{5, 9, 5, 9}, func(example int) data.Split { return []data.Split{data.Train, data.Test}[example/3] })
	if in := ask(many).Inputs.(*PACBayesInputs); in.Sample != 3 || in.Population != 0 || !near(in.CodeLength, 131*math.Ln2) {
		t.Errorf("with three training graphs: %+v", in)
	}
	splits, taken := make([]data.Split, g.Nodes()), [2]int{}
	for node, label := range g.Labels {
		taken[label]++
		if taken[label] <= 20 {
			splits[node] = data.Train
		}
	}
	wantRefusal(t, ask(g.WithSplits(splits)), "exactly 20 training labels")
	wantRefusal(t, ask(moved(g, data.Train, data.NoSplit)), "no labelled node")
}
