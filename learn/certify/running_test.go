package certify

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/model"
)

// runningAudit draws some rows, and labels the first of them.
func runningAudit(p *model.Prediction, truth *data.Graph, size, filled int, seed uint64) *Audit {
	audit := must(DrawAudit(p, AuditOptions{Size: size, Seed: seed, Running: true}))
	fill(audit, filled, p, truth)
	return audit
}

func TestARunningAuditCountsUpToItsFirstBlank(t *testing.T) {
	p, truth := auditCase()
	short, long := runningAudit(p, truth, 40, 40, 1), runningAudit(p, truth, 150, 60, 1)
	if !reflect.DeepEqual(short.Rows, long.Rows[:40]) {
		t.Fatal("a longer audit does not extend a shorter one")
	}
	want := must(audited(t, p, short)).Find(Holdout)
	if in := want.Inputs.(*HoldoutInputs); !want.Valid || in.Method != sample.Running || in.Sample != 40 || in.Population != 200 || len(in.Outcomes) != 40 {
		t.Fatalf("got %+v and %+v", want, in)
	}
	removed := &Audit{Rows: slices.Delete(slices.Clone(long.Rows), 40, 41)}
	long.Rows[40].Label = "?"
	slices.Reverse(long.Rows)
	for _, audit := range []*Audit{removed, long} {
		report := must(audited(t, p, audit))
		if !reflect.DeepEqual(report.Find(Holdout), want) || !strings.Contains(strings.Join(report.Cautions, ""), "leaves out") {
			t.Errorf("got %+v, want %+v", report, want)
		}
	}
	if _, err := audited(t, p, runningAudit(p, truth, 40, 0, 1)); err == nil || !strings.Contains(err.Error(), "from the top") {
		t.Errorf("with no labels: %v", err)
	}
}

// An audit fails here if its bound is false at any of many stops.
func TestARunningAuditHoldsWheneverItStops(t *testing.T) {
	p, truth := auditCase()
	total, _ := mistakes(p, truth, data.NoSplit)
	failed := 0
	for seed := range uint64(200) {
		report := must(Probabilities(frommodel.Prediction(p), Options{Audit: runningAudit(p, truth, 180, 180, seed)}))
		outcomes := []bound.Outcome(report.Find(Holdout).Inputs.(*HoldoutInputs).Outcomes)
		for stop := 10; stop <= 180; stop += 10 {
			if must(bound.Running(200, outcomes[:stop], 0.05)) < total-strings.Count(string(outcomes[:stop]), "x") {
				failed++
				break
			}
		}
	}
	if failed > 14 {
		t.Errorf("%d audits of 200 failed", failed)
	}
}

func TestDecisionsRestOnARunningAudit(t *testing.T) {
	const checkpoint = 1099 // the last of 20, 28, 39, ... up to 1,150
	truth := untested().Graph
	p := predict(made(truth, forChain(1)), unlabelled(truth))
	wantCoverage(t, 30, truth.Labels, func(seed uint64) (*model.Prediction, *Report) {
		options := allDecisions
		options.Audit = runningAudit(p, truth, 1200, 1150, seed)
		report := must(Decide(p, options))
		if in := report.Find(Selective).Inputs.(*DecisionInputs); in.Sample != checkpoint || in.Nodes != 3000-1150 || in.Looks < 10 {
			t.Fatalf("got %+v", in)
		}
		return p, report
	})
}
