package compare

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

// RepeatOptions control [Repeat]. The seed, sigma, tolerance, workers and spare memory are those of the binding.
type RepeatOptions struct {
	Count    int            // of splits; at least 1
	Evidence model.Evidence // by default as each new model's training chooses

	Progress func(fraction float64, activity string) // as in Options
}

// Repeat trains again on random splits of the same sizes as the binding's, with the
// options that made its model, and scores every decoder on each. A model that was
// tuned is tuned afresh, so that no test label has a part in its setting.
func Repeat(ctx context.Context, b *model.Binding, options RepeatOptions) (*Repeats, error) {
	switch {
	case options.Count < 1:
		return nil, fmt.Errorf("cannot repeat on %d splits", options.Count)
	case len(b.Labelled(data.Train)) == 0 || len(b.Labelled(data.Test)) == 0:
		return nil, errors.New("repeats keep the sizes of the data's splits, so it needs both training and test labels")
	}
	if options.Progress == nil {
		options.Progress = func(float64, string) {}
	}
	training, applying := learn.OptionsOf(b.Model), b.Options
	training.Workers, applying.Evidence, applying.NewGraph = b.Options.Workers, options.Evidence, false
	training.SpareMemory = b.Options.SpareMemory
	const stream = 0x726570656174 // keeps the draws apart from others with this seed
	random := rand.New(rand.NewPCG(b.Options.Seed, stream))
	var splits []Split
	for done := range options.Count {
		activity := fmt.Sprintf("split %d of %d", done+1, options.Count)
		training.Progress = func(p learn.Progress) { options.Progress((float64(done)+p.Fraction)/float64(options.Count), activity) }
		g := b.Graph.WithSplits(reshuffled(b, random))
		applying.Seed = b.Options.Seed + uint64(done) // for the Gibbs decoder's draw
		split, err := trainAndDecode(ctx, g, training, applying)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", activity, err)
		}
		splits = append(splits, split)
	}
	return &Repeats{Splits: splits, Summary: summarise(splits, !training.NoTune)}, nil
}

// reshuffled deals the splits again, uniformly among the labelled nodes; or among
// whole graphs, if there are many and each lies in one split.
func reshuffled(b *model.Binding, random *rand.Rand) []data.Split {
	var units [][]int // of labelled nodes
	byGraph := make([][]int, len(b.Graph.Examples))
	whole := b.Graph.ExampleOf != nil
	for node, label := range b.Labels {
		if label == data.Unlabelled || b.Splits[node] == data.Copy {
			continue
		}
		units = append(units, []int{node})
		if whole {
			members := &byGraph[b.Graph.ExampleOf[node]]
			*members = append(*members, node)
			whole = b.Splits[node] == b.Splits[(*members)[0]]
		}
	}
	if whole {
		units = slices.DeleteFunc(byGraph, func(members []int) bool { return len(members) == 0 })
	}
	splits := make([]data.Split, len(b.Labels))
	for node, split := range b.Splits {
		if split == data.Copy {
			splits[node] = split
		}
	}
	for to, from := range random.Perm(len(units)) {
		for _, node := range units[to] {
			splits[node] = b.Splits[units[from][0]]
		}
	}
	return splits
}

func trainAndDecode(ctx context.Context, g *data.Graph, training learn.Options, applying model.Options) (Split, error) {
	m, err := learn.Train(ctx, g, training)
	if err != nil {
		return Split{}, err
	}
	b, err := m.Bind(g, applying)
	if err != nil {
		return Split{}, err
	}
	s, err := newStudy(b, Options{}, budgetFor(b.Grounding.Structure))
	if err != nil {
		return Split{}, err
	}
	c := &Comparison{Nodes: g.Nodes()}
	if _, _, err := s.run(ctx, c); err != nil {
		return Split{}, err
	}
	return Split{
		Decoders: c.Decoders, Difference: c.Find(Marginal).Accuracy - c.Find(MAP).Accuracy,
		TestNodes: len(s.tested), Evidence: b.Options.Evidence, Chosen: m.Training().Chosen,
	}, nil
}
