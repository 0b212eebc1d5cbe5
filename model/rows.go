package model

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ballast-ml/ballast/data"
)

// ErrOtherRows means that the test nodes cannot be told from the rest; see Binding.OtherRows.
var ErrOtherRows = errors.New("the model knows its rows by numbers or ids that stand at other rows here, as after sorting a table that has no ids; " +
	"restore the order, train again with a column of ids, or if no row is one of training, give --new-graph")

// usedRows knows the rows that made a model by their content, since ids can change hands.
type usedRows struct {
	// unique has the fingerprints that just one of those rows had, counting copies once,
	// and twice counts the fingerprints that two had.
	unique idSet
	twice  int

	numbered idSet // if the ids were row numbers, a numberedRow for each
}

const lowHalf = math.MaxUint32

// numberedRow joins half of the hash of an id to half of the fingerprint of its row.
func numberedRow(id, row uint64) uint64 { return id&^lowHalf | row&lowHalf }

// fingerprints covers only the model's features, so that a further column changes nothing.
func (p Parts) fingerprints(g *data.Graph) []uint64 {
	recipe := p.Template.Recipe
	if recipe.Scores != nil {
		recipe = recipe.Scores.inputs
	}
	features := map[string]bool{}
	for _, count := range recipe.Counts {
		features[count.Name] = true
	}
	for _, number := range recipe.Numbers {
		features[number.Name] = true
	}
	for _, category := range recipe.Categories {
		features[category.Name] = true
	}
	return g.Fingerprints(func(feature string) bool { return features[feature] })
}

func newUsedRows(parts Parts, g *data.Graph) (used usedRows) {
	rows, originals := parts.fingerprints(g), g.Copies()
	counts, counted := map[uint64]int{}, make([]bool, g.Nodes())
	for node, row := range rows {
		if g.Numbered {
			used.numbered = append(used.numbered, numberedRow(data.HashID(g.IDs[node]), row))
		}
		original := node
		if originals != nil {
			original = int(originals[node])
		}
		split := splitOf(g, node)
		if g.Labels[node] != data.Unlabelled && (split == data.Train || split == data.Validation) && !counted[original] {
			counted[original] = true
			counts[row]++
		}
	}
	for row, count := range counts {
		if count == 1 && row != 0 {
			used.unique = append(used.unique, row)
		} else if count == 2 {
			used.twice++
		}
	}
	slices.Sort(used.unique)
	slices.Sort(used.numbered)
	return used
}

// beyondChance reports whether so many of some rows are too many to equal a unique one by chance.
// By Good and Turing's estimate, a fresh row does with the chance 2 twice / labels.
func (u usedIDs) beyondChance(matches, rows int) bool {
	const margin, falseAlarms = 2, 1e-4
	chance := 2 * float64(u.rows.twice+1) / float64(u.labels())
	return matches > 0 && distuv.Poisson{Lambda: margin * chance * float64(rows)}.Survival(float64(matches-1)) < falseAlarms
}

// checkRows sets OtherRows if the ids of training now stand at other rows.
func (b *Binding) checkRows(hashes []uint64) {
	used := b.Model.used
	switch {
	case b.Graph.Omitted != nil: // a shard lacks the rows to compare with
	case b.Graph.Numbered && used.rows.numbered != nil:
		b.OtherRows = b.compareNumberedRows(hashes)
	case b.Graph.Numbered && b.trainingLabelsDiffer():
		b.OtherRows = true
	case used.rows.unique != nil && countUsed(b.Used) > 0:
		b.OtherRows = b.rowsChangedHands()
	}
}

func countUsed(roles []data.Split) (count int) {
	for _, role := range roles {
		if role != data.NoSplit {
			count++
		}
	}
	return count
}

// compareNumberedRows reports whether a row that had a label has moved, or more of them differ than
// corrections would explain. Any other row that differs is new.
func (b *Binding) compareNumberedRows(hashes []uint64) bool {
	const corrected = 0.01
	used := b.Model.used
	stored := sortedIDs(each(used.rows.numbered, func(key uint64) uint64 { return key & lowHalf }))
	labelled, changed := 0, 0
	for node, row := range b.Model.parts.fingerprints(b.Graph) {
		same := used.rows.numbered.has(numberedRow(hashes[node], row))
		if b.Used[node] == data.NoSplit && !used.roster.test.has(hashes[node]) {
			b.New[node] = !same
			continue
		}
		labelled++
		if !same && stored.has(row&lowHalf) {
			return true
		} else if !same {
			changed++
		}
	}
	return float64(changed) > corrected*float64(labelled)
}

// trainingLabelsDiffer is the check that is left without fingerprints: the rows that
// trained the model must hold as many labels of each class as they did, or none.
func (b *Binding) trainingLabelsDiffer() bool {
	counts, rows := make([]int, len(b.Model.parts.Template.Classes)), 0
	for node, role := range b.Used {
		if role != data.Train {
			continue
		}
		rows++
		if label := b.Labels[node]; label >= 0 {
			counts[label]++
		}
	}
	trained := b.Model.parts.Training.ClassCounts
	if rows == len(b.Model.used.train) {
		return slices.Max(counts) > 0 && !slices.Equal(counts, trained)
	}
	for class, count := range counts {
		if count > trained[class] {
			return true
		}
	}
	return false
}

// rowsChangedHands reports whether rows that made the model have left its ids for others, and other
// rows have taken their place. Without those, a removed row may just have left its copy behind.
func (b *Binding) rowsChangedHands() bool {
	used := b.Model.used
	atHome, elsewhere := make([]bool, len(used.rows.unique)), make([]bool, len(used.rows.unique))
	strangers := 0
	for node, row := range b.Model.parts.fingerprints(b.Graph) {
		at, found := slices.BinarySearch(used.rows.unique, row)
		if found && b.Used[node] != data.NoSplit {
			atHome[at] = true
		} else if found {
			elsewhere[at] = true
		} else if b.Used[node] != data.NoSplit {
			strangers++
		}
	}
	moved := 0
	for at := range atHome {
		if elsewhere[at] && !atHome[at] {
			moved++
		}
	}
	return used.beyondChance(min(moved, strangers), b.Graph.Nodes()-countUsed(b.Used))
}
