package drift

import (
	"fmt"
	"math"
	"sort"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/coarse"
)

// chance bounds the gap between the distribution functions of two samples of one population,
// but for a probability of about 1e-4: the Kolmogorov-Smirnov limit, sqrt(ln(2/p) (1/m + 1/n) / 2).
func chance(m, n int) float64 { return 2.2 * math.Sqrt(1/float64(m)+1/float64(n)) }

// atLeast returns the probability of k or more events in n trials, each of probability p.
func atLeast(k, n int, p float64) float64 {
	return distuv.Binomial{N: float64(n), P: p}.Survival(float64(k - 1))
}

// shareMoved describes the change from k of m to l of n, if it is beyond chance and over a
// tenth. Where the share was all or none, a fiftieth is enough.
func shareMoved(k, m, l, n int) (change string, moved bool) {
	then, now, pooled := float64(k)/float64(m), float64(l)/float64(n), float64(k+l)/float64(m+n)
	margin := 0.1
	if k == 0 || k == m {
		margin = 0.02
	}
	moved = math.Abs(now-then) > margin+2*math.Sqrt(pooled*(1-pooled))*chance(m, n) // false for NaN
	// That limit is too narrow for a few rows, so one of the counts must be improbable too.
	moved = moved && min(atLeast(k, m, pooled), atLeast(m-k, m, 1-pooled), atLeast(l, n, pooled), atLeast(n-l, n, 1-pooled)) < 1e-3
	return fmt.Sprintf("%.0f%%, against %.0f%% in training", 100*now, 100*then), moved
}

// finding is how a column has changed, and what to do about it. The zero value is no change.
type finding struct{ change, advice string }

const (
	checkUnit   = "check its unit and its meaning, or train again"
	checkExport = "check how it was exported"
	checkSums   = "check that the rows and edges that it sums up are complete, earlier ones too, and in the same units"
)

func (f finding) found() bool { return f.change != "" }

func (f finding) String() string { return f.change + "; " + f.advice }

// compareBlanks skips a column that is wholly blank, which its block of features reports.
func (then columnProfile) compareBlanks(now columnProfile) finding {
	if change, moved := shareMoved(then.Blanks, then.Rows, now.Blanks, now.Rows); moved && now.Blanks < now.Rows {
		return finding{"has a share of blanks of " + change, checkExport}
	}
	return finding{}
}

// compare says how a column's values differ from those of training.
func (then columnProfile) compare(values []float64, blurred bool) finding {
	const apart, stray = 0.25, 0.02 // shares of the values, beyond chance
	now, sample := sampleOf(then.Name, values)
	if blanks := then.compareBlanks(now); blanks.found() {
		return blanks
	}
	if len(sample) > 0 && len(then.Deciles) > 0 {
		below := func(value float64) float64 { return float64(sort.SearchFloat64s(sample, value)) / float64(len(sample)) }
		above := func(value float64) float64 { return 1 - below(math.Nextafter(value, math.Inf(1))) }
		least, greatest := then.Deciles[0], then.Deciles[deciles-1]
		slack := 1e-3 * (greatest - least + 1e-3*math.Abs(greatest)) // for rounding
		gap := 0.0
		for tenth, value := range then.Deciles { // at most this share lay below it, and the rest above
			margin := slack
			if blurred {
				margin += 2 * coarse.BlurError(value, then.Deciles[deciles/2])
			}
			gap = max(gap, below(value-margin)-float64(tenth)/10, above(value+margin)-float64(deciles-1-tenth)/10)
		}
		if gap > apart+chance(then.others(), len(sample)) {
			change := fmt.Sprintf("is far from its range in training: most values lie from %.4g to %.4g, and then lay from %.4g to %.4g",
				stat.Quantile(0.1, stat.Empirical, sample, nil), stat.Quantile(0.9, stat.Empirical, sample, nil),
				then.Deciles[1], then.Deciles[deciles-2])
			return finding{change, checkUnit}
		}
		if then.Zeros > 0 {
			least, greatest = min(least, 0), max(greatest, 0)
		}
		reach := 2*(greatest-least) + slack
		if blurred {
			reach += 2 * coarse.BlurError(greatest, then.Deciles[deciles/2])
		}
		far := below(least-reach) + above(greatest+reach)
		outside := min(1, 2*data.FewestRows/float64(then.others()+1)) // the chance that one more value lies beyond the limits
		if far > stray+5/float64(then.others()) && atLeast(int(math.Round(far*float64(len(sample)))), len(sample), outside) < 0.01 {
			return finding{fmt.Sprintf("has %.0f%% of its values far outside its range in training, %.4g to %.4g", 100*far, least, greatest), checkUnit}
		}
	}
	if change, moved := shareMoved(then.Zeros, then.Rows-then.Blanks, now.Zeros, now.Rows-now.Blanks); moved {
		return finding{"has a share of zeros of " + change, checkUnit}
	}
	return finding{}
}
