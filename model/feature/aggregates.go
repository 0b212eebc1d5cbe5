package feature

import (
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/coarse"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// aggregateBlock is a graph's aggregates, treated as numbers. They depend on other
// nodes' rows, so no proof about one node's features covers them.
type aggregateBlock struct{ numberBlock }

func newAggregateBlock(columns []Number) aggregateBlock {
	return aggregateBlock{numberBlock{columns, min(1, math.Sqrt(fewNumbers/float64(max(1, len(columns)))))}}
}

// fitAggregates fits numbers to the blurred aggregates, one at a time so that few copies are in memory.
func (r rules) fitAggregates(g *data.Graph) (numbers []Number) {
	if !r.Rounds() {
		return r.fitNumbers(g.Aggregates).columns
	}
	spline := len(g.Aggregates) <= fewNumbers
	for _, column := range g.Aggregates {
		present := slices.DeleteFunc(slices.Clone(column.Values), math.IsNaN)
		coarse.Blur(present)
		number := r.fitNumber(data.NumberColumn{Name: column.Name, Values: present}, spline)
		number.Flagged = len(present) < len(column.Values)
		if number.Quantiles == nil { // the values may differ by less than the blur
			number.Deviation = max(number.Deviation, coarse.BlurError(number.Mean, number.Mean))
		}
		numbers = append(numbers, number)
	}
	return numbers
}

func (b aggregateBlock) Guarantees() Guarantees {
	empty := len(b.columns) == 0
	return Guarantees{Name: "aggregates", LabelFree: true, Local: empty, Complete: empty}
}

func (b aggregateBlock) FittedOn(g *data.Graph) bool {
	return len(b.columns) == 0 || underSomeRules(func(r rules) bool { return b.matches(r.fitAggregates(g)) })
}

// Bind takes an aggregate that the graph lacks as blank: new data may well have
// no edge of some type.
func (b aggregateBlock) Bind(g *data.Graph, team *parallel.Team) (Rows, []data.Warning, error) {
	present := lookup.ByName(g.Aggregates)
	view := *g
	view.Numbers = seq.Map(b.columns, func(n Number) data.NumberColumn {
		values, found := present[n.Name]
		if !found {
			values = slices.Repeat([]float64{math.NaN()}, g.Nodes())
		}
		return data.NumberColumn{Name: n.Name, Values: values}
	})
	r, blank, err := b.numberBlock.Bind(&view, team)
	if len(blank) > 1 {
		text := fmt.Sprintf("%d of the %d aggregates that the model uses are wholly blank: give the earlier rows and the edges too", len(blank), len(b.columns))
		blank = []data.Warning{{Code: "blank-aggregates", Text: text}}
	}
	return r, blank, err
}
