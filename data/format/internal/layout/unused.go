package layout

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// unreadFormats says, by their extensions, what to do with formats that are not read.
var unreadFormats = []struct{ extensions, advice string }{
	{".xlsb .xls .ods .numbers", "is a workbook of a kind that is not read; save it as .xlsx, or each sheet as CSV"},
	{".json .jsonl .ndjson", "is JSON, which is read only as a map of features; save the tables as CSV or Parquet"},
	{".mtx", "is a Matrix Market file; name it with --edges"},
	{".adjlist", "is an adjacency list; " + input.OneEdgeToARow},
	{".npy .mat .pt .pkl .pickle .h5 .rds .feather .arrow .orc .avro .dta .sav", "is in a format that is not read; save it as CSV or Parquet"},
	{".gexf .net .dot .gv", "is in a format that is not read; save it as GraphML"},
	{".zip .tar .tgz .7z .zst .xz .bz2", "is an archive; unpack it"},
}

// whyUnread names the first of the files that is in a known format, with advice and a
// full stop; or returns "".
func whyUnread(names ...string) string {
	for _, name := range names {
		for _, format := range unreadFormats {
			if slices.Contains(strings.Fields(format.extensions), extension(name)) {
				return ". " + filepath.Base(name) + " " + format.advice
			}
		}
	}
	return ""
}

var (
	aboutTheData = regexp.MustCompile(`(?i)^(readme|licen[cs]e|release|citation|changelog|_)|\.(md|pdf|html|model|py|ipynb|r)$`)
	anyTable     = regexp.MustCompile(`(?i)` + tableEndings + `(\.gz)?$|` + singlePattern + `$`)
)

// unopened lists the files below a folder that were not read. A folder of which
// nothing was read stands for all in it.
func unopened(job *input.Job, f folder) (names []string) {
	for _, name := range f.names {
		path := filepath.Join(f.path, name)
		if aboutTheData.MatchString(name) || job.HasOpened(path) {
			continue
		}
		inner, err := listFolder(path)
		if err != nil || !job.HasOpenedBelow(path) {
			names = append(names, name)
			continue
		}
		for _, below := range unopened(job, inner) {
			names = append(names, name+"/"+below)
		}
	}
	return names
}

// mayHoldData reports whether a name in a folder is that of a file of data, or of a folder of tables.
func mayHoldData(f folder, name string) bool {
	if anyTable.MatchString(name) || isWorkbook(name) || whyUnread(name) != "" {
		return true
	}
	inner, err := listFolder(filepath.Join(f.path, name))
	return err == nil && slices.ContainsFunc(inner.names, anyTable.MatchString)
}

// nameUnused tells of the files in the data's folder that are no part of the graph. Beside
// plain tables, where people keep all sorts, those are the files that could hold data.
func nameUnused(set *table.Dataset, f folder) {
	names := unopened(set.Job, f)
	if set.Format != "tables" {
		set.Unused(f.path, names, "")
		return
	}
	names = slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, "/") || !mayHoldData(f, name) })
	for _, kind := range [][2]string{{"nodes", nodeNames}, {"edges", edgeNames}, {"features", featureNames}, {"labels", labelNames}, {"split", "splits?"}} {
		if !slices.ContainsFunc(set.Tables, func(t *table.Table) bool { return t.Holds == kind[0] }) {
			meant := folder{names: names}.matching(`^(` + kind[1] + `)\.\w+`)
			set.Unused(f.path, meant, whyUnread(meant...))
			names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(meant, name) })
		}
	}
	if len(names) > 0 && !set.Predicting {
		set.Note("%s: did not use %s", f.path, input.List(names))
	}
}

// WouldRead reports whether a new file would change which tables are found in its folder.
func WouldRead(path string) bool {
	before, err := listFolder(filepath.Dir(path))
	if _, absent := os.Stat(path); err != nil || absent == nil {
		return false
	}
	after := folder{before.path, append(slices.Clip(before.names), filepath.Base(path))}
	was, _ := findTables(before, Named{})
	will, _ := findTables(after, Named{})
	isNewMap := was.Features == "" && len(after.matching(featureMapPattern)) > len(before.matching(featureMapPattern))
	return was != will || isNewMap
}
