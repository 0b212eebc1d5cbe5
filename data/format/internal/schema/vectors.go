package schema

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// expandVectors gives the nodes a column for each element of the vectors that a
// column holds: v0, v1 and so on for v.
func expandVectors(set *table.Dataset) error {
	candidates := idCandidates(set.Nodes).All(func(c *table.Column) bool {
		mayBeClass := set.Reading.Label == "" && slices.Contains(table.LabelKeys, c.Key)
		return c.Type == table.Text && c.Convention == "" && c.Kind == "" && hasName(c) && !mayBeClass
	})
	for _, c := range candidates {
		width, odd := vectorWidth(c)
		switch {
		case odd >= 0 && set.Predicting && slices.Contains(set.Reading.Numeric, elementNames(set.Nodes, c, 1)[0]):
			return c.Errorf(odd, "the model reads column %q as vectors, but its lists are not all of one length; mend this one", c.Name)
		case odd >= 0:
			c.Table.Job.WarnAbout(c.Name, "uneven-vectors", "%v", c.Errorf(odd, "left out column %q, since its lists are not all whole vectors of one length, up to %d; mend this one, or use --text %s or --categorical %[3]s",
				c.Name, input.MaxColumns, c.Flag()))
			c.Ignore("lists that are not vectors")
		case width > 0:
			if err := addElements(set, c, width); err != nil {
				return c.Table.At(0, err)
			}
		}
	}
	return nil
}

// vectorWidth returns the length of a column's vectors, or 0 if it holds something else.
// If most cells are lists of numbers but some row is no such vector, odd is the first; else -1.
func vectorWidth(c *table.Column) (width, odd int) {
	var values []float64
	lists, others := 0, 0
	odd = -1
	marked := c.List // by brackets
	for row, cell := range c.Texts() {
		if naming.Missing(cell) || string(cell) == "[]" {
			continue
		}
		var isList bool
		values, isList = parseVector(values[:0], cell)
		if isList && lists == 0 {
			width = len(values)
			marked = marked || cell[0] == '['
		}
		if odd < 0 && (!isList || len(values) != width || width == 0) {
			odd = row
		}
		if isList {
			lists++
		} else {
			others++
		}
		if others > lists+10 {
			return 0, -1
		}
	}
	if lists <= others || !marked && (odd >= 0 || number.NewSurvey(c).IsNumeric()) { // as 1,5 and 1,234,567 are
		return 0, -1
	}
	return width, odd
}

// elementNames returns v0, v1 and so on for the column v; or v.0, v.1 if one of those is taken.
func elementNames(cs table.Columns, vectors *table.Column, width int) []string {
	taken := map[string]bool{}
	for _, c := range cs {
		taken[c.Name] = true
	}
	names := naming.Numbered(vectors.Name, 0, width)
	if slices.ContainsFunc(names, func(name string) bool { return taken[name] }) {
		return naming.Numbered(vectors.Name+".", 0, width)
	}
	return names
}

// warnIfLonger tells of vectors that have more elements than a model reads.
func warnIfLonger(vectors *table.Column, names []string) {
	r := vectors.Table.Job.Reading
	known := table.NewVocabulary(r.Numeric, r.Categorical, r.Ignore)
	if known[naming.Key(names[0])] && !known[naming.Key(names[len(names)-1])] {
		vectors.Warn("long-vectors", "the vectors of column %q have %d numbers, which is more than the model reads; check that they are made as in training", vectors.Name, len(names))
	}
}

func addElements(set *table.Dataset, vectors *table.Column, width int) error {
	if len(set.Nodes)+width > input.MaxColumns {
		return input.ErrTooWide
	}
	if err := set.Memory.Spend(2 * width * vectors.Len()); err != nil {
		return err
	}
	names := elementNames(set.Nodes, vectors, width)
	if set.Predicting {
		warnIfLonger(vectors, names)
	}
	var elements table.Columns
	for _, name := range names {
		elements = append(elements, vectors.Element(name))
	}
	var values []float64
	var packed []byte
	for _, cell := range vectors.Texts() {
		values, _ = parseVector(values[:0], cell)
		for i, value := range naming.Pad(values, width, math.NaN())[:width] {
			packed = table.AppendFloat(packed[:0], value)
			elements[i].Add(packed)
		}
	}
	vectors.Role, vectors.Note = table.RoleNumber, "a vector of "+input.Count(width, "number")
	vectors.Release()
	if !vectors.List && !set.Predicting {
		vectors.Table.Note("column %q holds vectors of %s, and each is a feature; --categorical %s keeps them as text", vectors.Name, input.Count(width, "number"), vectors.Flag())
	}
	set.Nodes = slices.Concat(set.Nodes, elements)
	return nil
}

