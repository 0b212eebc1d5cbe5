package layout

import (
	"os"
	"slices"

	"github.com/ballast-ml/ballast/data/format/internal/delimited"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/parquet"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// OpenTable opens a text or Parquet table, or a folder of parts of one. With a
// nil vocabulary, a text file has neither title nor header.
func OpenTable(set *table.Dataset, path, holds string, known table.Vocabulary) (*table.Table, error) {
	t := set.NewTable(path, holds)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return t, openParts(t, known)
	}
	return t, openFile(t, known)
}

func openFile(t *table.Table, known table.Vocabulary) error {
	content, err := t.Job.OpenBytes(t.Path)
	if err != nil {
		return err
	}
	if input.StartsWith(content, parquet.Magic) {
		return t.At(0, parquet.Open(t, content))
	}
	text, err := t.Job.Decode(t.Path, content)
	if err != nil {
		return err
	}
	return delimited.Open(t, text, known)
}

// openParts reads the part-* files that Spark writes as one table. A column
// whose type differs between the parts is read as text.
func openParts(t *table.Table, known table.Vocabulary) error {
	f, err := listFolder(t.Path)
	if err != nil {
		return err
	}
	var parts []*table.Table
	for _, path := range f.matching(`^part[-._].*`) {
		part := &table.Table{Job: t.Job, Path: path, Unit: "line"}
		if err := openFile(part, known); err != nil {
			return err
		}
		if len(part.Columns) == 0 {
			continue
		}
		parts = append(parts, part)
		if !slices.EqualFunc(part.Columns, parts[0].Columns, func(a, b *table.Column) bool { return a.Heading == b.Heading }) {
			return part.Errorf(0, "its columns differ from those of %s", parts[0].Path)
		}
	}
	if len(parts) == 0 {
		return t.Errorf(0, "this is a folder; name a table")
	}
	t.Unit = "row"
	t.Headless, t.Separator = parts[0].Headless, parts[0].Separator
	for i, c := range parts[0].Columns {
		joined := t.AddColumn(c.Heading, c.Type)
		if slices.ContainsFunc(parts, func(part *table.Table) bool { return part.Columns[i].Type != c.Type }) {
			joined.Type = table.Text
		}
	}
	t.Scan = func(visit table.Visitor) error {
		for _, part := range parts {
			spelled := part.Columns.All(func(c *table.Column) bool { return c.Type != t.Columns[c.Position].Type })
			err := part.Each(func(_ int, row table.Row) error {
				for _, c := range spelled {
					row[c.Position] = append(row[c.Position][:0], row.Text(c)...)
				}
				return visit(t.Rows+1, row)
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
	return nil
}
