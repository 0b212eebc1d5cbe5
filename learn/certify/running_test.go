package certify

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/model"
)

// runningAudit draws some rows, and labels the first of them.
func runningAudit(p *model.Prediction, truth *data.Graph, size, filled int, seed uint64) [][]string {
	table := must(DrawRunningAudit(p, size, seed))
	for _, row := range table[1 : 1+filled] {
		node, _ := truth.Find(row[0])
		row[1] = truth.Classes[truth.Labels[node]]
	}
	return table
}

func TestARunningAuditCountsUpToItsFirstBlank(t *testing.T) {
	p, truth := auditCase()
	short, long := runningAudit(p, truth, 40, 40, 1), runningAudit(p, truth, 150, 60, 1)
	if !reflect.DeepEqual(short, long[:41]) {
		t.Fatal("a longer audit does not extend a shorter one")
	}
	want := must(CertifyAudit(t.Context(), p, short, Options{})).Find(Holdout)
	if in := want.Inputs.(*HoldoutInputs); !want.Valid || in.Method != Running || in.Sample != 40 || in.Population != 200 || len(in.Outcomes) != 40 {
		t.Fatalf("got %+v and %+v", want, in)
	}
	removed := slices.Delete(slices.Clone(long), 41, 42)
	long[41][1] = "?"
	slices.Reverse(long[1:])
	for _, table := range [][][]string{removed, long} {
		report := must(CertifyAudit(t.Context(), p, table, Options{}))
		if !reflect.DeepEqual(report.Find(Holdout), want) || !strings.Contains(strings.Join(report.Cautions, ""), "leaves out") {
			t.Errorf("got %+v, want %+v", report, want)
		}
	}
	if _, err := CertifyAudit(t.Context(), p, runningAudit(p, truth, 40, 0, 1), Options{}); err == nil || !strings.Contains(err.Error(), "from the top") {
		t.Errorf("with no labels: %v", err)
	}
}

// An audit fails here if its bound is false at any of many stops.
func TestARunningAuditHoldsWheneverItStops(t *testing.T) {
	p, truth := auditCase()
	total, _ := mistakes(p, truth, data.NoSplit)
	failed := 0
	for seed := range uint64(200) {
		outcomes := must(auditSample(p, runningAudit(p, truth, 180, 180, seed))).outcomes(p.Predicted)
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
	truth := untested().Graph
	p := predict(made(truth, forChain(1)), unlabelled(truth))
	wantCoverage(t, 30, truth.Labels, func(seed uint64) (*model.Prediction, *Report) {
		report := must(DecideAudit(p, runningAudit(p, truth, 1200, 1150, seed), allDecisions))
		if in := report.Find(Selective).Inputs.(*DecisionInputs); in.Sample != lastCheckpoint(1150) || in.Nodes != 3000-1150 || in.Looks < 10 {
			t.Fatalf("got %+v", in)
		}
		return p, report
	})
}
