package layout

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/delimited"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/parquet"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/format/internal/workbook"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// The names of the tables in a folder.
const (
	nodeNames    = `nodes?|vertices|node_?list`
	edgeNames    = `edges?|edge_?list|links|relationships`
	featureNames = `features`
	labelNames   = `labels`
	tableEndings = `\.(csv|tsv|txt|tab|edgelist|parquet|pq)`
)

// tablePattern matches "nodes.csv", and also "bank_nodes.csv" and Gephi's "bank [Nodes].csv".
func tablePattern(names string) string { return namePattern(names) + tableEndings }

func namePattern(names string) string { return `(^|[-_. \[])(` + names + `)\]?` }

// TablesIn returns the files of a folder that could be read as part of a graph.
func TablesIn(path string) ([]string, error) {
	f, err := listFolder(path)
	workbooks := f.matching(`^(` + featureNames + "|" + labelNames + `)` + workbookEndings)
	return append(f.matching(tablePattern(nodeNames+"|"+edgeNames+"|"+featureNames+"|"+labelNames)), workbooks...), err
}

// notOfNodes matches files such as edge_features.csv and graph_labels.csv.
var notOfNodes = regexp.MustCompile(`(?i)(^|[-_. ])(edge|link|graph|class)(e?s)?[-_. ](features|labels)\.`)

// findTable returns the table that an option names, or else the folder's.
func findTable(f folder, named, names, flag string) (string, error) {
	if named != "" {
		return named, nil
	}
	pattern := `^(` + names + `)` + tableEndings
	if !f.has(pattern) {
		pattern = tablePattern(names)
	}
	if !f.has(pattern) && !f.has(`^(`+names+`)(\.mtx)?`) { // nor is it a folder of parts, or a matrix
		pattern = workbookPattern(f, names)
	}
	return f.optional(pattern, "remove one, or choose with "+flag)
}

const featureMapPattern = `(^|[-_.])features\.json`

// findTables fills in the tables that are not named.
func findTables(f folder, named Named) (Named, error) {
	ofNodes := folder{f.path, slices.DeleteFunc(slices.Clone(f.names), notOfNodes.MatchString)}
	nodes, nodesErr := findTable(f, named.Nodes, nodeNames, "--nodes")
	edges, edgesErr := findTable(f, named.Edges, edgeNames, "--edges")
	features, featuresErr := findTable(ofNodes, named.Features, featureNames, "--features")
	labels, labelsErr := findTable(ofNodes, named.Labels, labelNames, "--labels")
	if nodes == "" && labels == "" && labelsErr == nil && !f.has(tablePattern("target")) {
		labels, labelsErr = findTable(ofNodes, "", "classes", "--labels")
	}
	return Named{nodes, edges, features, labels}, cmp.Or(nodesErr, edgesErr, featuresErr, labelsErr)
}

// chooseTables is findTables with the names that need more of the folder to tell. It sets the format.
func chooseTables(set *table.Dataset, f folder, named Named) (Named, error) {
	found, err := findTables(f, named)
	if cmp.Or(found.Nodes, found.Labels) == "" {
		found.Nodes = cmp.Or(f.matching(`^(` + nodeNames + `)`)...) // Spark's folders often have no extension
	}
	if found.Edges == "" {
		found.Edges = cmp.Or(slices.DeleteFunc(f.matching(`^(`+edgeNames+`)(\.mtx)?`), lacksParts)...)
	}
	set.Format = "tables"
	featureMaps := featureMapPattern
	if err == nil && found.Nodes == "" && f.has(tablePattern("target")) {
		set.Format = "MUSAE"
		featureMaps = `\.json`
		found.Nodes, err = findTable(f, "", "target", "--nodes")
	}
	only := f.matching(tableEndings)
	if only == nil {
		only = f.matching(workbookEndings)
	}
	if found == (Named{}) && len(only) == 1 && set.NeedsNoEdges() {
		found.Nodes = only[0]
	}
	if err == nil && found.Features == "" {
		found.Features, err = f.optional(featureMaps, "choose with --features")
	}
	return found, err
}

// openTables reads a folder of plain tables, or one from MUSAE.
func openTables(set *table.Dataset, f folder, named Named) error {
	found, err := chooseTables(set, f, named)
	nodes, edges, features, labels := found.Nodes, found.Edges, found.Features, found.Labels
	switch {
	case err != nil:
	case nodes != "":
		set.Nodes, err = gatherNodes(set, nodes, cmp.Or(edges, features, labels) == "")
	default:
		err = implyNodes(set, f, edges, labels)
		labels = ""
	}
	if err != nil {
		return err
	}
	if c := set.Nodes.Named("new_id"); set.Format == "MUSAE" && c != nil {
		c.Convention = table.RoleID // what its edges and features refer to
	}
	if edges != "" {
		set.Edges, err = openEdges(set, edges)
		if err != nil {
			return err
		}
	} else if f.path != "" && !set.NeedsNoEdges() {
		set.Warn("no-edge-table", "%s has no table named edges; name it with --edges, or relate the rows with --link", f.path)
	}
	return openExtras(set, features, labels)
}

