package compare

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/learn/internal/marginal"
	"github.com/ballast-ml/ballast/model"
)

// On a chain the Bethe entropy is exact, so enumeration gives every figure.
func TestAgainstEnumeration(t *testing.T) {
	disagreements := 0
	for seed := range uint64(12) {
		g := must(synth.Chain(synth.Options{Size: 7, Dims: 3, Homophily: 0.3, Train: 0.3, Validation: 0.1, Seed: seed}))
		m := randomModel(g, 0, 0.7, seed)
		field, c := must(m.Bind(g, model.Options{})).Field(), compared(t, m, g, model.Options{})
		marginals, best := enumerate(field, 1)
		likeliest := model.Likeliest(marginals, field.States)
		for name, classes := range map[string][]int32{Marginal: likeliest, MAP: best, Local: model.Likeliest(field.Node, field.States)} {
			if got, want := float64(c.Find(name).Accuracy), accuracy(g, classes); got != want {
				t.Errorf("seed %d: %s has the accuracy %g, want %g", seed, name, got, want)
			}
		}
		if math.Abs(c.MAP.Score-field.Score(best)) > 1e-9 || c.MAP.Gap > 1e-9 || !c.MAP.Optimal {
			t.Errorf("seed %d: MAP is %+v, want the score %g", seed, c.MAP, field.Score(best))
		}
		want := []Disagreement{}
		for node, class := range likeliest {
			if class != best[node] {
				want = append(want, Disagreement{ID: g.IDs[node], Marginal: g.Classes[class], MAP: g.Classes[best[node]]})
				if g.Splits[node] == data.Test {
					want[len(want)-1].Label = g.Classes[g.Labels[node]]
				}
			}
		}
		disagreements += len(want)
		if !slices.Equal(c.Disagreeing, want) || c.Disagreements != len(want) {
			t.Errorf("seed %d: the disagreements are %v, want %v", seed, c.Disagreeing, want)
		}
		for _, point := range c.Sweep[1:] {
			marginals, _ := enumerate(field, point.Kappa/m.Kappa())
			if want := meanLargest(marginals, field.States); math.Abs(point.Confidence-want) > 1e-3 || !point.Converged {
				t.Errorf("seed %d: %+v, want the confidence %g", seed, point, want)
			}
		}
	}
	if disagreements == 0 {
		t.Error("no case tells MAP from marginal inference")
	}
}

// The reference really swaps features, in every way, and enumerates.
func TestStabilityIsAChangeThatOccurs(t *testing.T) {
	g := must(synth.Chain(synth.Options{Size: 6, Classes: 2, Dims: 1, Seed: 2}))
	m := randomModel(g, 0, 2, 5)
	before, best := enumerate(must(m.Bind(g, model.Options{})).Field(), 1)
	changes, values := map[string][]float64{}, g.Numbers[0].Values
	for node := range values {
		for _, donated := range values {
			changed := *g
			changed.Numbers = []data.NumberColumn{{Name: g.Numbers[0].Name, Values: slices.Clone(values)}}
			changed.Numbers[0].Values[node] = donated
			after, moved := enumerate(must(m.Bind(&changed, model.Options{})).Field(), 1)
			total := 0.0
			for at := range after {
				total += math.Abs(after[at] - before[at])
			}
			changes[Marginal] = append(changes[Marginal], total)
			changes[MAP] = append(changes[MAP], 2*float64(marginal.Differences(best, moved)))
		}
	}
	c := compared(t, m, g, model.Options{})
	for name, possible := range changes {
		got := float64(c.Find(name).Stability)
		if !slices.ContainsFunc(possible, func(change float64) bool { return math.Abs(change-got) < 1e-3 }) || !(got >= slices.Max(possible)/2) {
			t.Errorf("%s: measured %g, where the changes are %.3g", name, got, possible)
		}
	}
}

