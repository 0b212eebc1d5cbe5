package model

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// Block is a run of features that are made in one way. All that a model, an
// explanation or a certificate knows of the features, it learns from the blocks.
type Block interface {
	// Account says what the block vouches for.
	Account() Account

	// FittedOn reports whether fitting it to all of a graph's nodes gives it again.
	FittedOn(g *data.Graph) bool

	size() int
	names() []string
	check() error

	// bind finds the block's columns in a graph, by name. The graph has no labels;
	// or, for a block that is not LabelFree, those of its Train split alone.
	// The notes say what it lacks of what the block reads.
	bind(g *data.Graph, team *parallel.Team) (r rows, notes []string, err error)

	// norms returns finite terms whose sum bounds the 1-norm of any row, on any
	// graph: one that follows from the block's size, and any from its constants.
	norms() (fixed float64, fitted []float64)

	// span bounds <x - x', direction> for any two rows, on any graph.
	span(direction []float64) float64
}

// Account is what a [Block] vouches for. The zero value vouches for nothing, and
// a certificate that needs more than a block vouches for is refused. An empty
// block must vouch for everything.
type Account struct {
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

// rows are a block's features on one graph.
type rows struct {
	entries int // about how many are not 0

	// write gives a node's features to x. It is not for concurrent use.
	write func(x *rowWriter, node int)
}

// rowWriter appends entries to the last row of a sparse matrix.
type rowWriter struct {
	product.Sparse
	first int32 // the column of the current block's feature 0
}

func (x *rowWriter) set(feature int32, value float64) {
	if value != 0 {
		x.Column = append(x.Column, x.first+feature)
		x.Value = append(x.Value, float32(value))
	}
}

// featureMatrix returns X, the blocks' rows side by side. No block gets a label
// outside the Train split, since a row that read a test label would make every
// certificate false.
func featureMatrix(g *data.Graph, team *parallel.Team, blocks ...Block) (*product.Sparse, []string, error) {
	unlabelled := *g
	unlabelled.Labels, unlabelled.Classes = nil, nil
	x := &rowWriter{}
	var notes []string
	var bound []rows
	var firsts []int32
	entries := 0
	for _, block := range blocks {
		visible := &unlabelled
		if !block.Account().LabelFree {
			visible = trainingLabels(g)
		}
		r, more, err := block.bind(visible, team)
		if err != nil {
			return nil, nil, err
		}
		notes = append(notes, more...)
		bound = append(bound, r)
		firsts = append(firsts, int32(x.Columns))
		x.Columns += block.size()
		entries += r.entries
	}
	x.Start = make([]int, 1, g.Nodes()+1)
	x.Column, x.Value = make([]int32, 0, entries), make([]float32, 0, entries)
	for node := range g.Nodes() {
		for at, r := range bound {
			x.first = firsts[at]
			r.write(x, node)
		}
		x.Start = append(x.Start, len(x.Value))
	}
	return &x.Sparse, notes, nil
}

// trainingLabels returns the graph with no label outside its Train split.
func trainingLabels(g *data.Graph) *data.Graph {
	visible := *g
	visible.Labels = slices.Repeat([]int32{data.Unlabelled}, g.Nodes())
	for node, split := range g.Splits {
		if split == data.Train {
			visible.Labels[node] = g.Labels[node]
		}
	}
	return &visible
}

// byName returns the values of each numeric column.
func byName(numbers []data.NumberColumn) map[string][]float64 {
	columns := map[string][]float64{}
	for _, column := range numbers {
		columns[column.Name] = column.Values
	}
	return columns
}

func missingColumn(kind, name string) error {
	return fmt.Errorf("the model needs the %s column %q, which the data lacks", kind, name)
}

func blankColumn(name string) string {
	return fmt.Sprintf("the column %q, which the model uses, is wholly blank", name)
}

// positions returns the place of each name among the known ones, or -1.
func positions(names, known []string) []int32 {
	place := make(map[string]int32, len(known))
	for at, name := range known {
		place[name] = int32(at) + 1
	}
	found := make([]int32, len(names))
	for at, name := range names {
		found[at] = place[name] - 1
	}
	return found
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

func finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(value float64) bool { return math.IsNaN(value - value) })
}

// near compares fitted constants, which processors round differently.
func near(a, b float64) bool { return scalar.EqualWithinAbsOrRel(a, b, 1e-12, 1e-12) }
