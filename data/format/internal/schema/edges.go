package schema

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/lint"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// edgeReader reads the rows of an edge table into a graph.
type edgeReader struct {
	references
	graph                   *data.Graph
	source, target          *table.Column
	kind, weight, direction *table.Column // nil if absent
	columns                 table.Columns // those that may be summarised
	times                   table.Columns // those that may say when an edge arose

	types    naming.Index
	fromZero bool // the table counts the nodes from 1, and their ids from 0
	directed int  // rows that the file marks so

	// A first row of unknown words is a header, unless later rows show its ids.
	first     table.Row
	firstLine int

	counter edgeCounter
}

const unknownEnds = "no columns are named source and target; choose them among %s with --source and --target"

// edgeValues are what the table says of each edge, beside what the graph holds.
type edgeValues struct {
	columns []aggregate.Column // by row
	rows    []int32            // the row of each edge that is left; nil if there are no columns
	times   []float64          // nil if the edges are undated
}

func readEdges(t *table.Table, ids *nodeIDs, g *data.Graph) (values edgeValues, err error) {
	g.EdgeTypes = []data.EdgeType{{Directed: g.Reading.Directed}}
	if t == nil || len(t.Columns) == 0 {
		return values, nil
	}
	r := edgeReader{references: newReferences(ids, t), graph: g}
	r.types.Speller = naming.NewSpeller(g.Reading.Spellings.EdgeTypes)
	if err := r.findColumns(); err != nil {
		return values, err
	}
	if err := cmp.Or(r.checkIDSpaces(), r.alignMatrix()); err != nil {
		return values, err
	}
	if err := t.Each(r.read); err != nil {
		return values, err
	}
	if err := r.checkEdgeListShape(); err != nil {
		return values, err
	}
	if err := r.settleFirstRow(); err != nil {
		return values, t.At(r.firstLine, err)
	}
	if err := r.checkEnds(); err != nil {
		return values, err
	}
	values.times, err = r.readTimes()
	if err != nil {
		return values, err
	}
	values.columns, err = r.readColumns(values.times)
	if err != nil {
		return values, err
	}
	if values.columns != nil {
		values.rows = countUp(g.Edges.Len())
	}
	for i, name := range r.types.Names {
		g.EdgeTypes = append(g.EdgeTypes[:i], data.EdgeType{Name: name, Directed: g.Reading.Directed})
	}

	// Tell of what the table holds but the graph does not.
	if r.directed > 0 && !g.Reading.Directed {
		t.Job.Note("%s marks %s as directed; direction is used only with --directed", t.Path, input.Count(r.directed, "edge"))
	}
	if len(r.types.Names) > 1 {
		r.kind.Note = input.Count(len(r.types.Names), "type")
		lint.Spellings(r.kind, r.types.Names)
	}
	for _, c := range t.Columns.Free() {
		c.Ignore("--edge-type or --edge-weight would use it")
		if t.Headless && c.Position == 2 && max(r.source.Position, r.target.Position) < 2 {
			otherwise := "it is an adjacency list, " + input.OneEdgeToARow
			if !r.counter.stopped {
				otherwise = "its first column numbers the edges, name their ends, as with --source 2 --target 3. If " + otherwise
			}
			t.Job.Warn("unused-edge-columns", "%s has no header, so only two of its %d columns were used; --edge-weight 3 or --edge-type 3 uses the third. If %s", t.Path, len(t.Columns), otherwise)
		}
	}
	err = readWeights(r.weight, &g.Edges, &values)
	return values, err
}