func TestStabilityIsThatOfCertify(t *testing.T) {
	g := blocks(300)
	m := randomModel(g, 0.25, 2, 3)
	c := compared(t, m, g, model.Options{Evidence: model.EvidenceTrain})
	for _, name := range []string{Marginal, MAP, Gibbs} {
		b := must(m.Bind(g, model.Options{Evidence: model.EvidenceTrain, Decoder: model.Decoder(name)}))
		if got, want := c.Find(name).Stability, must(certify.Certify(t.Context(), must(b.Predict(t.Context())), certify.Options{})).Stability.Measured; got != want || !(got > 0) {
			t.Errorf("%s: compare measures %g, and certify %g", name, got, want)
		}
	}
}

func TestDecodersAreThoseOfPredict(t *testing.T) {
	g := blocks(300)
	m := randomModel(g, 0.25, 0.5, 1)
	for _, evidence := range []model.Evidence{model.EvidenceNone, model.EvidenceTrain} {
		options := model.Options{Evidence: evidence, Seed: 4, Sigma: 0.5}
		c := compared(t, m, g, options)
		for _, name := range []string{Marginal, MAP, Gibbs} {
			options.Decoder = model.Decoder(name)
			want := accuracy(g, must(m.Predict(t.Context(), g, options)).Predicted)
			if got := float64(c.Find(name).Accuracy); got != want {
				t.Errorf("%s with evidence %s: the accuracy is %g, and that of Predict %g", name, evidence, got, want)
			}
		}
	}
}

func TestSweepRunsFromMAPToUniform(t *testing.T) {
	g := blocks(60)
	for _, spread := range []float64{0.01, 1, 100} {
		sweep := compared(t, randomModel(g, 0.25, spread, 2), g, model.Options{}).Sweep
		first, last := sweep[0], sweep[len(sweep)-1]
		if first.Kappa != 0 || first.Confidence != 1 || first.DiffersFromMAP != 0 || last.Confidence > 1.0/3+nearUniform {
			t.Errorf("spread %g: the sweep runs from %+v to %+v", spread, first, last)
		}
		for at, point := range sweep[1:] {
			if !(point.Kappa > sweep[at].Kappa && point.Confidence >= 1.0/3 && point.Confidence <= 1+1e-6) {
				t.Errorf("spread %g: %+v follows %+v", spread, point, sweep[at])
			}
		}
	}
}

func TestPointsOutOfSweepsAreMarked(t *testing.T) {
	g := blocks(200)
	b := must(randomModel(g, 0.25, 2, 3).Bind(g, model.Options{}))
	c := must(compareWithin(t.Context(), b, Options{}, budget{fastSweeps: 2, slowSweeps: 1}))
	if sharpest := c.Sweep[1]; sharpest.Converged || sharpest.Sweeps > 2 || !sharpest.Accuracy.Defined() {
		t.Errorf("the smallest kappa gives %+v", sharpest)
	}
}

func TestGraphsThatLackSomething(t *testing.T) {
	untested, unlinked := blocks(80), blocks(80)
	untested.Splits, unlinked.Edges = slices.Repeat([]data.Split{data.Train}, 80), data.Edges{}
	featureless := must(synth.Blocks(synth.Options{Size: 80, NoFeatures: true}))
	for name, test := range map[string]struct {
		graph    *data.Graph
		evidence model.Evidence
		holds    func(*Comparison) bool
	}{
		"test nodes": {untested, model.EvidenceNone, func(c *Comparison) bool { return c.Paired == nil && !c.Find(MAP).Accuracy.Defined() }},
		"free nodes": {untested, model.EvidenceTrain, func(c *Comparison) bool { return c.Disagreements == 0 && c.Replacements == 0 }},
		"edges": {unlinked, model.EvidenceNone, func(c *Comparison) bool {
			return c.Disagreements == 0 && c.Find(Local).Accuracy == c.Find(Marginal).Accuracy
		}},
		"features": {featureless, model.EvidenceTrain, func(c *Comparison) bool { return !c.Find(Marginal).Stability.Defined() }},
	} {
		c := compared(t, randomModel(test.graph, 0.25, 1, 4), test.graph, model.Options{Evidence: test.evidence})
		if text, err := json.Marshal(c); err != nil || !test.holds(c) || strings.Contains(c.Verdict, "NaN") {
			t.Errorf("with no %s: %v\n%s", name, err, text)
		}
	}
}

