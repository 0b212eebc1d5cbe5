package certify

import (
	"fmt"
	"math"
	"sort"
)

// Gate is a report's answer to a limit on the risk.
type Gate struct {
	MaxRisk float64 `json:"max_risk"`
	Met     bool    `json:"met"`
	Kind    Kind    `json:"kind"` // the certificate that was judged; empty if none could be

	// MoreLabels is about how many more test labels (or test graphs) would meet
	// the limit at the same error rate. It is 0 if no number up to half of the
	// population would, if the limit is met, or if the kind is not Holdout.
	MoreLabels int    `json:"more_labels"`
	Advice     string `json:"advice"` // all of this in words
}

// Gate compares the headline with a limit in (0, 1]. If only one kind was asked
// for, it is the one judged.
func (r *Report) Gate(maxRisk float64) (Gate, error) {
	if !(maxRisk > 0 && maxRisk <= 1) {
		return Gate{}, fmt.Errorf("the limit on the risk is %g, outside (0, 1]: write 5%% as 0.05", maxRisk)
	}
	gate := Gate{MaxRisk: maxRisk}
	limit := percent(maxRisk)
	c := r.Find(r.Headline)
	if len(r.Certificates) == 1 {
		c = &r.Certificates[0]
	}
	if c == nil || !c.Valid {
		gate.Advice = "The limit of " + limit + " is not met, because " + r.unjudged() + "."
		return gate, nil
	}
	risk := float64(c.RiskBound)
	gate.Kind = c.Kind
	gate.Met = risk <= maxRisk
	verdict := "misses"
	if gate.Met {
		verdict = "meets"
	}
	gate.Advice = fmt.Sprintf("The %s bound of %s %s the limit of %s", c.Kind, percentUp(risk), verdict, limit)
	if risk > 1 {
		gate.Advice = fmt.Sprintf("The %s bound is vacuous, so it misses the limit of %s", c.Kind, limit)
	}
	in, isHoldout := c.Inputs.(*HoldoutInputs)
	if isHoldout && !gate.Met {
		gate.MoreLabels = in.shortfall(maxRisk, c.Delta)
		gate.Advice += "; " + in.remedy(maxRisk, gate.MoreLabels)
	}
	gate.Advice += "."
	if isHoldout {
		gate.Advice += in.fewRemain()
	}
	return gate, nil
}

// unjudged says why a report has no certificate to judge.
func (r *Report) unjudged() string {
	c := r.Find(Holdout)
	if len(r.Certificates) == 1 {
		c = &r.Certificates[0]
	}
	if c != nil {
		if broken := firstViolated(c.Premises); broken != nil {
			return broken.Detail
		}
	}
	return "there is no headline, and the best of several kinds proves nothing: ask for one kind"
}

// largestSample is the largest sample that is worth suggesting.
const largestSample = 100_000_000

// shortfall returns about how much larger the sample must be to meet a limit at
// the same error rate, or 0. It stops at half of a finite population. Beyond that
// the bound rises again, and dips only when next to no nodes remain.
func (in *HoldoutInputs) shortfall(limit, delta float64) int {
	meets := func(size int) bool {
		larger := *in
		larger.Sample = size
		larger.Errors = min(size, int(math.Ceil(in.ErrorRate*float64(size)-1e-9)))
		risk, err := larger.bound(delta)
		return err == nil && risk <= limit
	}
	most := largestSample
	if in.Method == Hypergeometric {
		most = in.Population / 2
	}
	for size := in.Sample; size < most && in.ErrorRate < limit; {
		next := min(most, size+1+size/8)
		if meets(next) {
			return size + 1 + sort.Search(next-size-1, func(more int) bool { return meets(size + 1 + more) }) - in.Sample
		}
		size = next
	}
	return 0
}

func (in *HoldoutInputs) remedy(limit float64, more int) string {
	unit := "test label"
	if in.Method == ByGraph {
		unit = "test graph"
	} else if in.Ticket != "" {
		unit = "audited node"
	}
	switch {
	case more > 0 && in.Ticket != "":
		return "a new audit of about " + count(in.Sample+more, "node") + " would meet it at the same error rate"
	case more > 0:
		return "about " + count(more, "more "+unit) + " would meet it at the same error rate"
	case in.ErrorRate >= limit:
		return fmt.Sprintf("no number of %ss would meet it, since the test error itself is %.1f%%", unit, 100*in.ErrorRate)
	case in.Method == Hypergeometric:
		return "no number of " + unit + "s from these " + count(in.Population, "node") + " would meet it at the same error rate"
	}
	return "no practical number of " + unit + "s would meet it at the same error rate"
}
