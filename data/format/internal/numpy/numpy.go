// Package numpy reads the arrays of an .npz file as tables. It never loads
// pickled objects.
package numpy

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// graphReader reads a graph, whichever of the usual names its arrays have.
type graphReader struct {
	*archive
	nodes  int     // 0 until an array has shown how many
	id     cellAt  // of a node, as text
	fields []field // of the node table
}

// Open reads the graph in an .npz file into set.
func Open(set *table.Dataset, path string) error {
	set.Format = "NumPy"
	a, err := openArchive(set, path)
	if err != nil {
		return err
	}
	g := &graphReader{archive: a, id: appendWhole}
	for _, read := range []func() error{g.readNames, g.readLabels, g.readFeatures, g.readEdges, g.gatherNodes} {
		if err := read(); err != nil {
			return input.InFile(path, err)
		}
	}
	a.nameUnused()
	return nil
}

func appendWhole(text []byte, n int) []byte { return strconv.AppendInt(text, int64(n), 10) }

// agree checks that an array has as many nodes as those before it.
func (g *graphReader) agree(name string, nodes int) error {
	if nodes == 0 || g.nodes != 0 && nodes != g.nodes {
		return fmt.Errorf("array %q has %s, but needs one for each node (%d so far)", name, input.Count(nodes, "row"), g.nodes)
	}
	g.nodes = nodes
	return nil
}

func (g *graphReader) readNames() error {
	names, err := g.optionalNames("node_names")
	if names == nil {
		return err
	}
	var distinct naming.Index
	for i := range names.length() {
		name := names.appendText(nil, i)
		if len(name) == 0 || int(distinct.Code(name)) != i {
			g.set.Note("%s: node_names has blanks or repeats, so the nodes are numbered instead", g.path)
			return nil
		}
	}
	g.id = names.appendText
	return g.agree("node_names", names.length())
}

func (g *graphReader) readLabels() error {
	name := g.find("labels", "node_labels", "y", "label", "target")
	if name == "" {
		return nil
	}
	labels, err := g.array(name)
	if err != nil {
		return err
	}
	classes, err := g.optionalNames("class_names")
	if err != nil {
		return err
	}
	if labels.columns != 1 {
		labels, err = fromOneHot(labels)
		if err != nil {
			return fmt.Errorf("array %q: %w", name, err)
		}
	}
	label := labels.field("label", 0)
	if classes != nil {
		label = field{"label", table.Text, func(text []byte, node int) []byte {
			if class := labels.index(node, classes.length()); class >= 0 {
				return classes.appendText(text, class)
			}
			return labels.appendText(text, node)
		}}
	}
	g.fields = append(g.fields, label)
	return g.agree(name, labels.rows)
}

// fromOneHot returns the column of each row's 1, as text; blank for a row of zeros.
func fromOneHot(matrix *array) (*array, error) {
	if matrix.columns == 0 || matrix.columns > input.MaxClasses {
		return nil, fmt.Errorf("it has %d columns; as one for each class, that is outside the limit of 1 to %d", matrix.columns, input.MaxClasses)
	}
	labels := &array{kind: 'S', size: 4, rows: matrix.rows, columns: 1, content: make([]byte, 4*matrix.rows)}
	for row := range matrix.rows {
		for column := range matrix.columns {
			value := matrix.number(matrix.at(row, column))
			if value != 0 && (value != 1 || labels.content[4*row] != 0) {
				return nil, fmt.Errorf("row %d does not mark a single class; a node has one class, not several", row)
			} else if value == 1 {
				copy(labels.content[4*row:], strconv.Itoa(column))
			}
		}
	}
	return labels, nil
}

// sparsePrefix returns the start of the names of a sparse matrix's arrays, or "".
func (g *graphReader) sparsePrefix(matrix string) string {
	name := g.find(matrix+"_indptr", matrix+"_matrix.indptr")
	return name[:max(0, len(name)-len("indptr"))]
}

func (g *graphReader) readFeatures() error {
	if prefix := g.sparsePrefix("attr"); prefix != "" {
		matrix, err := g.sparse(prefix)
		if err != nil {
			return err
		}
		name := func(text []byte, column int) []byte { return appendWhole(append(text, 'x'), column) }
		if matrix.columns <= input.MaxColumns { // then the unused ones are kept too
			g.set.FeatureNames = naming.Numbered("x", 0, matrix.columns)
		}
		g.set.Features = g.newTable("features", matrix.indices.length(), matrix.fields([3]string{"id", "feature", "value"}, g.id, name))
		return g.agree(prefix+"indptr", matrix.rows)
	}
	name := g.find("node_features", "attr_matrix", "features", "x")
	if name == "" {
		return nil
	}
	matrix, err := g.array(name)
	if err != nil || matrix.length() == 0 {
		return err
	}
	if matrix.columns > input.MaxColumns {
		return fmt.Errorf("array %q: %w", name, input.ErrTooWide)
	}
	for column, heading := range naming.Numbered("x", 0, matrix.columns) {
		g.fields = append(g.fields, matrix.field(heading, column))
	}
	return g.agree(name, matrix.rows)
}

func (g *graphReader) readEdges() error {
	if prefix := g.sparsePrefix("adj"); prefix != "" {
		matrix, err := g.sparse(prefix)
		if err != nil {
			return err
		}
		if matrix.rows != matrix.columns {
			return fmt.Errorf("the adjacency matrix is %d by %d, but must be square", matrix.rows, matrix.columns)
		}
		g.set.Edges = g.newTable("edges", matrix.indices.length(), matrix.fields([3]string{"source", "target", "weight"}, g.id, g.id))
		return g.agree(prefix+"indptr", matrix.rows)
	}
	name := g.find("edges", "edge_index")
	if name == "" {
		return fmt.Errorf("it has no edges, edge_index, adj_indptr or adj_matrix.indptr among its arrays %s", g.names())
	}
	pairs, err := g.array(name)
	if err != nil || pairs.length() == 0 {
		return err
	}
	if pairs.rows == 2 && (pairs.columns != 2 || name == "edge_index") {
		pairs = pairs.transposed()
	}
	if pairs.columns != 2 {
		return fmt.Errorf("array %q is %d by %d, but must list pairs of nodes", name, pairs.rows, pairs.columns)
	}
	g.set.Edges = g.newTable("edges", pairs.rows, []field{{"source", table.Text, g.end(pairs, 0)}, {"target", table.Text, g.end(pairs, 1)}})
	return nil
}

// end gives the ids at one end of the edges.
func (g *graphReader) end(pairs *array, side int) cellAt {
	return func(text []byte, edge int) []byte {
		if node := pairs.index(pairs.at(edge, side), g.nodes); node >= 0 {
			return g.id(text, node)
		}
		return pairs.appendText(text, pairs.at(edge, side))
	}
}

func (g *graphReader) gatherNodes() error {
	if g.nodes == 0 {
		return fmt.Errorf("it has neither node_labels nor node_features among its arrays %s", g.names())
	}
	masks, err := g.masks(g.nodes, func(offered int) (int, error) { return g.set.ChooseSplit(g.path, offered) })
	if err != nil {
		return err
	}
	g.set.Nodes, err = g.newTable("nodes", g.nodes, slices.Concat([]field{{"id", table.Text, g.id}}, masks, g.fields)).Gather()
	g.fields = nil // frees their arrays, as the edges still refer to g
	return err
}
