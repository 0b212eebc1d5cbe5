package compare

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// The least gains are exact values, from rational arithmetic.
func TestAmongOthersGivesTheReferenceValues(t *testing.T) {
	for _, c := range []struct{ disputed, sampled, wins, losses, gain int }{
		{0, 0, 0, 0, 0}, {10, 0, 0, 0, -10}, {10, 10, 6, 3, 0}, {30, 15, 15, 0, 7}, {30, 15, 0, 15, -15}, {30, 15, 0, 0, -4},
		{100, 40, 30, 5, 15}, {182, 91, 62, 16, 21}, {500, 100, 55, 35, -11}, {2000, 200, 120, 50, 370},
	} {
		ahead := must(amongOthers(eval.Pairing{Disagreements: c.sampled, OnlyFirst: c.wins, OnlySecond: c.losses}, c.disputed-c.sampled, 4096, 0.05))
		behind := must(amongOthers(eval.Pairing{Disagreements: c.sampled, OnlyFirst: c.losses, OnlySecond: c.wins}, c.disputed-c.sampled, 4096, 0.05))
		if want := float64(c.gain) / 4096; ahead.low != want || behind.high != -want || ahead.high < ahead.low {
			t.Errorf("%+v gives %+v, and exchanged %+v", c, ahead, behind)
		}
	}
}

// Every node's label is known here, so each new test sample can be checked against the truth.
func TestDifferenceCoversTheTruth(t *testing.T) {
	const draws, delta = 400, 0.2
	random := rand.New(rand.NewPCG(2, 1))
	outcomes := slices.Concat(slices.Repeat([]int{1}, 150), slices.Repeat([]int{-1}, 60), slices.Repeat([]int{0}, 40), slices.Repeat([]int{2}, 750))
	misses, decided := map[string]int{}, map[string]int{}
	for range draws {
		random.Shuffle(len(outcomes), func(i, j int) { outcomes[i], outcomes[j] = outcomes[j], outcomes[i] })
		count := func(nodes []int) (p eval.Pairing) {
			for _, outcome := range nodes { // 2 is an agreement, and 0 a dispute that both lose
				p.Disagreements += min(1, 2-outcome)
				p.OnlyFirst += max(0, outcome) % 2
				p.OnlySecond += max(0, -outcome)
			}
			return p
		}
		check := func(name string, found interval, truth float64) {
			if !(found.low <= truth && truth <= found.high) {
				misses[name]++
			}
			if found.low > 0 {
				decided[name]++
			}
		}
		sample, rest := count(outcomes[:400]), count(outcomes[400:])
		check("others", must(amongOthers(sample, rest.Disagreements, 600, delta/2)), float64(rest.OnlyFirst-rest.OnlySecond)/600)
		independent := make([]int, 600)
		for at := range independent {
			independent[at] = outcomes[random.IntN(len(outcomes))]
		}
		sample = count(independent)
		check("population", must(inPopulation(sample, 600, delta/4)), 0.09)
		check("graphs", must(onNewGraph(rates{600, float64(sample.OnlyFirst) / 600, float64(sample.OnlySecond) / 600}, delta/4)), 0.09)
	}
	for _, name := range []string{"others", "population", "graphs"} {
		if misses[name] > delta*draws || decided[name] < draws/2 {
			t.Errorf("%s: %d misses and %d verdicts in %d draws", name, misses[name], decided[name], draws)
		}
	}
}

func TestDifferenceFollowsTheHoldoutCertificate(t *testing.T) {
	partly, wholly, many := blocks(600), blocks(600), must(synth.Chain(synth.Options{Size: 600}))
	for node, split := range wholly.Splits {
		wholly.Splits[node] = max(split, data.Train)
		if split == data.Test && node%2 == 0 {
			partly.Splits[node] = data.NoSplit
		}
	}
	nearly := wholly.WithSplits(slices.Clone(wholly.Splits))
	nearly.Splits[0] = data.NoSplit
	many.Edges, many.Examples = data.Edges{}, []string{"a", "b", "c"}
	for node := range int32(600) {
		many.ExampleOf, many.Splits[node] = append(many.ExampleOf, node/200), min(data.Train+data.Split(2*(node/200)), data.Test)
	}
	for about, g := range map[string]*data.Graph{"whose labels were not used": partly, "larger population": wholly, "new graph": many, "So few nodes": nearly} {
		m := randomModel(g, 0.25, 2, 3)
		c := compared(t, m, g, model.Options{})
		holdout := must(certify.Certify(t.Context(), must(m.Predict(t.Context(), g, model.Options{})), certify.Options{})).Find(certify.Holdout)
		d := c.Certified
		if !d.Valid || !strings.Contains(d.Claim, about) || !slices.Equal(d.Premises, holdout.Premises) || !(-1 <= d.Low && d.Low <= d.High && d.High <= 1) {
			t.Errorf("%s: got %+v beside %+v", about, d, holdout)
		}
	}

	// A test label that the model has seen breaks a premise.
	m, exchanged := randomModel(partly, 0.25, 2, 3), slices.Clone(partly.Splits)
	exchanged[slices.Index(exchanged, data.Train)] = data.Test
	c := compared(t, m, partly.WithSplits(exchanged), model.Options{})
	if d := c.Certified; d.Valid || !math.IsNaN(float64(d.Low)) || !slices.Contains(c.Notes, d.Claim) || !strings.Contains(c.Verdict, "nothing is proved") {
		t.Errorf("got %+v and the verdict %q", d, c.Verdict)
	}
}

func TestVerdictRestsOnTheProof(t *testing.T) {
	for want, d := range map[string]Difference{
		"marginal inference is better": {Low: 0.001, High: 0.1},
		"neither is proved better":     {Low: 0, High: 0.1},
		"MAP is better":                {Low: -0.1, High: -0.001},
	} {
		d.Valid, d.condition, d.promise = true, "If so", "with proof."
		c := Comparison{Disagreements: 9, Paired: &eval.Pairing{PValue: 1e-9}, Certified: d}
		if got := c.verdict(); !strings.HasPrefix(got, "If so, then "+want) {
			t.Errorf("%+v gives %q", d, got)
		}
	}
}
