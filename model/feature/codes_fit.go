package feature

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

const (
	manyLevels      = 17     // the fewest that make a category a code
	mostPaired      = 8      // codes, which have 28 pairs
	mostCodeColumns = 256    // of the trees; beyond them, pairs are left out first
	mostCodeShares  = 40_000 // a code keeps its commonest values, so many over the number of classes
)

// fitCodes encodes the categories of many levels, and their pairs. With times there are
// none, since an earlier row would read the labels of later ones. The prior is nil
// unless rare values are to be read from the graph at hand, which must be one whole graph.
func fitCodes(in *Inputs) (codes []Code, prior []float64) {
	columns := chooseCodes(in.Recipe.Categories, len(in.Classes))
	if in.Graph.Times != nil || len(columns) == 0 {
		return nil, nil
	}
	e := encoder{Inputs: in, prior: make([]float64, len(in.Classes)), rowsOf: map[string][]int{}}
	for node, class := range in.Labels.Class {
		if class >= 0 && in.Graph.Omitted.Scores(node) {
			e.nodes = append(e.nodes, int32(node))
			e.prior[class]++
		}
	}
	floats.AddConst(0.5, e.prior)
	floats.Scale(1/floats.Sum(e.prior), e.prior)
	keys := seq.Map(columns, in.keysOf)
	for nth, names := range columns {
		if len(names) == 1 {
			column := keys[nth][0]
			e.rowsOf[names[0]] = seq.Frequencies(seq.Map(e.nodes, func(node int32) int32 { return column.codes[node] }), len(column.hashes))
		}
	}
	codes = make([]Code, len(columns))
	in.Team.Run(len(codes), func(_, nth int) { codes[nth] = e.fit(columns[nth], keys[nth]) })
	if in.Graph.Omitted == nil && in.Graph.ExampleOf == nil && e.hasRareLevels() {
		return codes, e.prior
	}
	return slices.DeleteFunc(codes, func(c Code) bool { return len(c.Keys) == 0 }), nil
}

// chooseCodes returns the columns of each code: the categories with the most levels first, and then their pairs.
func chooseCodes(categories []Category, classes int) (columns [][]string) {
	many := slices.DeleteFunc(slices.Clone(categories), func(c Category) bool { return len(c.Levels) < manyLevels })
	slices.SortStableFunc(many, func(a, b Category) int { return cmp.Compare(len(b.Levels), len(a.Levels)) })
	for _, category := range many {
		columns = append(columns, []string{category.Name})
	}
	for at, second := range many[:min(len(many), mostPaired)] {
		for _, first := range many[:at] {
			columns = append(columns, []string{first.Name, second.Name})
		}
	}
	return columns[:min(len(columns), mostCodeColumns/codeWidth(classes))]
}

// encoder fits codes to the training labels.
type encoder struct {
	*Inputs
	nodes  []int32          // of those labels
	prior  []float64        // by class
	rowsOf map[string][]int // by category and level: how many of the nodes have it
}

func (e encoder) fit(columns []string, keys codeKeys) Code {
	groups := map[uint64][]int32{}
	for _, node := range e.nodes {
		if key, present := keys.of(int(node)); present {
			groups[key] = append(groups[key], node)
		}
	}
	maps.DeleteFunc(groups, func(_ uint64, nodes []int32) bool { return e.discloses(columns, keys, nodes) })
	commonest := slices.SortedFunc(maps.Keys(groups), func(a, b uint64) int {
		return cmp.Or(cmp.Compare(len(groups[b]), len(groups[a])), cmp.Compare(a, b))
	})
	code := Code{Columns: columns, Keys: commonest[:min(len(commonest), mostCodeShares/len(e.prior))]}
	slices.Sort(code.Keys)
	for _, key := range code.Keys {
		code.Entries = e.appendValue(code.Entries, groups[key])
	}
	return code
}

// discloses reports whether the shares of a value's nodes would speak of fewer than three
// labels: by themselves, or for a pair, when they are subtracted from those of one of its levels.
func (e encoder) discloses(columns []string, keys codeKeys, nodes []int32) bool {
	for at, name := range columns {
		others := e.rowsOf[name][keys[at].codes[nodes[0]]] - len(nodes)
		if others > 0 && others < data.FewestRows {
			return true
		}
	}
	return len(nodes) < data.FewestRows
}

// appendValue appends the rows of one value. Two rows that differed by a single label would give
// it away, so the folds are hidden in runs that have three labels or more.
func (e encoder) appendValue(entries []int8, nodes []int32) []int8 {
	classes := len(e.prior)
	total, byFold := make([]float64, classes), make([]float64, CodeFolds*classes)
	for _, node := range nodes {
		class := int(e.Labels.Class[node])
		total[class]++
		byFold[int(e.Labels.Fold[node])*classes+class]++
	}
	entries = appendRow(entries, len(nodes), total, e.prior)
	visible := slices.Clone(total)
	first, hidden, left := 0, 0, len(nodes) // of the run: its first fold, its labels, and those after it
	for fold := range CodeFolds {
		counts := byFold[fold*classes:][:classes]
		floats.Sub(visible, counts)
		hidden += int(floats.Sum(counts))
		left -= int(floats.Sum(counts))
		if fold < CodeFolds-1 && min(hidden, left) < data.FewestRows {
			continue
		}
		for ; first <= fold; first++ {
			entries = appendRow(entries, len(nodes)-1, visible, e.prior) // a node does not count itself
		}
		copy(visible, total)
		hidden = 0
	}
	return entries
}

// appendRow smooths the counts S of the classes towards the prior p, as (S + 2 p) / (sum of S + 2).
func appendRow(entries []int8, rows int, counts, prior []float64) []int8 {
	const weight = 2
	logit := func(share float64) float64 { return math.Log(share / (1 - share)) }
	quarters := func(value float64) int8 { return int8(max(math.MinInt8, min(math.MaxInt8, math.Round(4*value)))) }
	entries = append(entries, quarters(math.Log1p(float64(rows))))
	total := floats.Sum(counts) + weight
	for class := sharedClasses(len(counts)); class < len(counts); class++ {
		share := (counts[class] + weight*prior[class]) / total
		entries = append(entries, quarters(logit(share)-logit(prior[class])))
	}
	return entries
}
