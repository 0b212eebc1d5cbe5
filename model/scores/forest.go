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

// binned is every row's bins, for a forest that is fitted to some of the rows.
type binned struct {
	table boost.Table
	cuts  []boost.Cuts // of the columns so far
}

func newBinned(rows, columns int) *binned {
	return &binned{table: boost.Table{Columns: columns, Bins: make([]uint8, rows*columns)}}
}

// widened returns a copy with room for more columns.
func (b *binned) widened(more int) *binned {
	rows := len(b.table.Bins) / b.table.Columns
	wide := newBinned(rows, b.table.Columns+more)
	wide.cuts = slices.Clone(b.cuts)
	for row := range rows {
		copy(wide.table.Row(row), b.table.Row(row))
	}
	return wide
}

// add cuts some columns at the quantiles of the fitted rows.
func (b *binned) add(columns []feature.Column, fitted []int32, team *parallel.Team) {
	const enough = 10_000 // values, for the quantiles
	cuts, few := make([]boost.Cuts, len(columns)), seq.Thin(fitted, enough)
	team.Run(len(columns), func(_, at int) {
		cuts[at] = boost.NewCuts(seq.Map(few, func(row int32) float32 { return columns[at].Value(int(row)) }))
	})
	setColumns(b.table, len(b.cuts), columns, cuts, team)
	b.cuts = append(b.cuts, cuts...)
}

// setColumns fills a table's columns, from the first on, with the bins of every row.
func setColumns(table boost.Table, first int, columns []feature.Column, cuts []boost.Cuts, team *parallel.Team) {
	team.Ranges(len(table.Bins)/max(1, table.Columns), product.RowsPerTask, func(from, to int) {
		binner := boost.NewBinner()
		for at, c := range columns {
			binner.SetColumn(table, first+at, cuts[at], from, to, c.Value)
		}
	})
}

// fit returns a forest for a sample of the rows, rounded as in a file, and its out-of-fold log loss.
func (b *binned) fit(ctx context.Context, sample boost.Sample, settings boost.Settings, team *parallel.Team) (forest, float64, error) {
	sample.Table = b.table
	boosters, loss, err := boost.CrossFit(ctx, sample, settings, team)
	return forestOf(forest{b.cuts, boosters}.toFormat2()), loss, err
}

// columnsOf returns the columns of a matrix, all under one name.
func columnsOf(rows product.Dense, name string) []feature.Column {
	columns := make([]feature.Column, rows.Width)
	for at := range columns {
		columns[at] = feature.Column{Name: name, Value: func(row int) float32 { return rows.Values[row*rows.Stride+at] }}
	}
	return columns
}
