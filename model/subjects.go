package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/internal/nearcopy"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/seq"
	"github.com/ballast-ml/ballast/model/internal/show"
	"github.com/ballast-ml/ballast/model/scores"
)

// subject is what a term is about: a column, of the node itself or of its neighbours.
type subject struct {
	column string
	origin scores.Origin
}

// term is what a subject and its near copies add to some log-odds.
type term struct {
	subject
	copies []subject
	value  float64
}

// subjects says which features are added up into one term: the levels, knots and
// blanks of a column, and the columns that are near copies of each other.
type subjects struct {
	graph    *data.Graph
	origins  map[string]string    // see [feature.Recipe.Origins]
	columns  []data.NumberColumn  // the numeric ones that the model reads
	numbers  map[string][]float64 // the same, by name
	shuffled []int                // the nodes in the order of their ids' hashes, which no further node disturbs
	leaders  map[subject]subject  // of each numeric subject, the first among its near copies
}

// newSubjects finds no near copies yet; see until.
func newSubjects(g *data.Graph, inputs feature.Recipe, team *parallel.Team) subjects {
	s := subjects{graph: g, origins: inputs.Origins()}
	s.columns = slices.DeleteFunc(slices.Concat(g.Numbers, g.Aggregates), func(c data.NumberColumn) bool { return s.origins[c.Name] == "" })
	if s.origins[feature.DegreeName] == "" {
		degrees := neighbour.NewMemory(g, inference.Revealed{}, team).Degrees(neighbour.Relation{})
		values := seq.Map(degrees, func(degree int32) float64 { return float64(degree) })
		s.columns = append(s.columns, data.NumberColumn{Name: feature.DegreeName, Values: values})
	}
	s.numbers = lookup.ByName(s.columns)
	hashes := seq.Map(g.IDs, data.HashID)
	for node := range hashes {
		s.shuffled = append(s.shuffled, node)
	}
	slices.SortFunc(s.shuffled, func(a, b int) int { return cmp.Compare(hashes[a], hashes[b]) })
	return s
}

// until finds the near copies from the nodes that are no later than a time.
func (s subjects) until(time float64) subjects {
	g := s.graph
	nodes := slices.DeleteFunc(slices.Clone(s.shuffled), func(node int) bool { return g.Times != nil && g.Times[node] > time })
	subjectAt := func(at int) subject {
		return subject{s.columns[at%len(s.columns)].Name, scores.OriginOf(at < len(s.columns))}
	}
	s.leaders = map[subject]subject{}
	for at, leader := range nearcopy.Leaders(g, seq.Map(s.columns, func(c data.NumberColumn) []float64 { return c.Values }), nodes) {
		s.leaders[subjectAt(at)] = subjectAt(leader)
	}
	return s
}

// merge adds up the parts that have one subject.
func (s subjects) merge(parts []scores.Term) (terms []term) {
	places := map[subject]int{}
	for _, part := range parts {
		own := subject{part.Name, part.Origin}
		if part.Origin != scores.Bias {
			own.column = cmp.Or(s.origins[part.Name], part.Name)
		}
		leader := cmp.Or(s.leaders[own], own)
		if _, found := places[leader]; !found {
			places[leader] = len(terms)
			terms = append(terms, term{subject: leader})
		}
		t := &terms[places[leader]]
		t.value += part.Value
		if own != leader && !slices.Contains(t.copies, own) {
			t.copies = append(t.copies, own)
		}
	}
	return terms
}

func (s subjects) name(of subject) string {
	name := show.Name(s.graph, of.column)
	if name == feature.AllCounts && s.graph.Reading.Text != nil {
		name = "the words as a whole"
	}
	if of.origin == scores.NeighboursColumn {
		return feature.NameAtHop(name, 1)
	}
	return name
}

func (s subjects) contribution(t term, valueOf func(subject) string) Contribution {
	kinds := [...]ContributionKind{
		scores.Bias: KindBias, scores.OwnColumn: KindFeature, scores.NeighboursColumn: KindNeighboursFeature, scores.Neighbourhood: KindNeighboursFeature,
	}
	with := seq.Map(t.copies, func(near subject) NearCopy { return NearCopy{s.name(near), valueOf(near)} })
	return Contribution{Name: s.name(t.subject), Kind: kinds[t.origin], LogOdds: t.value, Value: valueOf(t.subject), With: with}
}

// sources returns the columns of the nodes, or the sparse features, that a subject is made of.
func (s subjects) sources(of subject) []string {
	r := s.graph.Reading
	spec, isDerived := r.Derived.Find(of.column)
	switch {
	case spec.Over == aggregate.Date:
		return []string{spec.Key}
	case spec.Over == aggregate.Group:
		return []string{cmp.Or(spec.Column, spec.Key)}
	case of.column == feature.AllCounts:
		return r.Text
	case isDerived || of.origin == scores.Bias:
		return nil
	}
	for _, column := range r.Text {
		if strings.HasPrefix(of.column, data.PartOf(column, "")) {
			return []string{column}
		}
	}
	isColumn := func(name string) bool { return s.origins[name] != "" || s.category(name) != nil || s.count(name) >= 0 }
	if isColumn(of.column) {
		return []string{of.column}
	}
	return slices.DeleteFunc(strings.Split(of.column, feature.PairedWith), func(name string) bool { return !isColumn(name) })
}
