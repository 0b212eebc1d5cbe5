package sample

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// Verdict is a holdout bound's answer to a limit on the risk.
type Verdict struct {
	Met        bool
	MoreLabels int // about how many would meet the limit nine times in ten; 0 if it is met, or none would
	Advice     string
}

// Judge compares a holdout bound with a limit, and says what would meet it.
func Judge(in *HoldoutInputs, risk, limit, delta float64) Verdict {
	if risk <= limit && in.withAppended(risk) > limit {
		return Verdict{Advice: claim.LimitNotMet(limit, fmt.Sprintf(
			"the holdout bound of %s does not cover %s that came after its sample was drawn, and all of those may be wrong; %s",
			words.PercentUp(risk), words.Count(in.Appended, "node"), auditWouldSettle))}
	}
	v := Verdict{Met: risk <= limit, Advice: claim.AgainstLimit("holdout", risk, limit)}
	if !v.Met {
		v.MoreLabels = in.shortfall(limit, delta)
		v.Advice += "; " + in.remedy(limit, v.MoreLabels)
	}
	v.Advice += "."
	if v.Met && in.Ticket == "" {
		v.Advice += " That holds if the test labels were picked at random."
	}
	v.Advice += in.fewRemain()
	return v
}

// withAppended returns the bound on the nodes that it speaks for and the appended ones, if all of those are wrong.
func (in *HoldoutInputs) withAppended(risk float64) float64 {
	if in.Appended == 0 || in.Method == ByGraph {
		return risk
	}
	covered, appended := float64(in.Population-in.Sample), float64(in.Appended)
	return (risk*covered + appended) / (covered + appended)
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
		risk, boundErr := in.resized(size, errors).Bound(delta)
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
		return "going on to about " + words.Count(in.Sample+more, "row") + likely
	case more > 0 && in.Ticket != "":
		return "a new audit of about " + words.Count(in.Sample+more, "node") + likely
	case more > 0:
		return "about " + words.Count(more, "more "+unit) + likely
	case in.ErrorRate >= limit:
		return fmt.Sprintf("no number of %ss would meet it, since the test error itself is %.1f%%", unit, 100*in.ErrorRate)
	case in.finite():
		return "no number of " + unit + "s up to half of these " + words.Count(in.Population, "node") + likely
	}
	return "no practical number of " + unit + "s" + likely
}
