package layout

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/format/internal/workbook"
)

const workbookEndings = `\.xls[xm]`

func isWorkbook(path string) bool { return folder{names: []string{path}}.has(workbookEndings) }

// sheetPattern matches the name of the sheet that holds a table. It is nil for a table with no usual name.
func sheetPattern(holds string) *regexp.Regexp {
	names := map[string]string{"nodes": nodeNames, "edges": edgeNames, "features": featureNames, "labels": labelNames}[holds]
	if names == "" {
		return nil
	}
	return regexp.MustCompile(`(?i)^\s*(` + names + `)\s*$`)
}

// workbookPattern matches the workbook that stands in for a table which a folder has in no other form.
// People keep all sorts of workbooks beside exported tables, so there its name may have no prefix.
func workbookPattern(f folder, names string) string {
	exact := `^(` + names + `)` + workbookEndings
	if f.has(exact) || f.has(tablePattern(nodeNames)) {
		return exact
	}
	return namePattern(names) + workbookEndings
}

// openWorkbook reads a graph from the sheets of one workbook.
func openWorkbook(set *table.Dataset, path string, named Named) error {
	content, err := set.OpenBytes(path)
	if err != nil {
		return err
	}
	sheets, err := workbook.Sheets(set.Job, content)
	if err != nil {
		return input.InFile(path, err)
	}
	holding := func(holds string) string {
		if slices.ContainsFunc(sheets, sheetPattern(holds).MatchString) {
			return path
		}
		return ""
	}
	named.Nodes = cmp.Or(named.Nodes, holding("nodes"))
	if named.Nodes == "" && set.NeedsNoEdges() {
		named.Nodes = path
		return openTables(set, folder{}, named)
	}
	named.Edges = cmp.Or(named.Edges, holding("edges"))
	named.Features = cmp.Or(named.Features, holding("features"))
	named.Labels = cmp.Or(named.Labels, holding("labels"))
	if named.Edges == "" && !set.NeedsNoEdges() {
		return input.Errorf(path, "a graph in one workbook needs the sheets nodes and edges, and it has %s. One table is enough with --link COLUMN or --table FILE:KEY, or as --nodes if its rows are unrelated", input.List(sheets))
	}
	return openTables(set, folder{}, named)
}
