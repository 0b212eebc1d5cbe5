package inference

import (
	"context"
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/inference/internal/clique"
	"github.com/ballast-ml/ballast/inference/internal/search"
)

// largestImproved is the most table entries, over all edges, that Improve will copy.
const largestImproved = 1 << 27

// Improve goes on from the result of [MAP] when its gap is above the tolerance, which
// means that the relaxation is loose. A narrow field is solved by elimination, which
// closes the gap. Otherwise it searches by annealing with restarts, and by moves that
// relabel all nodes but a cutset exactly. That takes up to a few seconds, and the result
// depends only on the arguments. A field of more than 2^27 entries is left as it is.
func Improve(ctx context.Context, field Field, found Labelling, settings MAPSettings) (Labelling, error) {
	if err := field.Validate(); err != nil {
		return Labelling{}, err
	}
	outside := func(state int32) bool { return state < 0 || int(state) >= field.States }
	if len(found.States) != field.Nodes || slices.ContainsFunc(found.States, outside) {
		return Labelling{}, fmt.Errorf("the labelling is not of %d nodes with %d states", field.Nodes, field.States)
	}
	if field.Times != nil && !found.Optimal {
		return LabelInOrder(field, func(timeSlice Field) (Labelling, error) { return improveMAP(ctx, timeSlice, settings) })
	}
	goal := settings.tolerance(field.Nodes) * float64(field.Nodes)
	if found.Optimal || found.UpperBound-found.Score <= goal || len(field.Rho) > largestImproved/field.States/field.States {
		return found, nil
	}
	network, err := clique.Pairwise(field.States, field.Node, field.Source, field.Target, field.Rho, field.Table).Reduce(ctx, field.Evidence)
	if err != nil {
		return Labelling{}, err
	}
	labels, proved, err := search.Improve(ctx, network, network.Own(found.States), network.Unary, found.UpperBound-goal)
	if err != nil {
		return Labelling{}, err
	}
	labels = network.Original(labels)
	if score := field.Score(labels); score > found.Score {
		found.States, found.Score = labels, score
	}
	if proved || found.Score >= found.UpperBound {
		found.UpperBound, found.Optimal = found.Score, true
	}
	found.Converged = found.Converged || found.UpperBound-found.Score <= goal
	return found, nil
}

func improveMAP(ctx context.Context, field Field, settings MAPSettings) (Labelling, error) {
	found, err := MAP(ctx, field, MAPSettings{})
	if err != nil {
		return Labelling{}, err
	}
	return Improve(ctx, field, found, settings)
}