func TestWorkersChangeOnlyTheTimes(t *testing.T) {
	g := blocks(1200)
	var results []string
	for _, workers := range []int{1, 3} {
		c := compared(t, randomModel(g, 0.25, 0.2, 6), g, model.Options{Workers: workers})
		for at := range c.Decoders {
			c.Decoders[at].Seconds = 0
		}
		results = append(results, string(must(json.Marshal(c))))
	}
	if results[0] != results[1] {
		t.Errorf("one worker gives\n%s\nand three\n%s", results[0], results[1])
	}
}

func TestRefusals(t *testing.T) {
	g := blocks(50)
	m := randomModel(g, 0.25, 1, 7)
	if _, err := Compare(t.Context(), must(m.Bind(g, model.Options{Evidence: model.EvidenceAll})), Options{}); err == nil {
		t.Error("test labels were scored although they were evidence")
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	halfway := Options{Progress: func(fraction float64, _ string) {
		if fraction > 0.5 {
			cancel()
		}
	}}
	if _, err := Compare(ctx, must(m.Bind(g, model.Options{})), halfway); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled comparison gives %v", err)
	}
}

func TestVerdict(t *testing.T) {
	for want, test := range map[string]struct {
		joint  eval.Number
		chance float64
	}{
		"There is no clear difference": {0.7, 0.05},
		"Marginal inference is better": {0.7, 0.04},
		"MAP is better":                {0.9, 1e-9},
	} {
		c := Comparison{
			Disagreements: 9, Paired: &eval.Pairing{PValue: test.chance},
			Decoders: []Decoder{{Name: Marginal, Accuracy: 0.8}, {Name: MAP, Accuracy: test.joint}},
		}
		if got := c.verdict(); !strings.HasPrefix(got, want) {
			t.Errorf("%+v gives %q", test, got)
		}
	}
}

func TestPredictDecodesMAPAsCompareDoes(t *testing.T) {
	g := must(synth.Blocks(synth.Options{Size: 16, Classes: 3, Degree: 8}))
	m := randomModel(g, 0.25, 0.1, 1)
	omega := m.Omega()
	*m.Template().Weights(omega).Edges[0].Same = -20 // neighbours repel, so the relaxation is loose
	m = must(model.New(model.Parts{Template: m.Template(), Omega: omega, Kappa: 0.5, Temperature: 1, Training: m.Training()}, g))
	p := must(m.Predict(t.Context(), g, model.Options{Decoder: model.MAP}))
	best := must(exactMAP(t.Context(), p.Field()))
	if unsearched := must(inference.MAP(t.Context(), p.Field(), inference.MAPSettings{})); unsearched.Score > best.Score-1e-6 {
		t.Fatal("message passing alone solves the field")
	}
	c := compared(t, m, g, model.Options{})
	if !slices.Equal(p.Predicted, best.States) || c.MAP.Score != p.MAP.Score {
		t.Errorf("predict scores %g and compare %g, where elimination finds %g", p.MAP.Score, c.MAP.Score, best.Score)
	}
	if _, err := m.Predict(t.Context(), g, model.Options{Decoder: model.MAP, SpareMemory: 1}); err == nil {
		t.Error("the search ran with no memory to spare")
	}
}

func TestADecoderIsLeftOutWithItsNotes(t *testing.T) {
	g := blocks(300)
	c := compared(t, randomModel(g, 0.25, 2, 3), g, model.Options{})
	fewer := c.Without(Local)
	if fewer.Find(Local) != nil || c.Find(Local) == nil || len(fewer.Decoders) != len(c.Decoders)-1 {
		t.Errorf("got %+v, of %+v", fewer.Decoders, c.Decoders)
	}
	if len(fewer.Notes) != len(c.Notes)-1 || strings.Contains(strings.Join(fewer.Notes, " "), "local decoder") {
		t.Errorf("got %q, of %q", fewer.Notes, c.Notes)
	}
}
