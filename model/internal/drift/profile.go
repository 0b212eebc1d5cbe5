package drift

import (
	"errors"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/coarse"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/internal/seq"
	"github.com/ballast-ml/ballast/model/provenance"
)

// Profile describes a graph without its labels, so that later data can be compared with
// that of training. It has no part in any prediction.
type Profile struct {
	Nodes      int
	WithEdges  int // nodes that have an edge
	WithCounts int // nodes that have a sparse feature

	Numbers, Aggregates []columnProfile
	Weights             columnProfile
	Categories          []columnProfile // of which only the blanks are counted

	Rare rareShares
}

// columnProfile describes a column. Zeros are counted apart, as they would hide a change of unit.
type columnProfile struct {
	Name                string
	Rows, Blanks, Zeros int
	Deciles             []float64 // of the other values, between their limits; nil if they are too few
}

const deciles = 11

func (s columnProfile) others() int { return s.Rows - s.Blanks - s.Zeros }

// sampleOf returns a column's counts, and in order some thousands of its other values.
func sampleOf(name string, values []float64) (s columnProfile, sample []float64) {
	const enough = 5000
	s = columnProfile{Name: name, Rows: len(values)}
	for _, value := range values {
		switch {
		case math.IsNaN(value):
			s.Blanks++
		case value == 0:
			s.Zeros++
		}
	}
	// Multiples of the golden ratio fall evenly, and keep step with no period of the rows.
	share, seen := enough/float64(max(1, s.others())), 0.0
	for _, value := range values {
		if !isBlankOrZero(value) {
			seen++
			if _, fraction := math.Modf(seen * math.Phi); fraction < share {
				sample = append(sample, value)
			}
		}
	}
	slices.Sort(sample)
	return s, sample
}

func isBlankOrZero(value float64) bool { return math.IsNaN(value) || value == 0 }

// profileColumn describes a column of the training data.
func profileColumn(name string, values []float64) columnProfile {
	s, sample := sampleOf(name, values)
	if coarse.Current.TooFew(len(sample)) {
		return s
	}
	low, high := coarse.Current.Limits(slices.DeleteFunc(slices.Clone(values), isBlankOrZero))
	s.Deciles = []float64{low, high}
	for tenth := 1; tenth < deciles-1; tenth++ {
		s.Deciles = append(s.Deciles, coarse.Current.Quantile(sample, float64(tenth)/10))
	}
	slices.Sort(s.Deciles)
	return s
}

func weightsOf(g *data.Graph) []float64 {
	if g.Edges.Weight == nil {
		return slices.Repeat([]float64{1}, g.Edges.Len())
	}
	return seq.Map(g.Edges.Weight, func(weight float32) float64 { return float64(weight) })
}

func blanksOf(column data.CategoryColumn, nodes []int32) columnProfile {
	s := columnProfile{Name: column.Name, Rows: len(nodes)}
	for _, node := range nodes {
		if column.Codes[node] < 0 {
			s.Blanks++
		}
	}
	return s
}

func hasCounts(g *data.Graph, node int32) bool {
	return g.Counts.Start != nil && g.Counts.Start[node] < g.Counts.Start[node+1]
}

// countNodes returns a profile of some nodes, without their columns.
func countNodes(g *data.Graph, nodes []int32) *Profile {
	p := &Profile{Nodes: len(nodes)}
	degrees := g.Degrees()
	for _, node := range nodes {
		if degrees[node] > 0 {
			p.WithEdges++
		}
		if hasCounts(g, node) {
			p.WithCounts++
		}
	}
	return p
}

func allNodes(g *data.Graph) []int32 {
	nodes := make([]int32, g.Nodes())
	for node := range nodes {
		nodes[node] = int32(node)
	}
	return nodes
}

// distinctNodes leaves out the copies of rows.
func distinctNodes(nodes []int32, splits []data.Split) []int32 {
	return slices.DeleteFunc(nodes, func(node int32) bool { return splits != nil && splits[node] == data.Copy })
}

// fittedNodes returns the nodes that a recipe was fitted to; of a sample, those that stand for the whole.
func fittedNodes(r feature.Recipe, g *data.Graph) []int32 {
	if g.Omitted != nil && slices.Contains(g.Omitted.Uniform, true) {
		return slices.DeleteFunc(allNodes(g), func(node int32) bool { return !g.Omitted.Uniform[node] })
	}
	if horizon := provenance.HorizonOf(g); horizon != nil && g.ExampleOf == nil {
		return slices.DeleteFunc(allNodes(g), func(node int32) bool { return g.Times[node] > *horizon })
	}
	if !r.Inductive || g.ExampleOf == nil {
		return allNodes(g)
	}
	used := make([]bool, len(g.Examples))
	for node, split := range g.Splits {
		if g.Labels[node] != data.Unlabelled && (split == data.Train || split == data.Validation) {
			used[g.ExampleOf[node]] = true
		}
	}
	return slices.DeleteFunc(allNodes(g), func(node int32) bool { return !used[g.ExampleOf[node]] })
}

// NewProfile describes the columns that a recipe reads, and the edges' weights if the model has those.
func NewProfile(g *data.Graph, r feature.Recipe, weighted bool) *Profile {
	nodes := distinctNodes(fittedNodes(r, g), g.Splits)
	p := countNodes(g, nodes)
	profiles := func(read []feature.Number, columns []data.NumberColumn) (found []columnProfile) {
		values := lookup.ByName(columns)
		for _, number := range read {
			if column, ok := values[number.Name]; ok {
				found = append(found, profileColumn(number.Name, valuesAt(column, g.OncePerKey(number.Name, nodes))))
			}
		}
		return found
	}
	p.Numbers, p.Aggregates = profiles(r.Numbers, g.Numbers), profiles(r.Aggregates, g.Aggregates)
	for _, s := range p.Aggregates {
		coarse.Blur(s.Deciles)
		slices.Sort(s.Deciles)
	}
	p.Rare = newRareShares(g, distinctNodes(allNodes(g), g.Splits))
	for _, column := range g.Categories {
		p.Categories = append(p.Categories, blanksOf(column, nodes))
	}
	if weighted {
		var weights []float64
		for edge, weight := range weightsOf(g) {
			if _, fitted := slices.BinarySearch(nodes, g.Edges.Source[edge]); fitted {
				weights = append(weights, weight)
			}
		}
		p.Weights = profileColumn("", weights)
	}
	return p
}

func (p *Profile) check() error {
	if p == nil {
		return nil
	}
	malformed := min(p.WithEdges, p.WithCounts) < 0 || max(p.WithEdges, p.WithCounts) > p.Nodes
	for _, s := range slices.Concat(p.Numbers, p.Aggregates, p.Categories, []columnProfile{p.Weights}) {
		counted := s.Blanks >= 0 && s.Zeros >= 0 && s.Blanks <= s.Rows && s.others() >= 0
		ordered := len(s.Deciles) == 0 || len(s.Deciles) == deciles && slices.IsSorted(s.Deciles) && s.others() > 0
		malformed = malformed || !counted || !ordered
	}
	if malformed || !p.Rare.usable() {
		return errors.New("the profile of the training data is malformed")
	}
	return nil
}
