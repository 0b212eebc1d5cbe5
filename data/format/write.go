package format

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/layout"
)

// WouldRead reports whether a file that is yet to be written would be taken for one of the
// tables of the graph in its folder, or make it unclear which they are.
func WouldRead(path string) bool { return layout.WouldRead(path) }

// WriteGraph writes a graph into a folder, which it makes if need be, as
// nodes.csv, edges.csv and, if there are sparse features, features.csv. No file
// is replaced until all are complete. [Read] takes the tables as it would any
// others: it infers the kinds of the columns, and needs Reading.Directed to
// keep direction. Times are written as a column, named "time" unless Reading.Time
// names it, and [data.Graph.ExtraAggregates] as ordinary numbers.
func WriteGraph(ctx context.Context, path string, g *data.Graph) error {
	if err := g.Validate(); err != nil {
		return err
	}
	outputs := map[string]func(*data.Graph) Output{"nodes.csv": nodeTable, "edges.csv": edgeTable, "features.csv": countTable}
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
			_, err := WriteTable(cancellable{ctx, w}, name, outputs[name](g))
			return err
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

// cancellable is a writer that fails once its context is done.
type cancellable struct {
	ctx    context.Context
	writer io.Writer
}

func (w cancellable) Write(content []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.writer.Write(content)
}

// codedColumn has levels[code] for each of the codes, and a blank for a negative one.
func codedColumn(name string, levels []string, codes []int32) OutputColumn {
	return OutputColumn{Name: name, Text: func(row int) string {
		if codes[row] < 0 {
			return ""
		}
		return levels[codes[row]]
	}}
}

// singleColumn writes 0.1 as 0.1, and not with the digits that it has as a float64.
func singleColumn(name string, values []float32) OutputColumn {
	return OutputColumn{Name: name, Text: func(row int) string { return strconv.FormatFloat(float64(values[row]), 'g', -1, 32) }}
}

func nodeTable(g *data.Graph) Output {
	split := func(node int) string {
		if g.Splits == nil {
			return ""
		}
		return g.Splits[node].String()
	}
	columns := []OutputColumn{
		{Name: "id", Text: func(node int) string { return g.IDs[node] }},
		codedColumn("label", g.Classes, g.Labels),
		{Name: "split", Text: split},
	}
	if g.ExampleOf != nil {
		columns = append(columns, codedColumn("graph", g.Examples, g.ExampleOf))
	}
	numbers := slices.Concat(g.Numbers, g.ExtraAggregates())
	if g.Times != nil {
		numbers = append(numbers, data.NumberColumn{Name: cmp.Or(g.Reading.Time, "time"), Values: g.Times})
	}
	for _, c := range numbers {
		columns = append(columns, OutputColumn{Name: c.Name, Number: func(node int) float64 { return c.Values[node] }})
	}
	for _, c := range g.Categories {
		columns = append(columns, codedColumn(c.Name, c.Levels, c.Codes))
	}
	return Output{Rows: g.Nodes(), Columns: columns}
}

func edgeTable(g *data.Graph) Output {
	edges := g.Edges
	columns := []OutputColumn{codedColumn("source", g.IDs, edges.Source), codedColumn("target", g.IDs, edges.Target)}
	if len(g.EdgeTypes) > 1 || g.EdgeTypes[0].Name != "" {
		columns = append(columns, OutputColumn{Name: "edge_type", Text: func(edge int) string {
			if edges.Type == nil {
				return g.EdgeTypes[0].Name
			}
			return g.EdgeTypes[edges.Type[edge]].Name
		}})
	}
	if edges.Weight != nil {
		columns = append(columns, singleColumn("weight", edges.Weight))
	}
	return Output{Rows: edges.Len(), Columns: columns}
}

func countTable(g *data.Graph) Output {
	counts := g.Counts
	nodes := make([]int32, 0, len(counts.Value)) // by entry
	for node := range int32(g.Nodes()) {
		for range counts.Start[node+1] - counts.Start[node] {
			nodes = append(nodes, node)
		}
	}
	return Output{Rows: len(nodes), Columns: []OutputColumn{
		codedColumn("id", g.IDs, nodes), codedColumn("feature", counts.Names, counts.Column), singleColumn("value", counts.Value),
	}}
}
