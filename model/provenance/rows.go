package provenance

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/idset"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// usedRows knows the rows that made a model by their content, since an id can pass to another row.
type usedRows struct {
	// unique has the fingerprints that just one of those rows had, counting copies once,
	// and twice counts the fingerprints that two had.
	unique idset.Set
	twice  int

	numbered idset.Set // if the ids were row numbers, a numberedRow for each
}

const lowHalf = math.MaxUint32

// numberedRow joins half of the hash of an id to half of the fingerprint of its row.
func numberedRow(id, row uint64) uint64 { return id&^lowHalf | row&lowHalf }

func fingerprints(g *data.Graph, columns map[string]bool) []uint64 {
	return g.Fingerprints(func(column string) bool { return columns[column] })
}

func newUsedRows(g *data.Graph, columns map[string]bool) (used usedRows) {
	rows, originals := fingerprints(g, columns), g.Copies()
	counts, counted := map[uint64]int{}, make([]bool, g.Nodes())
	for node, row := range rows {
		if g.Numbered {
			used.numbered = append(used.numbered, numberedRow(data.HashID(g.IDs[node]), row))
		}
		original := node
		if originals != nil {
			original = int(originals[node])
		}
		split := lookup.SplitOf(g, node)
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
func (rec Record) beyondChance(matches, rows int) bool {
	const margin, falseAlarms = 2, 1e-4
	chance := 2 * float64(rec.rows.twice+1) / float64(rec.Labels())
	return matches > 0 && distuv.Poisson{Lambda: margin * chance * float64(rows)}.Survival(float64(matches-1)) < falseAlarms
}

// checkRows sets OtherRows if the ids of training now stand at other rows.
func (m *matcher) checkRows(hashes []uint64) {
	used := m.record
	switch {
	case m.Graph.Omitted != nil: // a shard lacks the rows to compare with
	case m.Graph.Numbered && used.rows.numbered != nil:
		m.OtherRows = m.compareNumberedRows(hashes)
	case m.Graph.Numbered && m.trainingLabelsDiffer():
		m.OtherRows = true
	case used.rows.unique != nil && countUsed(m.Used) > 0:
		m.OtherRows = m.rowsChangedIDs()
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
func (m *matcher) compareNumberedRows(hashes []uint64) bool {
	const corrected = 0.01
	used := m.record
	stored := idset.New(seq.Map(used.rows.numbered, func(key uint64) uint64 { return key & lowHalf }))
	labelled, changed := 0, 0
	for node, row := range fingerprints(m.Graph, m.Columns) {
		same := used.rows.numbered.Has(numberedRow(hashes[node], row))
		if m.Used[node] == data.NoSplit && !used.roster.test.Has(hashes[node]) {
			m.New[node] = !same
			continue
		}
		labelled++
		if !same && stored.Has(row&lowHalf) {
			return true
		} else if !same {
			changed++
		}
	}
	return float64(changed) > corrected*float64(labelled)
}

// trainingLabelsDiffer is the check that is left without fingerprints: the rows that
// trained the model must hold as many labels of each class as they did, or none.
func (m *matcher) trainingLabelsDiffer() bool {
	counts, rows := make([]int, len(m.ClassCounts)), 0
	for node, role := range m.Used {
		if role != data.Train {
			continue
		}
		rows++
		if label := m.Labels[node]; label >= 0 {
			counts[label]++
		}
	}
	trained := m.ClassCounts
	if rows == len(m.record.train) {
		return slices.Max(counts) > 0 && !slices.Equal(counts, trained)
	}
	for class, count := range counts {
		if count > trained[class] {
			return true
		}
	}
	return false
}

// rowsChangedIDs reports whether rows that made the model have left its ids for others, and other
// rows have taken their place. Without those, a removed row may just have left its copy behind.
func (m *matcher) rowsChangedIDs() bool {
	used := m.record
	atHome, elsewhere := make([]bool, len(used.rows.unique)), make([]bool, len(used.rows.unique))
	replacements := 0
	for node, row := range fingerprints(m.Graph, m.Columns) {
		at, found := slices.BinarySearch(used.rows.unique, row)
		if found && m.Used[node] != data.NoSplit {
			atHome[at] = true
		} else if found {
			elsewhere[at] = true
		} else if m.Used[node] != data.NoSplit {
			replacements++
		}
	}
	moved := 0
	for at := range atHome {
		if elsewhere[at] && !atHome[at] {
			moved++
		}
	}
	return used.beyondChance(min(moved, replacements), m.Graph.Nodes()-countUsed(m.Used))
}
