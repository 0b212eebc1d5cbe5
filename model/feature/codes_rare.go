package feature

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// A model stores no value that fewer than three labels have. Where such values are many, a code
// is instead computed from the labels of the graph at hand, and its table serves where those are absent.

// hasRareLevels reports whether a twentieth of the labels are at levels of one category that no table may hold.
func (e encoder) hasRareLevels() bool {
	for _, levels := range e.rowsOf {
		rare := 0
		for _, rows := range levels {
			if rows < data.FewestRows {
				rare += rows
			}
		}
		if 20*rare >= len(e.nodes) {
			return true
		}
	}
	return false
}

// tally counts the known labels by class: of each value, and of each value within a fold.
type tally struct {
	classes int
	place   map[tallyKey]int
	counts  []float64
	zeros   []float64
}

type tallyKey struct {
	value uint64
	fold  int8 // -1 for all
}

func (t *tally) add(key tallyKey, class int32) {
	place, found := t.place[key]
	if !found {
		place = len(t.counts)
		t.place[key] = place
		t.counts = append(t.counts, t.zeros...)
	}
	t.counts[place+int(class)]++
}

func (t *tally) of(key tallyKey) []float64 {
	if place, found := t.place[key]; found {
		return t.counts[place:][:t.classes]
	}
	return t.zeros
}

// recount replaces a code's columns, which start at first, by those of the known labels, with
// each node's own fold hidden. A node keeps the table's row if that rests on more labels.
func (in *Inputs) recount(dst product.Dense, first int, keys codeKeys, prior []float64) {
	t := tally{classes: len(prior), place: map[tallyKey]int{}, zeros: make([]float64, len(prior))}
	for node, class := range in.Labels.Class {
		if value, present := keys.of(node); present && class >= 0 {
			t.add(tallyKey{value, -1}, class)
			t.add(tallyKey{value, in.Labels.Fold[node]}, class)
		}
	}
	visible := slices.Clone(t.zeros)
	var entries []int8
	for node, fold := range in.Labels.Fold {
		value, present := keys.of(node)
		copy(visible, t.of(tallyKey{value, -1}))
		rows := int(floats.Sum(visible))
		if !present || rows == 0 {
			continue
		}
		if in.Labels.Class[node] >= 0 {
			rows--
		}
		if fold >= 0 {
			floats.Sub(visible, t.of(tallyKey{value, fold}))
		}
		entries = appendRow(entries[:0], rows, visible, prior)
		if row := dst.Row(node)[first:]; float32(entries[0]) >= row[0] {
			widen(row, entries)
		}
	}
}
