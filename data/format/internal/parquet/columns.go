package parquet

import (
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	metadata "github.com/parquet-go/parquet-go/format"

	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// leaf is a stored column.
type leaf struct {
	*parquet.Column
	scalar
}

// record is a row of the file: the values of each leaf.
type record struct {
	row    int // from 0
	values [][]parquet.Value
}

func (r record) of(l leaf) []parquet.Value { return r.values[l.Index()] }

// field makes the cells of one column of the table.
type field func(cell []byte, r record) []byte

// layout gives a table its columns, and keeps the field of each.
type layout struct {
	table  *table.Table
	fields []field

	frame    frame
	declared declarations
}

func (l *layout) add(name string, cells table.Type, f field) *table.Column {
	l.fields = append(l.fields, f)
	return l.table.AddColumn(string(table.Trim([]byte(name))), cells)
}

// addScalar reads a column as its writer declared it.
func (l *layout) addScalar(stored leaf) {
	name := strings.Join(stored.Path(), ".")
	meaning := meaningOf(stored.Type())
	clock, isClock := meaning.(*metadata.TimeType)
	isEarly := l.table.Job.Reading.EarlyRules
	unit := l.declared.durations[name]
	switch {
	case l.frame.Columns != nil && stored.cellType == table.Bool:
		stored.scalar = capitalised
	case unit != 0 && stored.cellType == table.Int:
		stored.scalar = durations(unit)
	case unit != 0 && isClock && !isEarly: // as fastparquet writes them
		stored.scalar = durations(timeUnits[clock.Unit.String()])
	case isEarly && meaning == nil && stored.Type().Kind() == parquet.ByteArray:
		stored.scalar = physical(parquet.ByteArray, true)
	case isInterval(stored.Type()) && !isEarly:
		stored.scalar = scalar{table.Float64, appendInterval}
	}
	c := l.add(name, stored.cellType, func(cell []byte, r record) []byte { return stored.appendCell(cell, r.of(stored)[0]) })
	if l.declared.categories[name] {
		c.Kind = table.RoleCategory
	}
	c.Duration = stored.cellType == table.Float64 && (unit != 0 || isInterval(stored.Type()))
	instant, isInstant := meaning.(*metadata.TimestampType)
	c.Zoned = isInstant && instant.IsAdjustedToUTC || stored.Type().Kind() == parquet.Int96 && l.declared.bySpark
}

// addList gives a list one cell, as in CSV. What it means is decided as for any such cell.
func (l *layout) addList(name string, stored leaf) {
	l.add(name, table.Text, func(cell []byte, r record) []byte { return stored.appendList(cell, r.of(stored)) }).List = true
}

// leavesOf groups the stored columns by the column of the file that they are part of.
func leavesOf(file *parquet.File) (groups [][]leaf) {
	elements := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e metadata.SchemaElement) bool { return !e.Type.Valid })
	var below func(*parquet.Column) []leaf
	below = func(c *parquet.Column) (leaves []leaf) {
		if c.Leaf() {
			return []leaf{{c, logical(c.Type(), elements[c.Index()])}}
		}
		for _, child := range c.Columns() {
			leaves = append(leaves, below(child)...)
		}
		return leaves
	}
	for _, c := range file.Root().Columns() {
		if leaves := below(c); leaves != nil {
			groups = append(groups, leaves)
		}
	}
	return groups
}

// addColumns reads each column of the file whole, or leaves it out whole.
func (l *layout) addColumns(file *parquet.File) {
	l.frame, l.declared = frameOf(file), declarationsOf(file)
	if l.table.Job.Reading.EarlyRules {
		clear(l.declared.durations)
	}
	l.frame.declare(l.declared)
	for _, leaves := range leavesOf(file) {
		name := leaves[0].Path()[0]
		switch {
		case !slices.ContainsFunc(leaves, func(stored leaf) bool { return stored.MaxRepetitionLevel() > 0 }):
			for _, stored := range leaves {
				l.addScalar(stored)
			}
		case len(leaves) == 1 && leaves[0].MaxRepetitionLevel() == 1:
			l.addList(name, leaves[0])
		case isSparkVector(leaves):
			l.add(name, table.Text, sparkVector(leaves[1], leaves[2], leaves[3])).List = true
		default:
			l.leaveOut(name)
		}
	}
	l.frame.addIndex(l, file.NumRows())
}

func (l *layout) leaveOut(name string) {
	t := l.table
	c := l.add(name, table.Text, func(cell []byte, _ record) []byte { return cell })
	c.List = true
	c.Reserve("nested")
	if !slices.ContainsFunc(t.Job.Reading.Ignore, func(ignored string) bool { return naming.Key(ignored) == c.Key }) {
		c.Warn("nested-column", "left out column %q, which holds maps, or lists within lists or records; flatten it, or use --ignore %s", name, c.Flag())
	}
}

// appendList writes a list as Python does. One that is null or empty is blank.
func (s scalar) appendList(cell []byte, values []parquet.Value) []byte {
	if len(values) == 1 && values[0].IsNull() {
		return cell
	}
	cell = append(cell, '[')
	var element []byte
	for i, value := range values {
		if i > 0 {
			cell = append(cell, ", "...)
		}
		element = s.appendCell(element[:0], value)
		switch {
		case len(element) == 0:
			cell = append(cell, "None"...)
		case s.cellType == table.Text:
			cell = append(append(append(cell, '\''), element...), '\'')
		default:
			cell = s.cellType.AppendText(cell, element)
		}
	}
	return append(cell, ']')
}

func isSparkVector(leaves []leaf) bool {
	return slices.EqualFunc(leaves, []string{"type", "size", "indices", "values"}, func(l leaf, name string) bool {
		return len(l.Path()) > 1 && l.Path()[1] == name
	})
}

// sparkVector writes a vector as Spark shows it: [0, 2, 0] or, if sparse, (3,[1],[2]).
func sparkVector(size, indices, values leaf) field {
	return func(cell []byte, r record) []byte {
		length := r.of(size)[0]
		if length.IsNull() {
			return values.appendList(cell, r.of(values))
		}
		cell = size.cellType.AppendText(append(cell, '('), size.appendCell(nil, length))
		for _, list := range []leaf{indices, values} {
			cell = list.appendList(append(cell, ','), r.of(list))
			if cell[len(cell)-1] == ',' {
				cell = append(cell, "[]"...)
			}
		}
		return append(cell, ')')
	}
}
