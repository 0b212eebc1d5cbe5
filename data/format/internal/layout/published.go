package layout

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/numpy"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// bareFiles opens the files of a published layout, which have no headers. After
// an error it opens nothing more, so that a layout checks err once.
type bareFiles struct {
	set    *table.Dataset
	folder folder
	err    error
}

// headings returns the names of the columns of a file of the given width.
type headings func(width int) []string

func exactly(names ...string) headings { return func(int) []string { return names } }

func matrixHeadings(width int) []string { return naming.Numbered("x", 0, width) }

// open opens the file whose name has the given ending.
func (b *bareFiles) open(ending, holds string, name headings) (t *table.Table) {
	var path string
	if b.err == nil {
		path, b.err = b.folder.required(ending)
	}
	if b.err == nil {
		t, b.err = OpenTable(b.set, path, holds, nil)
	}
	if b.err != nil || len(t.Columns) == 0 {
		return t
	}
	names := name(len(t.Columns))
	if len(names) != len(t.Columns) {
		b.err = t.Errorf(0, "it has %s, but should have %s", input.Count(len(t.Columns), "column"), input.List(names))
		return t
	}
	for i, c := range t.Columns {
		c.Header = table.ParseHeader(names[i])
	}
	t.Headless = false
	return t
}

// gather reads such a file whole.
func (b *bareFiles) gather(ending, holds string, name headings) (cs table.Columns) {
	t := b.open(ending, holds, name)
	if b.err == nil {
		cs, b.err = t.Gather()
	}
	return cs
}

// optional is gather for a file that may be absent.
func (b *bareFiles) optional(ending, holds string, name headings) table.Columns {
	if !b.folder.has(ending) {
		return nil
	}
	return b.gather(ending, holds, name)
}

// sideBySide joins tables whose rows are the same nodes in the same order, and
// gives them ids that count from first.
func (b *bareFiles) sideBySide(first int, tables ...table.Columns) table.Columns {
	cs := slices.Concat(tables...)
	if b.err != nil || len(cs) == 0 {
		return nil
	}
	ids := cs[0].Table.Derive("id")
	for row := range cs[0].Len() {
		ids.Add(strconv.AppendInt(make([]byte, 0, 16), int64(first+row), 10))
	}
	if c := cs.First(func(c *table.Column) bool { return c.Len() != ids.Len() }); c != nil {
		b.err = c.Table.Errorf(0, "it has %s, but %s has %s; each needs one for every node", input.Count(c.Len(), "row"), ids.Table.Path, humanize.Comma(int64(ids.Len())))
	}
	return slices.Insert(cs, 0, ids)
}

// openLINQS reads *.content (id, words, class) and *.cites (cited, citing).
func openLINQS(set *table.Dataset, f folder) error {
	set.Format = "LINQS"
	files := bareFiles{set: set, folder: f}
	set.Nodes = files.gather(".content", "nodes", func(width int) []string {
		return slices.Concat([]string{"id"}, matrixHeadings(max(0, width-2)), []string{"label"})
	})
	set.Edges = files.open(".cites", "edges", exactly("target", "source"))
	return files.err
}

// openTU reads the files of a TU data set, in which line i describes node i.
func openTU(set *table.Dataset, f folder) error {
	set.Format = "TU"
	files := bareFiles{set: set, folder: f}
	graphs := files.gather("_graph_indicator.txt", "nodes", exactly("graph"))
	labels := files.optional("_node_labels.txt", "labels", func(width int) []string {
		return slices.Concat([]string{"label"}, naming.Numbered("label", 2, width-1))
	})
	features := files.optional("_node_attributes.txt", "features", matrixHeadings)
	for i, c := range labels {
		if i > 0 || set.Reading.Label != "" {
			c.Reserve("another label; --label makes it the class")
		}
	}
	set.Nodes = files.sideBySide(1, graphs, labels, features)
	set.Edges = files.open("_A.txt", "edges", exactly("source", "target"))
	return files.err
}

// openOGB reads a node-property data set of the Open Graph Benchmark, from its
// own folder or from raw/ inside it.
func openOGB(set *table.Dataset, f folder) error {
	set.Format = "OGB"
	files := bareFiles{set: set, folder: f}
	root := filepath.Join(f.path, "..")
	if raw := f.matching(`^raw`); len(raw) > 0 {
		root = f.path
		files.folder, files.err = listFolder(raw[0])
	}
	if sizes := files.optional("num-node-list.csv", "nodes", exactly("nodes")); len(sizes) > 0 {
		sizes[0].Ignore("the size of the graph")
		if sizes[0].Len() > 1 {
			return sizes[0].Errorf(1, "this data set has many graphs, but only OGB's node-property data sets (ogbn) can be read")
		}
	}
	labels := files.optional("node-label.csv", "labels", func(width int) []string {
		if width == 1 {
			return []string{"label"}
		}
		return naming.Numbered("label", 0, width)
	})
	for _, c := range labels {
		if len(labels) > 1 {
			c.Reserve("one of several tasks; --label makes it the class")
		}
	}
	set.Nodes = files.sideBySide(0, labels, files.optional("node-feat.csv", "features", matrixHeadings))
	if set.Nodes == nil {
		return cmp.Or(files.err, input.Errorf(files.folder.path, "it has neither node-label.csv nor node-feat.csv"))
	}
	set.Edges = files.open("edge.csv", "edges", exactly("source", "target"))
	splits, _ := listFolder(filepath.Join(root, "split")) // a split is optional
	if files.err != nil || len(splits.names) == 0 {
		return files.err
	}
	chosen, err := set.ChooseSplit(splits.path, len(splits.names))
	if err != nil {
		return err
	}
	files.folder, files.err = listFolder(filepath.Join(splits.path, splits.names[chosen]))
	for side, name := range []string{"train.csv", "valid.csv", "test.csv"} {
		t := files.open(name, "split", exactly("id"))
		if files.err == nil {
			files.err = addMask(set, t, table.MaskKeys[side])
		}
	}
	return files.err
}

