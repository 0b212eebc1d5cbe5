package certify

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/learn/eval"
)

func holdoutReport(method Method, population, sample, errors int) *Report {
	in := &HoldoutInputs{Method: method, Population: population, Sample: sample, Errors: errors, ErrorRate: float64(errors) / float64(sample)}
	holdout := Certificate{Kind: Holdout, Valid: true, Delta: 0.05, Inputs: in, RiskBound: eval.Number(must(in.bound(0.05)))}
	return &Report{Headline: Holdout, Certificates: []Certificate{holdout, {Kind: PACBayes, Valid: true, RiskBound: 0.001}}}
}

func TestGate(t *testing.T) {
	cora := holdoutReport(Hypergeometric, 2068, 1000, 171)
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
		{holdoutReport(ClopperPearson, 100, 100, 0), 0.01, false, 199, "about 199 more test labels"},
		{holdoutReport(ByGraph, 0, 100, 0), 0.01, false, 199, "about 199 more test graphs"},
		{holdoutReport(ClopperPearson, 100, 100, 10), 0.1 + 1e-9, false, 0, "no practical number"},
		{&Report{Certificates: cora.Certificates[1:]}, 0.01, true, 0, "The pac-bayes bound"},
		{&Report{LearnedScores: true, Certificates: []Certificate{{Kind: PACBayes, Valid: true, Linear: true}}}, 1, false, 0, "give --linear"},
		{&Report{Certificates: []Certificate{{Kind: PACBayes, Valid: true, Linear: true}}}, 1, true, 0, "meets"},
		{&Report{Certificates: []Certificate{{Kind: Theorem6, Valid: true, RiskBound: 40}}}, 1, false, 0, "vacuous"},
		{&Report{Certificates: []Certificate{cora.Certificates[1], {Kind: OneGraph, Valid: true}}}, 1, false, 0, "ask for one kind"},
		{&Report{Certificates: []Certificate{refusal(check("", false, "it rains"))}}, 1, false, 0, "because it rains"},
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
	if gate := must(holdoutReport(Hypergeometric, 810, 200, 6).Gate(0.035)); gate.MoreLabels != 0 || !strings.Contains(gate.Advice, "no number") {
		t.Errorf("got %+v", gate)
	}
}

func TestGateAdvisesANewAudit(t *testing.T) {
	report := holdoutReport(Hypergeometric, 20_000, 200, 20)
	report.Find(Holdout).Inputs.(*HoldoutInputs).Ticket = "audit"
	if gate := must(report.Gate(0.12)); gate.MoreLabels == 0 || !strings.Contains(gate.Advice, "a new audit of about "+count(200+gate.MoreLabels, "node")) {
		t.Errorf("got %+v", gate)
	}
}

// Samples of the advised size are simulated, at the error rate that the advice assumed.
func TestGateAdvisesASampleThatPassesNineTimesInTen(t *testing.T) {
	const population, trials, limit = 20_000, 300, 0.14
	random := rand.New(rand.NewPCG(1, 2))
	for _, method := range []Method{Hypergeometric, ClopperPearson, ByGraph, Running} {
		first := (&HoldoutInputs{Method: method, Population: population}).resized(200, 20)
		size, passed := 200+first.shortfall(limit, 0.05), 0
		for range trials {
			errors := 0
			for range size {
				if random.Float64() < 0.1 {
					errors++
				}
			}
			if must(first.resized(size, errors).bound(0.05)) <= limit {
				passed++
			}
		}
		if share := float64(passed) / trials; share < 0.85 || share > 0.96 {
			t.Errorf("%s: a sample of %d passed %d times in %d", method, size, passed, trials)
		}
	}
}

func TestGateJudgesNoDecision(t *testing.T) {
	report := &Report{Certificates: []Certificate{refusal(check("", false, "it rains")), {Kind: Selective, Valid: true, RiskBound: 0.01}}}
	if gate := must(report.Gate(0.5)); gate.Met || !strings.Contains(gate.Advice, "it rains") {
		t.Errorf("got %+v", gate)
	}
}