func (r *edgeReader) findColumns() error {
	t := r.table
	cs := t.Columns
	reading := r.graph.Reading
	err := applyFlags(cs,
		choice{table.RoleSource, "--source", reading.Source, true}, choice{table.RoleTarget, "--target", reading.Target, true},
		choice{table.RoleEdgeType, "--edge-type", reading.EdgeType, false}, choice{table.RoleEdgeWeight, "--edge-weight", reading.EdgeWeight, false},
		choice{table.RoleTime, "--edge-time", reading.EdgeTime, false})
	if err != nil {
		return r.orMatrix(err)
	}
	r.source, r.target = findEnds(t)
	if r.source == nil || r.target == nil {
		return r.whyNoEnds()
	}
	r.source.Role, r.target.Role = table.RoleSource, table.RoleTarget
	from, to := []byte(r.source.Heading), []byte(r.target.Heading)
	if t.Separator != 0 && naming.Whole(from) < 0 && r.ids.Find(from) >= 0 && r.ids.Find(to) >= 0 {
		t.Warn("edge-as-header", "took %q and %q for a header, though both are nodes; if they are an edge, put source,target above them", from, to)
	}
	r.direction = cs.Usual(table.RoleDirection, "type")
	if c := cs.Usual(table.RoleNodeType); c != nil && cs.WithRole(table.RoleEdgeType) == nil {
		c.Role = table.RoleEdgeType // Neptune's ~label
	}
	r.kind = cs.Claim(table.RoleEdgeType, table.EdgeTypeKeys...)
	r.weight = cs.Claim(table.RoleEdgeWeight, table.WeightKeys...)
	r.times = edgeTimeCandidates(t)
	r.columns = edgeColumnCandidates(t)
	return nil
}

// findEnds finds the source and the target by name or, where there is no
// header or no other column, by position. One that is not found is nil.
func findEnds(t *table.Table) (source, target *table.Column) {
	cs := t.Columns
	for i := range table.SourceKeys {
		source = cmp.Or(cs.WithRole(table.RoleSource), cs.Usual(table.RoleSource, table.SourceKeys[i]))
		target = cmp.Or(cs.WithRole(table.RoleTarget), cs.Usual(table.RoleTarget, table.TargetKeys[i]))
		if source != nil && target != nil {
			return source, target
		}
	}
	source, target = cs.Claim(table.RoleSource, table.SourceKeys...), cs.Claim(table.RoleTarget, table.TargetKeys...)
	others := table.NewVocabulary(table.EdgeTypeKeys, table.WeightKeys)
	switch rest := cs.Free().All(func(c *table.Column) bool { return hasName(c) && !others[c.Key] }); {
	case source == nil && target == nil && (len(rest) == 2 || len(rest) > 2 && t.Headless):
		return rest[0], rest[1]
	case (source != nil || target != nil) && len(rest) == 1:
		return cmp.Or(source, rest[0]), cmp.Or(target, rest[0])
	}
	return source, target
}

func (r *edgeReader) read(line int, row table.Row) error {
	if r.table.Rows > 1 || !r.areHeadings(row.Text(r.source), row.Text(r.target)) || slices.ContainsFunc(row, number.IsPlain) {
		return r.readEdge(line, row)
	}
	r.firstLine = line
	for _, cell := range row {
		r.first = append(r.first, bytes.Clone(cell))
	}
	if r.ids.set.AddsNodes {
		return nil
	}
	return r.checkHeadings()
}

func (r *edgeReader) readEdge(line int, row table.Row) error {
	from, to := r.end(row, r.source), r.end(row, r.target)
	r.watchCounter(row)
	source, target := r.node(line, from), r.node(line, to)
	if source < 0 || target < 0 {
		r.table.Dropped++
		return nil
	}
	if of := r.graph.ExampleOf; of != nil && int(max(source, target)) < len(of) && of[source] != of[target] {
		c := r.ids.set.Nodes.WithRole(table.RoleGraph)
		return fmt.Errorf("the edge from %s to %s joins two separate graphs; if column %q does not name separate graphs, use --ignore %s",
			input.Quote(from), input.Quote(to), c.Name, c.Flag())
	}
	kind, bothWays := r.classify(row)
	if len(r.types.Names) > input.MaxEdgeTypes {
		return fmt.Errorf("column %q has more edge types than the limit of %d; use --ignore %s", r.kind.Name, input.MaxEdgeTypes, r.kind.Flag())
	}
	r.add(line, row, source, target, kind)
	if bothWays && r.graph.Reading.Directed && source != target {
		r.add(line, row, target, source, kind)
	}
	return r.table.Job.Memory.Spend(input.EdgeCost)
}

