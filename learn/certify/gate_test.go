package certify

import (
	"math"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/eval"
)

func holdoutReport(method sample.Method, population, size, errors int) *Report {
	in := &HoldoutInputs{Method: method, Population: population, Sample: size, Errors: errors, ErrorRate: float64(errors) / float64(size)}
	holdout := Certificate{Kind: Holdout, Valid: true, Delta: 0.05, Inputs: in, RiskBound: eval.Number(must(in.Bound(0.05)))}
	return &Report{Headline: Holdout, Certificates: []Certificate{holdout, {Kind: PACBayes, Valid: true, RiskBound: 0.001}}}
}

var refusedForRain = certificateOf(claim.Refusal(claim.Check("", false, "it rains")))

func TestGate(t *testing.T) {
	cora := holdoutReport(sample.Hypergeometric, 2068, 1000, 171)
	for _, c := range []struct {
		report *Report
		limit  float64
		met    bool
		more   int
		words  string
	}{
		{cora, 0.2, true, 0, "bound of 20.0% meets the limit of 20%"},
		{cora, 213.0 / 1068 * (1 + 1e-12), true, 0, "meets"},
		{cora, 0.1994, false, 0, "no number of test labels up to half of these 2,068 nodes"},
		{cora, 0.17, false, 0, "the test error itself is 17.1%"},
		// With no errors, both methods need ln(0.05) / ln(0.99) = 298.07 in all.
		{holdoutReport(sample.ClopperPearson, 100, 100, 0), 0.01, false, 199, "about 199 more test labels"},
		{holdoutReport(sample.ByGraph, 0, 100, 0), 0.01, false, 199, "about 199 more test graphs"},
		{holdoutReport(sample.ClopperPearson, 100, 100, 10), 0.1 + 1e-9, false, 0, "no practical number"},
		{&Report{Certificates: cora.Certificates[1:]}, 0.01, true, 0, "The pac-bayes bound"},
		{&Report{LearnedScores: true, Certificates: []Certificate{{Kind: PACBayes, Valid: true, Linear: true}}}, 1, false, 0, "give --linear"},
		{&Report{Certificates: []Certificate{{Kind: PACBayes, Valid: true, Linear: true}}}, 1, true, 0, "meets"},
		{&Report{Certificates: []Certificate{{Kind: Theorem6, Valid: true, RiskBound: 40}}}, 1, false, 0, "vacuous"},
		{&Report{Certificates: []Certificate{cora.Certificates[1], {Kind: OneGraph, Valid: true}}}, 1, false, 0, "ask for one kind"},
		{&Report{Certificates: []Certificate{refusedForRain}}, 1, false, 0, "because it rains"},
	} {
		if gate := must(c.report.Gate(c.limit)); gate.Met != c.met || gate.MoreLabels != c.more || !strings.Contains(gate.Advice, c.words) {
			t.Errorf("got %+v, want %v, %d and %q", gate, c.met, c.more, c.words)
		}
	}
	for _, limit := range []float64{0, -1, 5, math.NaN()} {
		if _, err := cora.Gate(limit); err == nil {
			t.Errorf("a limit of %g is accepted", limit)
		}
	}
}

func TestGateNeverAdvisesLabellingNearlyEverything(t *testing.T) {
	if gate := must(holdoutReport(sample.Hypergeometric, 810, 200, 6).Gate(0.035)); gate.MoreLabels != 0 || !strings.Contains(gate.Advice, "no number") {
		t.Errorf("got %+v", gate)
	}
}

func TestGateAdvisesANewAudit(t *testing.T) {
	report := holdoutReport(sample.Hypergeometric, 20_000, 200, 20)
	report.Find(Holdout).Inputs.(*HoldoutInputs).Ticket = "audit"
	if gate := must(report.Gate(0.12)); gate.MoreLabels == 0 || !strings.Contains(gate.Advice, "a new audit of about "+words.Count(200+gate.MoreLabels, "node")) {
		t.Errorf("got %+v", gate)
	}
}

func TestGateJudgesNoDecision(t *testing.T) {
	report := &Report{Certificates: []Certificate{refusedForRain, {Kind: Selective, Valid: true, RiskBound: 0.01}}}
	if gate := must(report.Gate(0.5)); gate.Met || !strings.Contains(gate.Advice, "it rains") {
		t.Errorf("got %+v", gate)
	}
}
