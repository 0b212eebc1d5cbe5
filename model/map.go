package model

import (
	"context"

	"github.com/ballast-ml/ballast/inference"
)

// The work of MAP is counted in messages of up to eight classes, so that its
// result is the same on every machine.
const (
	mapWork                  = 1e8 // of all sweeps
	fewestSweeps, mostSweeps = 60, 1000
	largestExactMAP          = 1e6   // the largest sweep with which MAP runs on to no gap
	looseGap                 = 0.003 // for each node, above which MAP searches for a better labelling
)

// decodeMAP is the MAP decoder: message passing on the dual, and then a search if a wide gap remains.
func (b *Binding) decodeMAP(ctx context.Context, field inference.Field) (inference.Labelling, error) {
	if field.Times != nil { // so that the work on one time does not depend on the size of later ones
		return inference.LabelInOrder(field, func(moment inference.Field) (inference.Labelling, error) { return b.decodeMAP(ctx, moment) })
	}
	found, err := inference.MAP(ctx, field, mapSettings(field.Structure))
	if err != nil || !isLoose(found) {
		return found, err
	}
	if err := b.Options.checkSearchMemory(field.Structure); err != nil {
		return inference.Labelling{}, err
	}
	return inference.Improve(ctx, field, found, inference.MAPSettings{Tolerance: looseGap})
}

func mapSettings(s inference.Structure) inference.MAPSettings {
	width := max(1, float64(s.States)/8)
	sweep := float64(s.Nodes+2*len(s.Source)) * width * width
	settings := inference.MAPSettings{MaxSweeps: int(max(fewestSweeps, min(mostSweeps, mapWork/sweep)))}
	if sweep <= largestExactMAP {
		settings.Tolerance = -1
	}
	return settings
}

func isLoose(found inference.Labelling) bool {
	return found.UpperBound-found.Score > looseGap*float64(len(found.States))
}

// LooseMAP reports whether the decoder uses MAP, and its search left a wide gap
// below the bound. Decoding such a graph takes seconds.
func (p *Prediction) LooseMAP() bool { return p.MAP != nil && isLoose(*p.MAP) }