// implyNodes stands in for a node table: the labels list some nodes, and the
// edges imply the rest.
func implyNodes(set *table.Dataset, f folder, edges, labels string) (err error) {
	var t *table.Table
	switch {
	case labels != "":
		t, err = openLabels(set, labels)
	case edges != "" && set.Predicting:
		t = set.NewTable(edges, "nodes", "id")
	case edges != "":
		err = input.Errorf(edges, "there are edges, but no nodes or labels; name a table of them with --nodes or --labels%s", whyUnread(f.names...))
	case f.path == "":
		err = errors.New("no nodes were given; name a folder or file, or tables with --nodes and --edges")
	case len(f.names) == 0:
		err = input.Errorf(f.path, "the folder is empty; put nodes.csv and edges.csv in it")
	default:
		err = input.Errorf(f.path, "no graph was recognised among %s; save the tables as nodes.csv and edges.csv, or name them with --nodes and --edges%s", input.List(f.names), whyUnread(f.names...))
	}
	if err != nil {
		return err
	}
	set.AddsNodes = true
	set.Note("there is no node table, so every id in the other tables is a node")
	set.Nodes, err = t.Gather()
	return err
}

func nodeVocabulary(r data.Reading) table.Vocabulary {
	return table.NewVocabulary(table.IDKeys, table.LabelKeys, table.SplitKeys, r.Link, []string{"index", r.ID, r.Label, r.Split, r.Time})
}

// gatherNodes reads a node table, which must have a header. That of a lone table may
// have neither id nor label, so the names of its features give it away too.
func gatherNodes(set *table.Dataset, path string, alone bool) (table.Columns, error) {
	r := set.Reading
	known := nodeVocabulary(r)
	for _, related := range set.Related {
		known[naming.Key(related.Key)] = true
	}
	for _, stored := range r.Tables {
		known[naming.Key(stored.Key)] = true
	}
	if alone {
		maps.Copy(known, table.NewVocabulary(r.Numeric, r.Categorical, r.Text, r.Dates))
	}
	t, err := OpenTable(set, path, "nodes", known)
	if err != nil {
		return nil, err
	}
	if t.Headless {
		return nil, t.Each(func(_ int, row table.Row) error {
			return fmt.Errorf("no column is named id or label: the first row is %s. Add a header, or name the columns with --id and --label", input.List(row))
		})
	}
	return t.Gather()
}

func openEdges(set *table.Dataset, path string) (*table.Table, error) {
	r := set.Reading
	chosen := []string{r.Source, r.Target, r.EdgeType, r.EdgeWeight}
	return OpenTable(set, path, "edges", table.NewVocabulary(table.SourceKeys, table.TargetKeys, table.EdgeTypeKeys, table.WeightKeys, chosen))
}

// openExtras opens the tables of features and labels, where there are any.
func openExtras(set *table.Dataset, features, labels string) (err error) {
	if features != "" {
		set.Features, err = openFeatures(set, features)
	}
	if labels != "" && err == nil {
		set.Labels, err = openLabels(set, labels)
	}
	return err
}

// openFeatures opens a table of features, long or wide, or a JSON map of them.
func openFeatures(set *table.Dataset, path string) (*table.Table, error) {
	if extension(path) == ".json" {
		return openFeatureMap(set, path)
	}
	t, err := OpenTable(set, path, "features", table.NewVocabulary(table.IDKeys, table.FeatureKeys, table.ValueKeys, []string{set.Reading.ID}))
	if err != nil || len(t.Columns) == 0 {
		return t, err
	}
	if isBareMatrix(t) {
		t.SetColumns(slices.Concat([]string{"id"}, matrixHeadings(len(t.Columns)-1))...)
		t.Note("it has no header, so its first column was taken for the id, and the others for the features x0 to x%d", len(t.Columns)-2)
		return t, nil
	}
	return t, assumeHeader(t, "a table of features needs a header: id,feature,value, or id and a column for each feature", "id", "feature", "value")
}

// isBareMatrix reports whether a table without a header has a column for each feature:
// it has too many for id,feature,value, or a fraction where the feature's name would be.
func isBareMatrix(t *table.Table) bool {
	if !t.Headless || len(t.First) < 2 || len(t.Columns) < 2 {
		return false
	}
	isNumber := func(cell string) bool { return number.IsPlain([]byte(cell)) }
	value, _ := number.ParsePlain([]byte(t.First[1]), '.')
	return len(t.Columns) > 3 && slices.ContainsFunc(t.First[1:], isNumber) || isNumber(t.First[1]) && value != math.Trunc(value)
}

// openLabels opens a table of id, label and perhaps split.
func openLabels(set *table.Dataset, path string) (*table.Table, error) {
	t, err := OpenTable(set, path, "labels", nodeVocabulary(set.Reading))
	if err != nil || len(t.Columns) == 0 {
		return nil, cmp.Or(err, t.Errorf(0, "the table of labels is empty; export it again"))
	}
	return t, assumeHeader(t, "a table of labels needs the columns id and label; a node has one class, not several", "id", "label", "split")
}

// assumeHeader names the columns of a table that has no header. The last of the
// names is optional.
func assumeHeader(t *table.Table, refusal string, names ...string) error {
	switch width := len(t.Columns); {
	case !t.Headless:
	case width == len(names) || width == len(names)-1:
		t.SetColumns(names[:width]...)
	default:
		return t.Errorf(0, "%s", refusal)
	}
	return nil
}

// OpenTable opens a text or Parquet table, a workbook, or a folder of parts of one. With a
// nil vocabulary, a text file has neither title nor header.
func OpenTable(set *table.Dataset, path, holds string, known table.Vocabulary) (*table.Table, error) {
	t := set.NewTable(path, holds)
	if info, err := os.Stat(path); err == nil && info.IsDir() && path != input.Stdin {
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
	if workbook.Starts(content) {
		return t.At(0, workbook.Open(t, content, sheetPattern(t.Holds), known))
	}
	text, err := t.Job.Decode(t.Path, content)
	if err != nil {
		return err
	}
	return delimited.Open(t, text, known)
}
