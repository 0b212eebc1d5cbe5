// Package feature turns a graph's columns into features. A [Recipe] encodes each node's own
// columns, and a [Plan] lists the columns that trees read, of a node and of its neighbours.
//
// It is a building block; may change.
package feature

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// Block is a run of features that are made in one way. A model, an explanation
// and a certificate know the features only through their blocks.
type Block interface {
	// Guarantees returns what certificates may rely on.
	Guarantees() Guarantees

	// FittedOn reports whether fitting the block to all of a graph's nodes gives the same block.
	FittedOn(g *data.Graph) bool

	// Size returns the number of features, and Names a name for each.
	Size() int
	Names() []string

	// Check reports a constant that cannot be used.
	Check() error

	// Bind finds the block's columns in a graph, by name. The graph has no labels,
	// except that a block which is not LabelFree gets those of the Train split.
	// The notes say what the graph lacks.
	Bind(g *data.Graph, team *parallel.Team) (r Rows, notes []data.Warning, err error)

	// NormBound bounds the 1-norm of any row, on any graph.
	NormBound() float64

	// Range bounds <x - x', direction> for any two rows, on any graph.
	Range(direction []float64) float64
}

// Guarantees lists the properties of a [Block] that certificates rely on. A certificate
// that needs one which a block lacks is refused. An empty block must have them all.
type Guarantees struct {
	Name string // such as "numbers"

	LabelFree bool // no label had a part in fitting it
	Local     bool // a node's row depends on that node's columns alone

	// A prefix code for the block, given the names of the numeric columns, takes
	// Bits for its form and 64 more for each of its fitted Constants. Complete is
	// false if that leaves something out, such as a vocabulary.
	Bits, Constants int
	Complete        bool

	// Unchecked is an assumption to show the user, if FittedOn does not repeat all
	// of the fitting.
	Unchecked string
}

// Rows are a block's features on one graph.
type Rows struct {
	Width   int
	Entries int // about how many are not 0

	// Write gives a node's features to x. It is not for concurrent use.
	Write func(x *RowWriter, node int)
}

// RowWriter appends entries to the last row of a sparse matrix.
type RowWriter struct {
	matrix product.Sparse
	first  int32 // the column of the current block's feature 0
}

// Set gives one of the block's features its value.
func (x *RowWriter) Set(feature int32, value float64) {
	if value != 0 {
		x.matrix.Column = append(x.matrix.Column, x.first+feature)
		x.matrix.Value = append(x.matrix.Value, float32(value))
	}
}

// Matrix returns X, the blocks' rows side by side, and their notes. No block gets a label
// outside the Train split, since a row that read a test label would make every
// certificate false.
func Matrix(g *data.Graph, team *parallel.Team, blocks ...Block) (*product.Sparse, []data.Warning, error) {
	unlabelled := *g
	unlabelled.Labels, unlabelled.Classes = nil, nil
	var notes []data.Warning
	var bound []Rows
	for _, block := range blocks {
		visible := &unlabelled
		if !block.Guarantees().LabelFree {
			visible = TrainingLabels(g)
		}
		r, more, err := block.Bind(visible, team)
		if err != nil {
			return nil, nil, err
		}
		notes = append(notes, more...)
		bound = append(bound, r)
	}
	return Stack(g.Nodes(), bound...), notes, nil
}

// Stack writes the rows of several blocks side by side.
func Stack(nodes int, blocks ...Rows) *product.Sparse {
	x := &RowWriter{}
	m, entries := &x.matrix, 0
	for _, r := range blocks {
		m.Columns += r.Width
		entries += r.Entries
	}
	m.Start = make([]int, 1, nodes+1)
	m.Column, m.Value = make([]int32, 0, entries), make([]float32, 0, entries)
	for node := range nodes {
		x.first = 0
		for _, r := range blocks {
			r.Write(x, node)
			x.first += int32(r.Width)
		}
		m.Start = append(m.Start, len(m.Value))
	}
	return m
}

// TrainingLabels returns the graph with no label outside its Train split.
func TrainingLabels(g *data.Graph) *data.Graph {
	visible := *g
	visible.Labels = slices.Repeat([]int32{data.Unlabelled}, g.Nodes())
	for node, split := range g.Splits {
		if split == data.Train {
			visible.Labels[node] = g.Labels[node]
		}
	}
	return &visible
}

func missingColumn(kind, name string) error {
	return fmt.Errorf("the model needs the %s column %q, which the data lacks", kind, name)
}

func blankColumn(name string) data.Warning {
	return data.Warning{Code: "blank-column", Subject: name, Text: fmt.Sprintf("the column %q, which the model uses, is wholly blank", name)}
}

// countUnknown counts the codes that are present and have no position.
func countUnknown(codes, positions []int32) (unknown int) {
	for _, code := range codes {
		if code >= 0 && positions[code] < 0 {
			unknown++
		}
	}
	return unknown
}

// near compares fitted constants, which processors round differently.
func near(a, b float64) bool { return scalar.EqualWithinAbsOrRel(a, b, 1e-12, 1e-12) }
