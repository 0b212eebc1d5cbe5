package certify

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/stream"
	"github.com/ballast-ml/ballast/model"
)

func TestBadOptions(t *testing.T) {
	p, _ := auditCase()
	for _, options := range []Options{
		{Delta: 1}, {Delta: -0.1}, {Delta: math.NaN()}, {Dependence: 0.5}, {Dependence: math.Inf(1)},
		{Sigma: -1}, {Draws: -1}, {Kinds: []Kind{"theorem7"}},
	} {
		if _, err := Certify(t.Context(), p, options); err == nil {
			t.Errorf("%+v is accepted", options)
		}
	}
}

func TestSlowKindsWaitToBeAskedFor(t *testing.T) {
	p, _ := auditCase()
	if r := must(Certify(t.Context(), p, Options{})); len(r.Certificates) != 2 || r.Find(Holdout) == nil || r.Find(Theorem6) == nil {
		t.Errorf("by default: %+v", r.Certificates)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Certify(ctx, p, Options{Kinds: []Kind{PACBayes}, Progress: func(learn.Progress) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func TestReportsSurviveJSONAndIgnoreWorkers(t *testing.T) {
	whole := chain(301, 1)
	for _, g := range []*data.Graph{whole, dealt(whole, 101, 0, 100, 1)} {
		var texts []string
		for _, workers := range []int{1, 3} {
			p := must(made(g, forChain(0.5)).Predict(t.Context(), g, model.Options{Workers: workers}))
			kinds := Kinds()
			if g == whole {
				kinds = kinds[1:]
			}
			report, read := must(Certify(t.Context(), p, Options{Kinds: kinds, Dependence: 2, Draws: 30})), &Report{}
			if err := json.Unmarshal(must(json.Marshal(report)), read); err != nil {
				t.Fatal(err)
			}
			for at, c := range report.Certificates {
				if got := read.Certificates[at].Inputs; !reflect.DeepEqual(got, c.Inputs) {
					t.Errorf("%s: read %+v, want %+v", c.Kind, got, c.Inputs)
				}
			}
			texts = append(texts, string(must(json.Marshal(report))), string(must(json.Marshal(read))))
		}
		for _, text := range texts {
			if text != texts[0] {
				t.Errorf("got %s\nwant %s", text, texts[0])
			}
		}
	}
}

func TestBareProbabilitiesGiveTheModelsCertificates(t *testing.T) {
	p := sampled(untested(), 700, 1, nil)
	bare := &sample.Predictions{Graph: p.Graph, Classes: p.Model.Classes(), Labels: p.Labels, Splits: p.Splits, Probabilities: p.Probabilities}
	got, want := must(Probabilities(bare, allDecisions)), must(Certify(t.Context(), p, allDecisions))
	if len(got.Certificates) != 5 || got.Headline != Holdout || !reflect.DeepEqual(got.Decisions, want.Decisions) {
		t.Errorf("got %+v", got)
	}
	for _, c := range got.Certificates {
		// Only a model can show which labels it saw.
		own := want.Find(c.Kind)
		claim := strings.NewReplacer(own.Condition, own.Condition+" and the model never saw their labels", "needs no such condition", "draws new labels that meet both conditions").Replace(own.Claim)
		if c.RiskBound != own.RiskBound || c.Claim != claim || len(c.Premises) != len(own.Premises) || c.Premises[1].Status != Assumed || c.Premises[2].Status != Assumed {
			t.Errorf("got %+v, want %+v", c, own)
		}
	}
	if _, err := Probabilities(bare, Options{Kinds: []Kind{PACBayes}}); err == nil || !strings.Contains(err.Error(), "needs a model") {
		t.Errorf("pac-bayes without a model: %v", err)
	}
	bare.Labels = bare.Labels[1:]
	if _, err := Probabilities(bare, Options{}); err == nil {
		t.Error("a label is missing")
	}
}

func TestRowsAddedAfterTheDrawAreNoticedWithoutAModel(t *testing.T) {
	holdout := func(isTest func(row int) bool) *Certificate {
		g := &data.Graph{IDs: make([]string, 1200)}
		p := &sample.Predictions{Graph: g, Classes: []string{"a", "b"}, DataHash: "none", Probabilities: slices.Repeat([]float64{0.9, 0.1}, g.Nodes())}
		for row := range g.Nodes() {
			p.Labels, p.Splits = append(p.Labels, data.Unlabelled), append(p.Splits, data.NoSplit)
			if isTest(row) {
				p.Labels[row], p.Splits[row] = 0, data.Test
			}
		}
		return must(Probabilities(p, Options{})).Find(Holdout)
	}
	for want, isTest := range map[string]func(int) bool{
		"the last 204 nodes":  func(row int) bool { return row < 1000 && row%5 == 0 },
		"the first 200 nodes": func(row int) bool { return row >= 200 && row%5 == 0 },
		"is at most":          func(row int) bool { return row%5 == 0 },
		"then with 95%":       func(row int) bool { return row < 200 }, // only sorted by the split
	} {
		if c := holdout(isTest); !strings.Contains(c.Claim, want) || c.Valid == strings.HasSuffix(want, "nodes") {
			t.Errorf("got %q, want %q", c.Claim, want)
		}
	}
}

func TestAModelsPredictionsOpenAStream(t *testing.T) {
	p := sampled(untested(), 700, 1, nil)
	p.Labels = slices.Clone(p.Labels)
	p.Labels[0], p.Labels[1] = data.Unlabelled, data.Unlabelled
	var rows []stream.Row
	deliver := func(r *stream.Result) error {
		rows = r.Actions
		return nil
	}
	must(0, Stream(t.Context(), p, filepath.Join(t.TempDir(), "ledger"), stream.Settings{MaxError: 0.1}, nil, deliver))
	if len(rows) != 2 || rows[0].ID != p.Graph.IDs[0] {
		t.Errorf("got %v", rows)
	}
}
