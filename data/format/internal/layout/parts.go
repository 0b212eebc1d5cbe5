package layout

import (
	"bufio"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/parquet"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// The names of parts: Spark's and Dask's, and Hive's, such as 000000_0.
const partPattern, hivePattern = `^part[-._].*`, `^\d{6}_\d+(_copy_\d+)?`

// partition is a column that a folder's name gives, as in split=train.
type partition struct{ heading, value string }

// part is one file of a table.
type part struct {
	*table.Table
	partitions []partition
}

// findParts opens the tables in a folder and in the folders below it.
func findParts(t *table.Table, path string, above []partition, depth int, known table.Vocabulary) (parts []part, err error) {
	f, err := listFolder(path)
	if err != nil {
		return nil, err
	}
	files := partsIn(f)
	var unused []string
	for _, name := range f.names {
		inner := filepath.Join(path, name)
		info, err := os.Stat(inner)
		heading, value, isPartition := strings.Cut(name, "=")
		switch {
		case err != nil:
			return nil, input.InFile(inner, err)
		case name[0] == '_': // such as _SUCCESS
		case info.IsDir() && isPartition && depth < input.MaxNesting:
			below, err := findParts(t, inner, append(slices.Clip(above), partition{unescape(heading), unescape(value)}), depth+1, known)
			if err != nil {
				return nil, err
			}
			parts = append(parts, below...)
		case !info.IsDir() && slices.Contains(files, inner):
			p := part{&table.Table{Job: t.Job, Path: inner, Unit: "line"}, above}
			if err := openFile(p.Table, known); err != nil {
				return nil, err
			}
			parts = append(parts, p)
		default:
			unused = append(unused, name)
		}
	}
	if unused != nil {
		t.Job.WarnAbout(t.Holds, "unread-parts", "%s: did not read %s as part of the table", path, input.List(unused))
	}
	return parts, nil
}

// partsIn returns the files of a table's folder. Trino and Impala give theirs no extension.
func partsIn(f folder) []string {
	files := f.matching(partPattern)
	if files == nil {
		files = f.matching(tableEndings)
	}
	files = append(files, f.matching(hivePattern)...)
	for _, name := range f.names {
		if path := filepath.Join(f.path, name); name[0] != '_' && filepath.Ext(name) == "" && isParquet(path) {
			files = append(files, path)
		}
	}
	return files
}

func isParquet(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return true // so that reading it reports the fault
	}
	defer file.Close()
	return input.StartsWith(bufio.NewReader(file), parquet.Magic)
}

// lacksParts reports whether a path is a folder with neither tables nor partitions.
func lacksParts(path string) bool {
	f, err := listFolder(path)
	return err == nil && partsIn(f) == nil && !f.has(`=.*`) && refuseCommitLog(path) == nil
}

func unescape(name string) string {
	if name == "__HIVE_DEFAULT_PARTITION__" {
		return ""
	}
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

// headings returns those of the file, then those that only its folders give; and the cells of the latter.
func (p part) headings() (headings []string, cells table.Row) {
	for _, c := range p.Columns {
		headings = append(headings, c.Heading)
	}
	for _, by := range p.partitions {
		if !slices.Contains(headings, by.heading) {
			headings = append(headings, by.heading)
			cells = append(cells, table.Trim([]byte(by.value)))
		}
	}
	return headings, cells
}

// openParts reads the files that Spark, Dask or pyarrow write into a folder as one
// table. A column whose type differs between the parts is read as text.
func openParts(t *table.Table, known table.Vocabulary) error {
	if err := refuseCommitLog(t.Path); err != nil {
		return err
	}
	parts, err := findParts(t, t.Path, nil, 0, known)
	if err != nil {
		return err
	}
	parts = slices.DeleteFunc(parts, func(p part) bool { return len(p.Columns) == 0 })
	if len(parts) == 0 {
		return t.Errorf(0, "this is a folder with no table in it; name a table")
	}
	first := parts[0]
	headings, _ := first.headings()
	for _, p := range parts {
		own, _ := p.headings()
		if !slices.Equal(own, headings) || len(p.Columns) != len(first.Columns) {
			return p.Errorf(0, "its columns differ from those of %s", first.Path)
		}
	}
	t.Unit = "row"
	t.Headless, t.Separator, t.First = first.Headless, first.Separator, first.First
	t.SetColumns(headings...)
	for i, c := range first.Columns {
		joined := t.Columns[i]
		joined.Header, joined.Note, joined.List = c.Header, c.Note, c.List
		if !slices.ContainsFunc(parts, func(p part) bool { return p.Columns[i].Type != c.Type }) {
			joined.Type = c.Type
		}
	}
	t.Scan = func(visit table.Visitor) error {
		for _, p := range parts {
			if err := p.scanInto(t, visit); err != nil {
				return err
			}
		}
		return nil
	}
	return nil
}

func (p part) scanInto(t *table.Table, visit table.Visitor) error {
	spelled := p.Columns.All(func(c *table.Column) bool { return c.Type != t.Columns[c.Position].Type })
	_, constants := p.headings()
	var whole table.Row
	return p.Each(func(_ int, row table.Row) error {
		whole = append(append(whole[:0], row...), constants...)
		for _, c := range spelled {
			whole[c.Position] = row.Text(c)
		}
		return visit(t.Rows+1, whole)
	})
}
