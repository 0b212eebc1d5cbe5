package factor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/clique"
	"github.com/ballast-ml/ballast/inference/internal/dual"
	"github.com/ballast-ml/ballast/inference/internal/search"
)

const (
	mapSweeps = 1000
	rounding  = 1e-12 // relative to the sizes of the bound's terms

	// The bound has stalled when stallSweeps close less than stallShare of the gap.
	stallSweeps = 10
	stallShare  = 0.01
)

// MAP looks for the labelling with the highest score, and bounds that score by the dual
// of the local polytope. If a gap remains, it goes on as [inference.Improve] does.
// The result depends only on the graph and the settings. With larger factors than
// pairs, the default tolerance is no gap.
//
// The error is [inference.ErrImpossible] if every labelling is shown to be forbidden. If a
// bounded search neither finds a possible labelling nor shows that, the error says so.
func MAP(ctx context.Context, g Graph, settings inference.MAPSettings) (inference.Labelling, error) {
	found, err := pairwiseMAP(ctx, g, settings)
	if errors.Is(err, ErrNotPairwise) || errors.Is(err, dual.ErrUndecided) {
		return generalMAP(ctx, g, settings)
	}
	return found, err
}

func pairwiseMAP(ctx context.Context, g Graph, settings inference.MAPSettings) (inference.Labelling, error) {
	field, err := g.Field(0)
	if err != nil {
		return inference.Labelling{}, err
	}
	found, err := inference.MAP(ctx, field, settings)
	if err != nil {
		return inference.Labelling{}, err
	}
	return inference.Improve(ctx, field, found, settings)
}

// generalMAP is MAP for any valid graph.
func generalMAP(ctx context.Context, g Graph, settings inference.MAPSettings) (inference.Labelling, error) {
	if math.IsNaN(settings.Tolerance) || settings.MaxSweeps < 0 {
		return inference.Labelling{}, fmt.Errorf("MAP cannot stop at a tolerance of %g or after %d sweeps", settings.Tolerance, settings.MaxSweeps)
	}
	n, err := clique.Of(g.States, g.Factors).Reduce(ctx, g.Evidence)
	if err != nil {
		return inference.Labelling{}, err
	}
	d, goal := newDescent(n), max(0, settings.Tolerance)*float64(len(g.States))
	found, noise, err := d.descend(ctx, goal, cmp.Or(settings.MaxSweeps, mapSweeps))
	if err != nil {
		return inference.Labelling{}, err
	}
	goal = max(goal, noise)
	proved := false
	if found.UpperBound-found.Score > goal {
		found.States, proved, err = search.Improve(ctx, n, found.States, d.beliefs, found.UpperBound-goal)
		if err != nil {
			return inference.Labelling{}, err
		}
	}
	found.States = n.Original(found.States)
	found.Score = g.Score(found.States)
	gap := found.UpperBound - found.Score
	found.Optimal = proved || gap <= noise
	found.Converged = found.Converged || proved || gap <= goal
	found.UpperBound += noise // round outward
	if found.Optimal {
		found.UpperBound = found.Score
	}
	return found, nil
}

// descend sweeps until the gap is at most the goal or the bound stalls. It returns the best
// labelling that it decoded, which may be forbidden, and how much of a gap may be rounding.
func (d *descent) descend(ctx context.Context, goal float64, maxSweeps int) (best inference.Labelling, noise float64, err error) {
	best.Score, best.UpperBound = math.Inf(-1), math.Inf(1)
	var bounds []float64
	for !best.Converged && best.Sweeps < maxSweeps {
		if err := d.sweep(ctx); err != nil {
			return best, 0, err
		}
		best.Sweeps++
		bound, size := d.bound()
		if bound < best.UpperBound {
			best.UpperBound, noise = bound, rounding*size
		}
		bounds = append(bounds, best.UpperBound)
		labels := d.decode()
		if score := d.Score(labels); score > best.Score || math.IsInf(best.Score, -1) {
			best.States, best.Score = labels, score
		}
		gap := best.UpperBound - best.Score
		best.Converged = gap <= max(goal, noise)
		if len(bounds) > stallSweeps && !best.Converged {
			// Without a possible labelling, the bound's fall so far stands in for the gap.
			scale := min(gap, bounds[0]-best.UpperBound)
			best.Converged = bounds[len(bounds)-1-stallSweeps]-best.UpperBound <= stallShare*scale
		}
	}
	return best, noise, nil
}
