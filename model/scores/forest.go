package scores

import (
	"context"
	"errors"
	"slices"

	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/boost"
	"github.com/ballast-ml/ballast/model/internal/product"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// forest is cross-fitted trees, with the bins of their columns.
type forest struct {
	cuts     []boost.Cuts    // by column
	boosters []boost.Booster // by fold
}

func (f forest) check(folds, classes int) error {
	if len(f.boosters) != folds {
		return errors.New("learned scores need trees for each fold")
	}
	if slices.ContainsFunc(f.cuts, func(cuts boost.Cuts) bool { return !slices.IsSorted(cuts) }) {
		return errors.New("a column's cuts must ascend")
	}
	for _, booster := range f.boosters {
		if err := booster.Check(len(f.cuts), classes); err != nil {
			return err
		}
	}
	return nil
}

// binned is the columns of the rows that a forest is fitted to.
type binned struct {
	cuts     []boost.Cuts
	byColumn [][]uint8
}

func (b *binned) add(columns []feature.Column, rows []int32, team *parallel.Team) {
	const enough = 10_000 // values, for the quantiles
	cuts, byColumn := make([]boost.Cuts, len(columns)), make([][]uint8, len(columns))
	team.Run(len(columns), func(_, at int) {
		value := func(row int32) float32 { return columns[at].Value(int(row)) }
		cuts[at] = boost.NewCuts(seq.Map(seq.Thin(rows, enough), value))
		byColumn[at] = make([]uint8, len(rows))
		alone := boost.Table{Columns: 1, Bins: byColumn[at]}
		boost.NewBinner().SetColumn(alone, 0, cuts[at], 0, len(rows), func(nth int) float32 { return value(rows[nth]) })
	})
	b.cuts = append(b.cuts, cuts...)
	b.byColumn = append(b.byColumn, byColumn...)
}

// fit returns a forest for a sample whose rows are those that were added, and its out-of-fold log loss.
func (b *binned) fit(ctx context.Context, sample boost.Sample, settings boost.Settings, team *parallel.Team) (forest, float64, error) {
	sample.Table = boost.Table{Columns: len(b.cuts), Bins: make([]uint8, len(sample.Rows)*len(b.cuts))}
	sample.Rows = make([]int32, len(sample.Rows))
	for row := range sample.Rows {
		sample.Rows[row] = int32(row)
		for at, bins := range b.byColumn {
			sample.Row(row)[at] = bins[row]
		}
	}
	boosters, loss, err := boost.CrossFit(ctx, sample, settings, team)
	return forest{b.cuts, boosters}, loss, err
}

// columnsOf returns the columns of a matrix, all under one name.
func columnsOf(rows product.Dense, name string) []feature.Column {
	columns := make([]feature.Column, rows.Width)
	for at := range columns {
		columns[at] = feature.Column{Name: name, Value: func(row int) float32 { return rows.Values[row*rows.Stride+at] }}
	}
	return columns
}
