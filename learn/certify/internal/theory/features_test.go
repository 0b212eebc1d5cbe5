package theory

import (
	"math"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/feature"
)

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-9*max(1, math.Abs(want)) }

func TestEveryFittedConstantIsPaidFor(t *testing.T) {
	r := feature.Recipe{
		Counts:     []feature.Count{{Column: true}, {Column: true}},
		Components: []feature.Component{{Loadings: make([]float32, 2)}},
		Numbers:    []feature.Number{{Knots: []float64{0, 1}}},
	}
	// Two IDFs, a component's three values, and a mean, a deviation and two knots.
	// Then three roles, one flag, and 1 component and 2 knots in unary.
	nats, paid := (&Analysis{blocks: r.Blocks()}).codeLength()
	if got, want := nats/math.Ln2, 9*64+3+1+2+3.0; !near(got, want) || paid.Status != claim.Checked {
		t.Errorf("%g bits, want %g", got, want)
	}
}

// newBlock is a new block of features, which guarantees only what its author wrote.
type newBlock struct {
	feature.Block
	account feature.Guarantees
}

func (b newBlock) Guarantees() feature.Guarantees { return b.account }
func (newBlock) FittedOn(*data.Graph) bool        { return false }

func TestWhatABlockCannotGuaranteeIsRefused(t *testing.T) {
	g := must(synth.Chain(synth.Options{Size: 101, Classes: 2, Dims: 1, Train: 0.6}))
	m := must(learn.Train(t.Context(), g, learn.Options{NoTune: true}))
	b := must(m.Bind(g, model.Options{}))
	options := Options{Delta: 0.05, Dependence: 2, Draws: 4, Progress: func(float64, string) {}}
	ask := func(proof Proof, account feature.Guarantees) Result {
		s := newAnalysis(b, options)
		s.blocks = append(s.blocks, newBlock{account: account})
		return must(s.Prove(t.Context(), "", proof))
	}
	wantRefusal := func(r Result, reason string) {
		t.Helper()
		if r.Valid || !strings.Contains(r.Text, reason) {
			t.Errorf("got %q, want a refusal with %q", r.Text, reason)
		}
	}
	for _, proof := range []Proof{PACBayes, OneGraph, Theorem5, Theorem6} {
		wantRefusal(ask(proof, feature.Guarantees{Name: "scores"}), "scores were made with labels")
	}
	wantRefusal(ask(PACBayes, feature.Guarantees{Name: "scores", LabelFree: true}), "not paid for")

	own, _ := newAnalysis(b, options).codeLength()
	r := ask(PACBayes, feature.Guarantees{LabelFree: true, Complete: true, Bits: 1000})
	if !r.Valid || own == 0 || !near(r.Inputs.(*PACBayesInputs).CodeLength, own+1000*math.Ln2) {
		t.Errorf("with a block of 1,000 bits: %+v", r)
	}
}