// settleFirstRow reads the row that was held back, or passes over it as a header.
func (r *edgeReader) settleFirstRow() error {
	if r.first == nil {
		return nil
	}
	from, to := r.first.Text(r.source), r.first.Text(r.target)
	if r.ids.Find(from) >= 0 || r.ids.Find(to) >= 0 {
		return r.readEdge(r.firstLine, r.first)
	}
	r.table.Rows--
	r.source.Heading, r.target.Heading = string(from), string(to)
	r.table.Note("took the first row, %s, for a header", input.List(r.first))
	return r.checkHeadings()
}

// checkHeadings refuses a header of unknown names if the ends are in doubt.
func (r *edgeReader) checkHeadings() error {
	if r.first.Filled() > 2 || len(r.first[0]) == 0 {
		return r.orMatrix(fmt.Errorf(unknownEnds, input.List(r.first)))
	}
	return nil
}

// classify returns the type of an edge, and whether the file marks it as
// undirected. In Gephi's tables, the column Type holds the direction.
func (r *edgeReader) classify(row table.Row) (kind int32, bothWays bool) {
	oneWay := false
	if r.direction != nil {
		cell := row.Text(r.direction)
		bothWays = bytes.EqualFold(cell, []byte("undirected")) || bytes.EqualFold(cell, []byte("mutual"))
		oneWay = bytes.EqualFold(cell, []byte("directed"))
	}
	if oneWay {
		r.directed++
	}
	if oneWay || bothWays {
		r.direction.Role = table.RoleDirection
	}
	bothWays = bothWays || r.table.Matrix != nil && r.table.Matrix.Symmetric
	if r.kind == nil {
		return 0, bothWays
	}
	name := row.Text(r.kind)
	if (oneWay || bothWays) && r.kind == r.direction || naming.Missing(name) {
		name = nil
	}
	return r.types.Value(name), bothWays
}

func (r *edgeReader) add(line int, row table.Row, source, target, kind int32) {
	edges := &r.graph.Edges
	edges.Source, edges.Target = push(edges.Source, source), push(edges.Target, target)
	if r.kind != nil {
		edges.Type = push(edges.Type, kind)
	}
	r.keepCells(line, row)
}

// readWeights reads the weights, if there are any, and drops the edges of weight 0.
func readWeights(c *table.Column, edges *data.Edges, values *edgeValues) error {
	if c == nil || c.Len() == 0 {
		return nil
	}
	weights, err := number.Singles(c, "correct it, or use --ignore "+c.Flag())
	if err != nil {
		return err
	}
	if row := slices.IndexFunc(weights, func(weight float32) bool { return weight < 0 }); row >= 0 {
		return c.Errorf(row, "column %q has the weight %v, but weights must be positive; give repelling edges a type of their own with --edge-type, or use --ignore %s", c.Name, weights[row], c.Flag())
	}
	blanks := fillBlanks(weights, 1)
	edges.Source, edges.Target = whereWeighted(edges.Source, weights), whereWeighted(edges.Target, weights)
	edges.Type = whereWeighted(edges.Type, weights)
	values.rows = whereWeighted(values.rows, weights)
	values.times = whereWeighted(values.times, weights)
	edges.Weight = whereWeighted(weights, weights)
	if zeros := len(weights) - edges.Len(); zeros > 0 {
		c.Table.Dropped += zeros
		c.Warn("zero-weights", "dropped %s of weight 0; --ignore %s keeps them", input.Count(zeros, "edge"), c.Flag())
	}
	if blanks > 0 && blanks < len(weights) {
		c.Warn("blank-weights", "gave the weight 1 to %s without one", input.Count(blanks, "edge"))
	}
	return nil
}

// whereWeighted keeps, in place, the values whose weight is not 0.
func whereWeighted[T any](values []T, weights []float32) []T {
	kept := values[:0]
	for e, value := range values {
		if weights[e] != 0 {
			kept = append(kept, value)
		}
	}
	return kept
}
