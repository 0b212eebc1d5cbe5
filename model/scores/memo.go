package scores

import (
	"reflect"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/lookup"
)

// memo is the features of the graph that the scores were fitted to. It is no part of the model.
type memo struct {
	graph  data.Graph // without labels
	labels []int32    // those that were read
	rows   feature.Rows
	notes  []data.Warning
}

func unlabelled(g *data.Graph) data.Graph {
	bare := *g
	bare.Labels, bare.Classes, bare.Splits = nil, nil, nil
	return bare
}

// WithoutMemo returns scores that compute every graph's features afresh. Those from [Fit] keep the
// features of their own graph, which must therefore not be changed in place.
func (sc Scores) WithoutMemo() *Scores {
	sc.memo = nil
	return &sc
}

// remembers reports whether the memo has a graph's features. Slices that are shared compare at once.
func (sc *Scores) remembers(g *data.Graph) bool {
	if sc.memo == nil || !reflect.DeepEqual(sc.memo.graph, unlabelled(g)) {
		return false
	}
	labels := lookup.Labels(g, sc.classes)
	if slices.Equal(labels, sc.memo.labels) {
		return true
	}
	// A training node keeps its fold when its label is hidden.
	known := func(label int32) bool { return label >= 0 }
	return !sc.ReadLabels() && g.Omitted == nil && !slices.ContainsFunc(labels, known)
}
