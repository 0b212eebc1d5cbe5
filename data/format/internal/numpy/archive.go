package numpy

import (
	"archive/zip"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// archive is a NumPy .npz file: a zip of named arrays.
type archive struct {
	set     *table.Dataset
	path    string
	members map[string]*zip.File
	used    map[string]bool
}

func openArchive(set *table.Dataset, path string) (*archive, error) {
	file, err := set.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, input.InFile(path, err)
	}
	zipped, err := zip.NewReader(file, info.Size())
	if err != nil {
		return nil, input.InFile(path, input.Damaged(err))
	}
	a := &archive{set, path, map[string]*zip.File{}, map[string]bool{}}
	var expanded uint64
	for _, member := range zipped.File {
		a.members[strings.TrimSuffix(member.Name, ".npy")] = member
		expanded += min(member.UncompressedSize64, 1<<50)
		if input.ExpandsTooFar(expanded, uint64(info.Size())) {
			return nil, input.InFile(path, input.ErrExpansion)
		}
	}
	return a, nil
}

func (a *archive) names() string { return input.List(slices.Sorted(maps.Keys(a.members))) }

// nameUnused tells of the arrays that were never read.
func (a *archive) nameUnused() {
	unused := slices.DeleteFunc(slices.Sorted(maps.Keys(a.members)), func(name string) bool { return a.used[name] })
	a.set.Unused(a.path, unused, ". A split is read from train_mask, val_mask and test_mask; for weights, types or more features, save the graph as tables")
}

// find returns the first of the names that the archive has, or "".
func (a *archive) find(names ...string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return a.members[name] != nil }); i >= 0 {
		return names[i]
	}
	return ""
}

func (a *archive) array(name string) (*array, error) {
	member := a.members[name]
	if member == nil {
		return nil, fmt.Errorf("it lacks the array %q; it has %s", name, a.names())
	}
	a.used[name] = true
	if err := a.set.Memory.Spend(int(member.UncompressedSize64)); err != nil {
		return nil, err
	}
	content, err := member.Open()
	if err != nil {
		return nil, input.Damaged(err)
	}
	defer content.Close()
	result, err := readArray(&input.Meter{Context: a.set.Context, Reader: content}, int64(member.UncompressedSize64))
	if err != nil {
		return nil, fmt.Errorf("array %q: %w", name, err)
	}
	return result, nil
}

// optionalNames returns an array of names, or nil if it is absent or pickled.
func (a *archive) optionalNames(name string) (*array, error) {
	if a.members[name] == nil {
		return nil, nil
	}
	names, err := a.array(name)
	if errors.Is(err, errPickled) {
		a.set.Note("%s: %s is pickled, so numbers stand in for those names", a.path, name)
		return nil, nil
	}
	return names, err
}

// sparseRows is a matrix in compressed sparse rows.
type sparseRows struct {
	rows, columns           int
	starts, indices, values *array
}

// sparse reads the arrays prefix + indptr, indices, data and shape.
func (a *archive) sparse(prefix string) (m sparseRows, err error) {
	var parts [4]*array
	for i, name := range []string{"indptr", "indices", "data", "shape"} {
		parts[i], err = a.array(prefix + name)
		if err != nil {
			return m, err
		}
	}
	m = sparseRows{rows: parts[0].length() - 1, starts: parts[0], indices: parts[1], values: parts[2]}
	shape := parts[3]
	entries := m.indices.length()
	broken := fmt.Errorf("the arrays %s* do not form a matrix in compressed sparse rows", prefix)
	if m.rows < 0 || shape.length() != 2 || shape.index(0, input.MaxRows) != m.rows || m.values.length() != entries {
		return m, broken
	}
	m.columns = shape.index(1, input.MaxRows)
	if m.columns < 0 || m.starts.number(0) != 0 || m.starts.index(m.rows, entries+1) != entries {
		return m, broken
	}
	for row := range m.rows {
		if m.starts.index(row+1, entries+1) < m.starts.index(row, entries+1) {
			return m, broken
		}
	}
	for i := range entries {
		if m.indices.index(i, m.columns) < 0 {
			return m, fmt.Errorf("%sindices[%d] is %v, outside the matrix's %d columns", prefix, i, m.indices.number(i), m.columns)
		}
	}
	return m, nil
}

