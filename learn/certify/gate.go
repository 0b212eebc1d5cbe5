package certify

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/ballast-ml/ballast/learn/certify/bound"
)

// Gate is a report's answer to a limit on the risk.
type Gate struct {
	MaxRisk float64 `json:"max_risk"`
	Met     bool    `json:"met"`
	Kind    Kind    `json:"kind"` // the certificate that was judged; empty if none could be

	// MoreLabels is about how many more test labels (or test graphs) would meet the
	// limit nine times in ten, at the same error rate. It is 0 if no number up to half
	// of the population would, if the limit is met, or if the kind is not Holdout.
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
	c := cmp.Or(r.only(), r.Find(r.Headline))
	if c == nil || !c.Valid {
		gate.Advice = "The limit of " + limit + " is not met, because " + r.unjudged() + "."
		return gate, nil
	}
	if c.Linear && r.LearnedScores {
		gate.Advice = fmt.Sprintf("The limit of %s is not met, because the %s bound is about the linear model, and these predictions come from learned scores: "+
			"give --linear, here and to predict.", limit, c.Kind)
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
	if isHoldout && gate.Met && in.withAppended(risk) > maxRisk {
		gate.Met = false
		gate.Advice = fmt.Sprintf("The limit of %s is not met, because the %s bound of %s does not cover %s that came after its sample was drawn, and all of those may be wrong; %s.",
			limit, c.Kind, percentUp(risk), count(in.Appended, "node"), auditSettles)
		return gate, nil
	}
	if isHoldout && !gate.Met {
		gate.MoreLabels = in.shortfall(maxRisk, c.Delta)
		gate.Advice += "; " + in.remedy(maxRisk, gate.MoreLabels)
	}
	gate.Advice += "."
	if isHoldout && gate.Met && in.Ticket == "" {
		gate.Advice += " That holds if the test labels were picked at random."
	}
	if isHoldout {
		gate.Advice += in.fewRemain()
	}
	return gate, nil
}

// withAppended returns the bound on the nodes that it speaks for and the appended ones, if all of those are wrong.
func (in *HoldoutInputs) withAppended(risk float64) float64 {
	if in.Appended == 0 || in.Method == ByGraph {
		return risk
	}
	covered, appended := float64(in.Population-in.Sample), float64(in.Appended)
	return (risk*covered + appended) / (covered + appended)
}

// only returns the bound on the error, if there is just one. A decision's is none.
func (r *Report) only() (c *Certificate) {
	for at := range r.Certificates {
		if r.Certificates[at].Kind.Decides() {
			continue
		} else if c != nil {
			return nil
		}
		c = &r.Certificates[at]
	}
	return c
}

// unjudged says why a report has no certificate to judge.
func (r *Report) unjudged() string {
	if c := cmp.Or(r.only(), r.Find(Holdout)); c != nil {
		if broken := firstViolated(c.Premises); broken != nil {
			return broken.Detail
		}
	}
	if !slices.ContainsFunc(r.Certificates, func(c Certificate) bool { return !c.Kind.Decides() }) {
		return "a decision does not bound the error on all the nodes: ask for the kind holdout too"
	}
	return "there is no headline, and the best of several kinds proves nothing: ask for one kind"
}

// shortfall returns about how much larger the sample must be to meet a limit nine times
// in ten at the same error rate, or 0. It stops at half of a finite population. Beyond
// that the bound rises again, and dips only when next to no nodes remain.
func (in *HoldoutInputs) shortfall(limit, delta float64) int {
	const power = 0.9
	if in.ErrorRate >= limit {
		return 0
	}
	most, population := 100_000_000, 0
	if in.finite() {
		most, population = in.Population/2, in.Population+in.Departed
	}
	size := leastSample(in.Sample, most, func(size int) bool {
		errors, err := bound.LikelyErrors(population, size, in.ErrorRate, power)
		risk, boundErr := in.resized(size, errors).bound(delta)
		return cmp.Or(err, boundErr) == nil && risk <= limit
	})
	return max(0, size-in.Sample)
}

func (in *HoldoutInputs) finite() bool { return in.Method == Hypergeometric || in.Method == Running }

// resized returns the inputs of another sample, with its errors spread evenly.
func (in HoldoutInputs) resized(size, errors int) *HoldoutInputs {
	in.Sample, in.Errors, in.ErrorRate = size, errors, float64(errors)/float64(size)
	if in.Method == Running {
		outcomes := slices.Repeat([]bound.Outcome{bound.Right}, size)
		for nth := range errors {
			outcomes[nth*size/errors] = bound.Wrong
		}
		in.Outcomes = string(outcomes)
	}
	return &in
}

// leastSample returns about the least size, above one and up to another, that is enough; or 0.
func leastSample(size, most int, enough func(size int) bool) int {
	for size < most {
		next := min(most, size+1+size/8)
		if enough(next) {
			return size + 1 + sort.Search(next-size-1, func(more int) bool { return enough(size + 1 + more) })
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
	const likely = " would meet it nine times in ten, at the same error rate"
	switch {
	case more > 0 && in.Method == Running:
		return "going on to about " + count(in.Sample+more, "row") + likely
	case more > 0 && in.Ticket != "":
		return "a new audit of about " + count(in.Sample+more, "node") + likely
	case more > 0:
		return "about " + count(more, "more "+unit) + likely
	case in.ErrorRate >= limit:
		return fmt.Sprintf("no number of %ss would meet it, since the test error itself is %.1f%%", unit, 100*in.ErrorRate)
	case in.finite():
		return "no number of " + unit + "s up to half of these " + count(in.Population, "node") + likely
	}
	return "no practical number of " + unit + "s" + likely
}
