package feature

import (
	"math"
	"strings"

	"github.com/ballast-ml/ballast/model/internal/neighbour"
	"github.com/ballast-ml/ballast/model/internal/product"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// Source names a matrix with a row for each node, of which a [Group] makes columns.
type Source string

// The sources.
const (
	Own    Source = "own"    // the plan's Aggregated features, ln(1 + degree), and ln(1 + the counts that are not 0)
	Plain  Source = "plain"  // the plan's Plain features
	Labels Source = "labels" // the known labels, one-hot
	Codes  Source = "codes"  // the rows of the plan's Codes
)

// DegreeName is the name of the column that counts a node's edges.
const DegreeName = "number of edges"

// KnownLabels names the shares of all the classes together, which are near copies of each other.
const KnownLabels = "known labels"

// sources defines each source. Its rows may be wider than its names, and only the named columns reach the trees.
var sources = map[Source]struct {
	names func(namer) []string
	rows  func(*Program) *neighbour.Expr
}{
	Own:    {namer.own, (*Program).ownRows},
	Plain:  {namer.plain, (*Program).plainRows},
	Labels: {namer.labels, (*Program).labelRows},
	Codes:  {namer.codes, (*Program).codeRows},
}

// namer names the columns of the sources.
type namer struct {
	plan              Plan
	recipe            Recipe
	features, classes []string
}

// AllCounts names the principal components of the counts.
const AllCounts = "the counts together"

// InputNames is [Recipe.Names] with one name for all principal components, since they mean nothing apart.
func InputNames(r Recipe) []string {
	names := r.Names()
	for at := range r.Components {
		names[len(r.Counts)+at] = AllCounts
	}
	return names
}

// subject returns what a source's column, with a place and a name, is made of.
func (n namer) subject(source Source, at int, name string) string {
	switch source {
	case Labels:
		return KnownLabels
	case Codes:
		return strings.Join(n.plan.Codes[at/codeWidth(len(n.classes))].Columns, PairedWith)
	}
	return name
}

// PairedWith joins the names of two categories that are read as one code.
const PairedWith = " and "

func (n namer) pick(features []int32) []string {
	return seq.Map(features, func(feature int32) string { return n.features[feature] })
}

func (n namer) own() []string {
	names := append(n.pick(n.plan.Aggregated), DegreeName)
	if len(n.recipe.Counts) > 0 {
		names = append(names, "number of different counts")
	}
	return names
}

func (p *Program) ownRows() *neighbour.Expr {
	in, first := p.inputs, len(p.plan.Aggregated)
	rows := product.NewDense(in.Graph.Nodes(), p.plan.OwnWidth())
	in.copyFeatures(rows, p.plan.Aggregated)
	for node, degree := range p.neighbours.Degrees(neighbour.Relation{}) {
		present := 0
		for _, feature := range in.X.Column[in.X.Start[node]:in.X.Start[node+1]] {
			if int(feature) < len(in.Recipe.Counts) {
				present++
			}
		}
		rows.Row(node)[first] = float32(math.Log1p(float64(degree) + in.Graph.Omitted.Degree(node, 0)))
		rows.Row(node)[first+1] = float32(math.Log1p(float64(present)))
	}
	return &neighbour.Expr{Width: rows.Width, Values: rows}
}

func (n namer) plain() []string { return n.pick(n.plan.Plain) }

func (p *Program) plainRows() *neighbour.Expr {
	return &neighbour.Expr{Width: len(p.plan.Plain), Term: func(dst product.Dense) { p.inputs.copyFeatures(dst, p.plan.Plain) }}
}

func (n namer) labels() []string {
	return seq.Map(n.classes, func(class string) string { return "share labelled " + class })
}

func (p *Program) labelRows() *neighbour.Expr {
	return &neighbour.Expr{Width: len(p.inputs.Classes), Labels: &p.inputs.Labels}
}
