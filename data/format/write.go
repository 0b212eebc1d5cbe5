package format

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/delimited"
	"github.com/ballast-ml/ballast/data/format/internal/layout"
)

// Guard keeps a spreadsheet from running a CSV cell as a formula: text that
// starts with =, +, - or @ and is not a plain number gets an apostrophe in
// front. Any other text is returned unchanged. The readers undo it.
func Guard(cell string) string { return delimited.Guard(cell) }

// WouldRead reports whether a file that is yet to be written would be taken for one of the
// tables of the graph in its folder, or make it unclear which they are.
func WouldRead(path string) bool { return layout.WouldRead(path) }

// WriteTables writes a graph into a folder, which it makes if need be, as
// nodes.csv, edges.csv and, if there are sparse features, features.csv. No file
// is replaced until all are complete. [Read] takes the tables as it would any
// others: it infers the kinds of the columns, and needs Reading.Directed to
// keep direction. Times are written as a column, named "time" unless Reading.Time
// names it, and [data.Graph.ExtraAggregates] as ordinary numbers.
func WriteTables(ctx context.Context, path string, g *data.Graph) error {
	if err := g.Validate(); err != nil {
		return err
	}
	writers := map[string]func(*rowWriter, *data.Graph){"nodes.csv": writeNodes, "edges.csv": writeEdges, "features.csv": writeCounts}
	names := []string{"nodes.csv", "edges.csv"}
	if len(g.Counts.Names) > 0 {
		names = append(names, "features.csv")
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return cannotWrite(path, err)
	}
	tables, err := layout.TablesIn(path)
	if err != nil {
		return err
	}
	for _, other := range tables { // any other would later be read as part of the graph
		if !slices.Contains(names, filepath.Base(other)) {
			return cannotWrite(path, fmt.Errorf("it holds %s of another graph; choose an empty folder", filepath.Base(other)))
		}
	}
	files := make([]staged, len(names))
	for i, name := range names {
		defer files[i].discard() // does nothing once it is in place
		target := filepath.Join(path, name)
		err := files[i].fill(target, func(w io.Writer) error {
			rows := rowWriter{ctx: ctx, csv: csv.NewWriter(w)}
			writers[name](&rows, g)
			rows.csv.Flush()
			return cmp.Or(rows.err, rows.csv.Error())
		})
		if err != nil {
			return cannotWrite(target, err)
		}
	}
	for _, file := range files {
		if err := file.commit(); err != nil {
			return err
		}
	}
	return nil
}

// rowWriter writes rows of guarded cells, and remembers the first error.
type rowWriter struct {
	ctx context.Context
	csv *csv.Writer
	err error
}

func (w *rowWriter) write(cells ...string) {
	for i, cell := range cells {
		cells[i] = Guard(cell)
	}
	w.err = cmp.Or(w.err, w.ctx.Err(), w.csv.Write(cells))
}

// levelText returns names[code], or a blank for a negative code.
func levelText(names []string, code int32) string {
	if code < 0 {
		return ""
	}
	return names[code]
}

func numberText(value float64, bits int) string {
	if math.IsNaN(value) {
		return ""
	}
	return strconv.FormatFloat(value, 'g', -1, bits)
}

func writeNodes(w *rowWriter, g *data.Graph) {
	row := []string{"id", "label", "split"}
	if g.ExampleOf != nil {
		row = append(row, "graph")
	}
	numbers := slices.Concat(g.Numbers, g.ExtraAggregates())
	if g.Times != nil {
		numbers = append(numbers, data.NumberColumn{Name: cmp.Or(g.Reading.Time, "time"), Values: g.Times})
	}
	for _, c := range numbers {
		row = append(row, c.Name)
	}
	for _, c := range g.Categories {
		row = append(row, c.Name)
	}
	w.write(row...)
	for node := 0; node < g.Nodes() && w.err == nil; node++ {
		row = append(row[:0], g.IDs[node], levelText(g.Classes, g.Labels[node]), "")
		if g.Splits != nil {
			row[2] = g.Splits[node].String()
		}
		if g.ExampleOf != nil {
			row = append(row, g.Examples[g.ExampleOf[node]])
		}
		for _, c := range numbers {
			row = append(row, numberText(c.Values[node], 64))
		}
		for _, c := range g.Categories {
			row = append(row, levelText(c.Levels, c.Codes[node]))
		}
		w.write(row...)
	}
}

func writeEdges(w *rowWriter, g *data.Graph) {
	edges := g.Edges
	typed := len(g.EdgeTypes) > 1 || g.EdgeTypes[0].Name != ""
	row := []string{"source", "target"}
	if typed {
		row = append(row, "edge_type")
	}
	if edges.Weight != nil {
		row = append(row, "weight")
	}
	w.write(row...)
	for e := 0; e < edges.Len() && w.err == nil; e++ {
		row = append(row[:0], g.IDs[edges.Source[e]], g.IDs[edges.Target[e]])
		if edges.Type != nil {
			row = append(row, g.EdgeTypes[edges.Type[e]].Name)
		} else if typed {
			row = append(row, g.EdgeTypes[0].Name)
		}
		if edges.Weight != nil {
			row = append(row, numberText(float64(edges.Weight[e]), 32))
		}
		w.write(row...)
	}
}

func writeCounts(w *rowWriter, g *data.Graph) {
	w.write("id", "feature", "value")
	for node := 0; node < g.Nodes() && w.err == nil; node++ {
		for at := g.Counts.Start[node]; at < g.Counts.Start[node+1]; at++ {
			w.write(g.IDs[node], g.Counts.Names[g.Counts.Column[at]], numberText(float64(g.Counts.Value[at]), 32))
		}
	}
}
