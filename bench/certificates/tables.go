package main

// The workflows on one table, whose rows are sorted, copied or appended.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/model"
)

// tableRow has the features of a node of the world, and perhaps another class.
type tableRow struct {
	node     int
	label    int32
	labelled bool
	split    data.Split
}

// rows returns one for each node, of which two in five are labelled. The labelled ones come first.
func (w world) rows() (labelled, rest []tableRow) {
	for node, label := range w.truth.Labels {
		if w.random.Float64() < 0.4 {
			labelled = append(labelled, tableRow{node: node, label: label, labelled: true})
		} else {
			rest = append(rest, tableRow{node: node, label: label})
		}
	}
	return labelled, rest
}

func (w world) withSplit(rows []tableRow) []tableRow {
	for at := range rows {
		rows[at].split = []data.Split{data.Train, data.Train, data.Train, data.Validation, data.Test}[w.random.IntN(5)]
	}
	return rows
}

// table returns a graph without edges, whose ids count the rows. Its true labels replace the world's.
func (w world) table(rows []tableRow, links ...data.CategoryColumn) *data.Graph {
	g := &data.Graph{Classes: w.truth.Classes}
	for _, column := range w.truth.Numbers {
		values := make([]float64, len(rows))
		for at, row := range rows {
			values[at] = column.Values[row.node]
		}
		g.Numbers = append(g.Numbers, data.NumberColumn{Name: column.Name, Values: values})
	}
	w.truth.Labels = nil
	for at, row := range rows {
		shown := int32(data.Unlabelled)
		if row.labelled {
			shown = row.label
		}
		g.IDs = append(g.IDs, strconv.Itoa(at))
		g.Labels = append(g.Labels, shown)
		g.Splits = append(g.Splits, row.split)
		w.truth.Labels = append(w.truth.Labels, row.label)
	}
	if !slices.Contains(g.Splits, data.Test) {
		g.Splits = nil
	}
	lab.Check(g.Link(links...))
	lab.Must(g.Canonicalise())
	return g
}

// sortedAndLinked sorts the labelled rows by class, and links all by a column that says nothing.
func (w world) sortedAndLinked() (*model.Prediction, *certify.Audit) {
	const shops = 20
	labelled, rest := w.rows()
	slices.SortStableFunc(labelled, func(a, b tableRow) int { return cmp.Compare(a.label, b.label) })
	shop := data.CategoryColumn{Name: "shop"}
	for level := range shops {
		shop.Levels = append(shop.Levels, fmt.Sprint(level))
	}
	for range w.truth.Nodes() {
		shop.Codes = append(shop.Codes, w.random.Int32N(shops))
	}
	return w.fit(w.table(slices.Concat(labelled, rest), shop)), nil
}

// oversampled has each labelled positive row four times.
func (w world) oversampled(givenSplit bool) (*model.Prediction, *certify.Audit) {
	labelled, rest := w.rows()
	positives := slices.DeleteFunc(slices.Clone(labelled), func(row tableRow) bool { return row.label != positive })
	labelled = slices.Concat(labelled, positives, positives, positives)
	if givenSplit {
		labelled = w.withSplit(labelled)
	}
	return w.fit(w.table(slices.Concat(labelled, rest))), nil
}

// sortedWithoutIDs sorts a table by a column after training.
func (w world) sortedWithoutIDs() (*model.Prediction, *certify.Audit) {
	rows := slices.Concat(w.rows())
	before := w.table(rows)
	values := w.truth.Numbers[0].Values
	slices.SortFunc(rows, func(a, b tableRow) int { return cmp.Compare(values[a.node], values[b.node]) })
	after := w.table(rows)
	before.Numbered, after.Numbered = true, true
	return w.predict(w.fit(before).Model, after), nil
}

// grown appends rows after training: positives of a new kind, which look like the other class.
func (w world) grown(givenSplit bool) (*model.Prediction, *certify.Audit) {
	const appended = 55 // under 1%
	labelled, rest := w.rows()
	if givenSplit {
		labelled = w.withSplit(labelled)
	}
	rows := slices.Concat(labelled, rest)
	m := w.fit(w.table(rows)).Model
	negatives := slices.DeleteFunc(rest, func(row tableRow) bool { return row.label == positive })
	for _, row := range negatives[:appended] {
		rows = append(rows, tableRow{node: row.node, label: positive})
	}
	return w.predict(m, w.table(rows)), nil
}