// addMask turns a list of nodes, by their rows from 0, into a column of the nodes.
func addMask(set *table.Dataset, list *table.Table, name string) error {
	lineOf := make([]int, set.Nodes[0].Len())
	err := list.Each(func(line int, row table.Row) error {
		id := row.Text(list.Columns[0])
		node := naming.Whole(id)
		if node < 0 || node >= len(lineOf) {
			return fmt.Errorf("%s is not a node: they are numbered from 0 to %d", input.Quote(id), len(lineOf)-1)
		}
		lineOf[node] = line
		list.Columns[0].Role = table.RoleID
		return nil
	})
	mask := list.Derive(name)
	for _, line := range lineOf {
		mask.Keep(line, table.Row{{'0' + byte(min(line, 1))}})
	}
	set.Nodes = append(set.Nodes, mask)
	return err
}

// openGeomGCN reads a table of id, a list of features and the label. The list
// is a vector, or the indices of its ones if the heading gives their amount.
func openGeomGCN(set *table.Dataset, f folder) error {
	set.Format = "Geom-GCN"
	nodes, nodesErr := f.required("out1_node_feature_label.txt")
	edges, edgesErr := f.required("out1_graph_edges.txt")
	if err := cmp.Or(nodesErr, edgesErr); err != nil {
		return err
	}
	cs, err := gatherNodes(set, nodes, false)
	if err != nil || len(cs) != 3 {
		return cmp.Or(err, input.Errorf(nodes, "it should have the columns node_id, feature and label"))
	}
	ids, lists, labels := cs[0], cs[1], cs[2]
	set.Nodes = table.Columns{ids, labels}
	if strings.Contains(lists.Heading, "amount") {
		addIndexLists(set, ids, lists)
	} else if err := addVectors(set, lists); err != nil {
		return err
	}
	ids.Table.Columns = slices.Clone(set.Nodes)
	set.Edges, err = openEdges(set, edges)
	splits := f.matching(`split.*\.npz`)
	if err != nil || len(splits) == 0 {
		return err
	}
	chosen, err := set.ChooseSplit(f.path, len(splits))
	if err != nil {
		return err
	}
	masks, err := numpy.GatherMasks(set, splits[chosen], ids)
	set.Nodes = append(set.Nodes, masks...)
	return err
}

// addVectors gives the nodes a column for each entry of vectors such as "0,1,0".
func addVectors(set *table.Dataset, vectors *table.Column) error {
	var entries table.Columns
	for row, cell := range vectors.Texts() {
		width := bytes.Count(cell, []byte{','}) + 1
		if width > input.MaxColumns {
			return vectors.Errorf(row, "%w", input.ErrTooWide)
		}
		for row == 0 && len(entries) < width {
			entries = append(entries, vectors.Table.Derive(fmt.Sprint("x", len(entries))))
		}
		if width != len(entries) {
			return vectors.Errorf(row, "the node has %s, but the first has %s", input.Count(width, "feature"), humanize.Comma(int64(len(entries))))
		}
		if err := set.Memory.Spend(len(cell)); err != nil {
			return vectors.Errorf(row, "%w", err)
		}
		for _, c := range entries {
			entry, rest, _ := bytes.Cut(cell, []byte{','})
			c.Add(table.Trim(entry))
			cell = rest
		}
	}
	vectors.Release()
	set.Nodes = append(set.Nodes, entries...)
	return nil
}

// addIndexLists presents lists such as "3,17,4" as a long table of features.
func addIndexLists(set *table.Dataset, ids, lists *table.Column) {
	set.Features = set.NewTable(ids.Table.Path, "features", "id", "feature")
	set.Features.Columns[0].Type = ids.Type
	idOf := ids.Slice()
	set.Features.Scan = func(visit table.Visitor) error {
		for row, cell := range lists.Texts() {
			indices := bytes.FieldsFunc(cell, func(r rune) bool { return r == ',' || r == ' ' })
			slices.SortFunc(indices, bytes.Compare)
			for _, index := range slices.CompactFunc(indices, bytes.Equal) {
				if err := visit(lists.Line(row), table.Row{idOf[row], index}); err != nil {
					return err
				}
			}
		}
		return nil
	}
}