// fields presents the entries as a table, naming their rows and columns.
func (m sparseRows) fields(names [3]string, rowName, columnName cellAt) []field {
	row := 0 // entries are asked for in order
	return []field{
		{names[0], table.Text, func(text []byte, i int) []byte {
			for int(m.starts.number(row+1)) <= i {
				row++
			}
			return rowName(text, row)
		}},
		{names[1], table.Text, func(text []byte, i int) []byte { return columnName(text, int(m.indices.number(i))) }},
		{names[2], m.values.cellType, m.values.appendCell},
	}
}

// masks returns the split masks, of which there may be several sets.
func (a *archive) masks(nodes int, choose func(offered int) (int, error)) (fields []field, err error) {
	chosen := -1
	for _, side := range []string{"train_mask", "val_mask", "test_mask"} {
		name := a.find(side, side+"s")
		if name == "" {
			continue
		}
		masks, err := a.array(name)
		if err != nil {
			return nil, err
		}
		if masks.columns == nodes && (name != side || masks.rows != nodes) {
			masks = masks.transposed()
		}
		if masks.rows == nodes && chosen < 0 {
			chosen, err = choose(masks.columns)
			if err != nil {
				return nil, err
			}
		}
		if masks.rows != nodes || chosen >= masks.columns {
			return nil, fmt.Errorf("array %q is %d by %d, which does not fit %s and the other masks", name, masks.rows, masks.columns, input.Count(nodes, "node"))
		}
		fields = append(fields, masks.field(side, chosen))
	}
	return fields, nil
}

// cellAt appends the cell of a row.
type cellAt func(cell []byte, row int) []byte

// field is a column whose cells come from arrays.
type field struct {
	name     string
	cellType table.Type
	write    cellAt
}

func (a *array) field(name string, column int) field {
	return field{name, a.cellType, func(cell []byte, row int) []byte { return a.appendCell(cell, a.at(row, column)) }}
}

// newTable presents fields as a table.
func (a *archive) newTable(holds string, rows int, fields []field) *table.Table {
	t := a.set.NewTable(a.path, holds)
	t.Unit = strings.TrimSuffix(holds, "s")
	for _, f := range fields {
		t.AddColumn(f.name, f.cellType)
	}
	t.Scan = func(visit table.Visitor) error {
		cells := make(table.Row, len(fields))
		for row := range rows {
			for i, f := range fields {
				cells[i] = f.write(cells[i][:0], row)
			}
			if err := visit(row+1, cells); err != nil {
				return err
			}
		}
		return nil
	}
	return t
}

// GatherMasks reads a file of split masks, whose entries follow the node ids
// 0, 1, 2, ... and not the order of the rows.
func GatherMasks(set *table.Dataset, path string, ids *table.Column) (table.Columns, error) {
	a, err := openArchive(set, path)
	if err != nil {
		return nil, err
	}
	fields, err := a.masks(ids.Len(), func(int) (int, error) { return 0, nil })
	if err != nil {
		return nil, input.InFile(path, err)
	}
	a.nameUnused()
	order := make([]int, ids.Len())
	for row, id := range ids.Texts() {
		order[row] = naming.Whole(id)
		if order[row] < 0 || order[row] >= ids.Len() {
			return nil, ids.Errorf(row, "the id %s has no place in the masks of %s", input.Quote(id), path)
		}
	}
	masks, err := a.newTable("split", ids.Len(), fields).Gather()
	if err == nil {
		masks.Reorder(order)
	}
	return masks, err
}