var (
	sparseVector = regexp.MustCompile(`^\((\d+), ?(\[.*\]), ?(\[.*\])\)$`) // Spark's: the size, the indices, the values
	arrayWrapper = regexp.MustCompile(`(?s)^\w+\((\[.*\])(,\s*dtype=.*)?\)$`)
	numpyWrapper = regexp.MustCompile(`np\.\w+\(([^)]*)\)`)
)

// parseVector appends the numbers of a cell such as "[1, 2]", "[1. 2.]", "{1,2}" or "1;2", and
// reports whether it is a list of numbers. One that is abridged or too long gives none.
func parseVector(values []float64, cell []byte) (_ []float64, isList bool) {
	if len(cell) < 3 {
		return values, false
	}
	if cell[0] == '(' {
		if parts := sparseVector.FindSubmatch(cell); parts != nil {
			return parseSparse(values, naming.Whole(parts[1]), parts[2], parts[3]), true
		}
	}
	cell, bracketed := unwrap(cell)
	entries := bytes.FieldsSeq(cell)
	at := bytes.IndexAny(cell, ",;|")
	if at >= 0 {
		entries = bytes.SplitSeq(cell, cell[at:at+1])
	}
	abridged := false
	for entry := range entries {
		entry = table.Trim(entry)
		value, ok := parseElement(entry)
		if string(entry) == "..." {
			abridged = true
		} else if !ok || !bracketed && len(entry) > 1 && entry[0] == '0' && entry[1] != '.' {
			return values[:0], false
		}
		values = append(values, value)
	}
	if abridged || len(values) > input.MaxColumns {
		return values[:0], true
	}
	const telephone = 5 // groups of digits, at most
	return values, bracketed || len(values) > 1 && (at >= 0 || len(values) > telephone || bytes.IndexByte(cell, '.') >= 0)
}

// unwrap removes the brackets of a list, and what Python writes around an array or its elements.
func unwrap(cell []byte) (_ []byte, bracketed bool) {
	if cell[0] != '(' && cell[len(cell)-1] == ')' {
		cell = arrayWrapper.ReplaceAll(cell, []byte("$1"))
	}
	ends := string([]byte{cell[0], cell[len(cell)-1]})
	bracketed = ends == "[]" || ends == "()" || ends == "{}"
	if bracketed {
		cell = cell[1 : len(cell)-1]
	}
	if bytes.Contains(cell, []byte("np.")) {
		cell = numpyWrapper.ReplaceAll(cell, []byte("$1"))
	}
	return cell, bracketed
}

func isVector(cell []byte) bool {
	values, isList := parseVector(nil, cell)
	return isList && len(values) > 2
}

func parseElement(entry []byte) (float64, bool) {
	if value, ok := number.ParsePlain(entry, '.'); ok {
		return value, true
	}
	if value, ok := number.Truths[string(entry)]; ok {
		return value, true
	}
	value, err := strconv.ParseFloat(string(entry), 64) // NumPy's "1." and "inf"
	if naming.MissingNumber(entry) {
		return math.NaN(), true
	}
	return value, err == nil
}

func parseSparse(values []float64, size int, indexList, valueList []byte) []float64 {
	indices, _ := parseVector(nil, indexList)
	entries, _ := parseVector(nil, valueList)
	if size < 0 || size > input.MaxLevels || len(indices) != len(entries) {
		return values
	}
	values = naming.Pad(values, size, 0)
	for i, index := range indices {
		if !(index >= 0 && index < float64(size)) {
			return values[:0]
		}
		values[int(index)] = entries[i]
	}
	return values
}
