package feature

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// Category is a text feature.
type Category struct {
	Name   string   `json:"name"`
	Levels []string `json:"levels"`
}

// oneHotBlock has a feature for each level of each category.
type oneHotBlock []Category

// fitOneHot keeps the levels that enough nodes have.
func (r rules) fitOneHot(g *data.Graph) (b oneHotBlock) {
	for _, column := range g.Categories {
		category := Category{Name: column.Name}
		for code, nodes := range seq.Frequencies(oncePerKey(g, column.Name, column.Codes), len(column.Levels)) {
			if nodes >= r.FewestRows {
				category.Levels = append(category.Levels, column.Levels[code])
			}
		}
		b = append(b, category)
	}
	return b
}

// Guarantees has no code for the levels.
func (b oneHotBlock) Guarantees() Guarantees {
	return Guarantees{Name: "text features", LabelFree: true, Local: true, Complete: len(b) == 0}
}

func (b oneHotBlock) FittedOn(g *data.Graph) bool {
	same := func(own, refit Category) bool {
		return own.Name == refit.Name && slices.Equal(own.Levels, refit.Levels)
	}
	return underSomeRules(func(r rules) bool { return slices.EqualFunc(b, r.fitOneHot(g), same) })
}

func (b oneHotBlock) Size() (size int) {
	for _, category := range b {
		size += len(category.Levels)
	}
	return size
}

func (b oneHotBlock) Names() (names []string) {
	for _, category := range b {
		for _, level := range category.Levels {
			names = append(names, LevelName(category.Name, level))
		}
	}
	return names
}

func (b oneHotBlock) Check() error { return nil }

func (b oneHotBlock) NormBound() float64 { return float64(len(b)) }

func (b oneHotBlock) Range(direction []float64) (total float64) {
	for _, category := range b {
		scores := append([]float64{0}, direction[:len(category.Levels)]...) // 0 is that of a blank or a new level
		total += slices.Max(scores) - slices.Min(scores)
		direction = direction[len(category.Levels):]
	}
	return total
}

func (b oneHotBlock) Bind(g *data.Graph, _ *parallel.Team) (r Rows, notes []data.Warning, err error) {
	var codes, levelOf [][]int32 // by category: each node's level in the graph, and that level's place in the block or -1
	for _, category := range b {
		at := slices.IndexFunc(g.Categories, func(column data.CategoryColumn) bool { return column.Name == category.Name })
		if at < 0 {
			return r, nil, missingColumn("text", category.Name)
		}
		column := g.Categories[at]
		if len(column.Levels) == 0 && len(category.Levels) > 0 {
			notes = append(notes, blankColumn(category.Name))
		}
		codes = append(codes, column.Codes)
		levelOf = append(levelOf, seq.Positions(column.Levels, category.Levels))
	}
	write := func(x *RowWriter, node int) {
		first := int32(0)
		for at, category := range b {
			if code := codes[at][node]; code >= 0 && levelOf[at][code] >= 0 {
				x.Set(first+levelOf[at][code], 1)
			}
			first += int32(len(category.Levels))
		}
	}
	return Rows{b.Size(), g.Nodes() * len(b), write}, notes, nil
}

// LevelName names the feature that is 1 where a column has a level.
func LevelName(column, level string) string { return column + "=" + level }

// BlankName names the feature that is 1 where a numeric column is blank.
func BlankName(column string) string { return column + " missing" }
