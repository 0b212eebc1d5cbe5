package feature

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/internal/graphtest"
	"github.com/ballast-ml/ballast/model/internal/neighbour"
)

// allKnown returns the inputs of a graph with every label known.
func allKnown(t *testing.T, g *data.Graph) *Inputs {
	in, _, err := NewInputs(g, Fit(g), nil)
	if err != nil {
		t.Fatal(err)
	}
	in.Classes, in.Labels = g.Classes, neighbour.Labels{Class: g.Labels, Folds: CodeFolds}
	for node := range g.Nodes() {
		in.Labels.Fold = append(in.Labels.Fold, int8(node%CodeFolds))
	}
	return in
}

func codeColumns(in *Inputs, p Plan) (columns []Column) {
	p.Groups = []Group{{Source: Codes}}
	p.Compile(in, neighbour.NewMemory(in.Graph, inference.Revealed{}, nil)).Run(func(some []Column) { columns = some })
	return columns
}

func TestARareCodeHasTheSharesOfTheOtherFolds(t *testing.T) {
	g := graphtest.Orders(t, true)
	in := allKnown(t, g)
	plan := NewPlan(in)
	columns := codeColumns(in, plan)
	if len(columns) != 12 || columns[1].Name != "share labelled 1 among rows with the same customer" || columns[10].Name != "number of rows with the same item and shop" {
		t.Fatalf("the columns are %v", columns)
	}
	customers, prior := in.keysOf([]string{"customer"})[0].codes, plan.CodePrior[1]
	for node := range 100 {
		var ones, all float64
		for other, customer := range customers {
			if customer == customers[node] && other%CodeFolds != node%CodeFolds {
				ones += float64(g.Labels[other])
				all++
			}
		}
		share := (ones + 2*prior) / (all + 2)
		if got, want := float64(columns[1].Value(node))/4, math.Log(share/(1-share)*(1-prior)/prior); math.Abs(got-want) > 0.126 {
			t.Errorf("node %d has %g, not %g", node, got, want)
		}
	}
}

// The tables are fitted again, so that a label could reach its node through them too.
func TestNoLabelReachesItsOwnCodes(t *testing.T) {
	for _, rare := range []bool{false, true} {
		g := graphtest.Orders(t, rare)
		rowOf := func(g *data.Graph, node int) (row []float32) {
			in := allKnown(t, g)
			for _, c := range codeColumns(in, NewPlan(in)) {
				row = append(row, c.Value(node))
			}
			return row
		}
		for node := range 6 {
			// A node of the same fold and the other class is flipped too, which keeps the prior.
			twin := node
			for g.Labels[twin] == g.Labels[node] {
				twin += CodeFolds
			}
			flipped := graphtest.Flipped(g, func(other int) bool { return other == node || other == twin })
			if !slices.Equal(rowOf(g, node), rowOf(flipped, node)) {
				t.Errorf("rare %v: the label of node %d changed its own columns", rare, node)
			}
		}
	}
}

func TestATableHasNoValueOfFewerThanThreeLabels(t *testing.T) {
	in := allKnown(t, graphtest.Orders(t, true))
	for _, code := range NewPlan(in).Codes {
		labels := map[uint64]int{}
		for node := range in.Graph.Nodes() {
			key, _ := in.keysOf(code.Columns).of(node)
			labels[key]++
		}
		for at, key := range code.Keys {
			if labels[key] < 3 {
				t.Fatalf("%q keeps a value of %d labels", code.Columns, labels[key])
			}
			// Fewer than six labels cannot be split in two parts of three, so each fold must hide them all.
			for fold := 1; fold <= CodeFolds && labels[key] < 6; fold++ {
				if code.Entries[2*(at*(CodeFolds+1)+fold)+1] != 0 {
					t.Fatalf("%q keeps a part of %d labels", code.Columns, labels[key])
				}
			}
		}
	}
}

func TestCodesAreCappedAndAbsentWithTimes(t *testing.T) {
	var categories []Category
	for at := range 20 {
		categories = append(categories, Category{fmt.Sprint(at), make([]string, 16+at)})
	}
	if two, many := len(chooseCodes(categories, 2)), len(chooseCodes(categories, 63)); two != 19+28 || many != 4 {
		t.Errorf("two classes get %d codes, and many get %d", two, many)
	}
	g := graphtest.Orders(t, true)
	g.Times = make([]float64, g.Nodes())
	if NewPlan(allKnown(t, g)).Codes != nil {
		t.Error("rows with times have codes")
	}
}
