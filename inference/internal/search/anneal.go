package search

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference/internal/clique"
)

const (
	coldest    = 0.02 // the last temperature, in leads
	gumbelBits = 12   // log2 of the number of quantiles that stand for the noise

	// The work, for each state, of a draw, and of renewing its score for one factor.
	drawWork, renewWork = 4, 3
)

// soften returns a network in which a forbidden entry only pays a penalty, so that a
// search can pass through it. No variable can gain that much by changing alone.
func soften(n *clique.Network) *clique.Network {
	reach := make([]float64, len(n.States))
	for variable, unary := range n.Unary {
		reach[variable] = slices.Max(unary) - slices.Min(unary)
	}
	for _, f := range n.Factors {
		low, high := clique.FiniteRange(f.Scores)
		for _, variable := range f.Scope {
			reach[variable] += high - low
		}
	}
	soft := *n
	soft.Factors = slices.Clone(n.Factors)
	for index, f := range n.Factors {
		if !f.Hard() {
			continue
		}
		penalty := 0.0
		for _, variable := range f.Scope {
			penalty = max(penalty, 1+reach[variable])
		}
		low, _ := clique.FiniteRange(f.Scores)
		scores := make([]float64, len(f.Scores))
		for entry, score := range f.Scores {
			scores[entry] = max(score, low-penalty)
		}
		soft.Factors[index].Scores = scores
	}
	return &soft
}

// annealer is simulated annealing by Gibbs sampling, on a network with no forbidden entry.
type annealer struct {
	*clique.Network
	labels  []int32
	entries []int       // each factor's, under the labels
	given   [][]float64 // the score of each state of each variable, given the others' labels
	lead    float64     // the median, at a local optimum, of a variable's best score less its second
	gumbel  [1 << gumbelBits]float64
	seed    uint64
	work    float64
}

func newAnnealer(n *clique.Network, start []int32) *annealer {
	a := &annealer{Network: n, labels: slices.Clone(start), entries: make([]int, len(n.Factors))}
	for at := range a.gumbel {
		a.gumbel[at] = -math.Log(-math.Log((float64(at) + 0.5) / float64(len(a.gumbel))))
	}
	for _, states := range n.States {
		a.given = append(a.given, make([]float64, states))
	}
	a.refresh()
	a.quench()
	var leads []float64
	for _, given := range a.given {
		sorted := slices.Sorted(slices.Values(given))
		if lower := slices.Index(sorted, sorted[len(sorted)-1]); lower > 0 {
			leads = append(leads, sorted[lower]-sorted[lower-1])
		}
	}
	slices.Sort(leads)
	a.lead = 1
	if len(leads) > 0 {
		a.lead = leads[len(leads)/2]
	}
	return a
}

// refresh computes the entries and the given scores afresh, without the rounding that moves leave.
func (a *annealer) refresh() {
	for index, f := range a.Factors {
		a.entries[index] = clique.Entry(a.States, f.Scope, a.labels)
	}
	for variable, given := range a.given {
		copy(given, a.Unary[variable])
		for _, port := range a.Ports[variable] {
			first := a.entries[port.Factor] - int(a.labels[variable])*port.Stride
			for state := range given {
				given[state] += a.Factors[port.Factor].Scores[first+state*port.Stride]
			}
		}
		a.work += float64(renewWork * len(given) * len(a.Ports[variable]))
	}
}

// anneal cools a labelling geometrically from a temperature, given in leads, over so many sweeps;
// or faster, if they would pass the budget. It ends at a local optimum, and returns its work.
func (a *annealer) anneal(ctx context.Context, start []int32, hottest float64, sweeps int, budget float64) float64 {
	copy(a.labels, start)
	a.work = 0
	a.refresh()
	for sweep, progress := 0, 0.0; progress < 1 && ctx.Err() == nil; sweep++ {
		temperature := a.lead * hottest * math.Pow(coldest/hottest, progress)
		for variable, given := range a.given {
			a.move(variable, a.draw(given, temperature))
			a.work += float64(drawWork * len(given))
		}
		progress = max(float64(sweep+1)/float64(sweeps), a.work/budget)
	}
	a.quench()
	return a.work
}

// quench moves each variable to its best state until none moves. Rounding could make it cycle, so it has a limit.
func (a *annealer) quench() {
	const mostSweeps = 100
	for sweep, moved := 0, true; moved && sweep < mostSweeps; sweep++ {
		moved = false
		for variable, given := range a.given {
			best := int32(floats.MaxIdx(given))
			moved = moved || best != a.labels[variable]
			a.move(variable, best)
		}
	}
}

// draw returns a state with a chance about proportional to exp(score / temperature): the
// one with the highest score plus temperature times Gumbel noise.
func (a *annealer) draw(scores []float64, temperature float64) (drawn int32) {
	highest := math.Inf(-1)
	for state, score := range scores {
		a.seed = a.seed*6364136223846793005 + 1442695040888963407 // Knuth's generator, whose top bits will do
		if noisy := score + temperature*a.gumbel[a.seed>>(64-gumbelBits)]; noisy > highest {
			highest, drawn = noisy, int32(state)
		}
	}
	return drawn
}

// move relabels a variable, and renews the given scores of its neighbours.
func (a *annealer) move(variable int, to int32) {
	step := int(to - a.labels[variable])
	if step == 0 {
		return
	}
	a.labels[variable] = to
	for _, port := range a.Ports[variable] {
		f, shift, stride := &a.Factors[port.Factor], step*port.Stride, 1
		for _, other := range slices.Backward(f.Scope) {
			given := a.given[other]
			if int(other) != variable {
				entry := a.entries[port.Factor] - int(a.labels[other])*stride
				for state := range given {
					given[state] += f.Scores[entry+shift] - f.Scores[entry]
					entry += stride
				}
				a.work += float64(renewWork * (2 + len(given)))
			}
			stride *= len(given)
		}
		a.entries[port.Factor] += shift
	}
}
