// Package layout recognises how a graph is spread over files, and reduces each
// such layout to tables of nodes, edges, features and labels.
package layout

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/markup"
	"github.com/ballast-ml/ballast/data/format/internal/numpy"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// Named holds the tables that the user names one by one.
type Named struct{ Nodes, Edges, Features, Labels string }

// singleFiles holds the formats that have a whole graph in one file.
var singleFiles = map[string]func(set *table.Dataset, path string) error{
	".npz": numpy.Open, ".gml": markup.OpenGML, ".graphml": markup.OpenGraphML, ".xml": markup.OpenGraphML,
}

// singlePattern matches those that are looked for in a folder.
const singlePattern = `\.(npz|gml|graphml)`

// folderLayouts holds the layouts of folders, each with the names that give it
// away. The first that matches is taken; one with no opener is plain tables.
var folderLayouts = []struct {
	pattern string
	open    func(*table.Dataset, folder) error
}{
	{tablePattern(nodeNames), nil},
	{`\.(content|cites)`, openLINQS},
	{`^out1_(node_feature_label|graph_edges)\.txt`, openGeomGCN},
	{`_(graph_indicator|A)\.txt`, openTU},
	{`^(node-feat|node-label|num-node-list)\.csv`, openOGB},
	{tablePattern(edgeNames), nil},
	{`^raw`, openOGB},
	{singlePattern, openOnlyFile},
}

// Open recognises the data at path, which may be empty if the tables are named.
// It gathers the nodes, and opens the other tables.
func Open(set *table.Dataset, path string, named Named) error {
	if path == "" {
		return openTables(set, folder{}, named)
	}
	if path == input.Stdin && named.Nodes == "" {
		named.Nodes = path
		return openTables(set, folder{}, named)
	}
	info, err := os.Stat(path)
	if err != nil {
		return input.InFile(path, err)
	}
	if !info.IsDir() && isWorkbook(path) {
		return openWorkbook(set, path, named)
	}
	if !info.IsDir() && set.NeedsNoEdges() && named.Nodes == "" && singleFiles[extension(path)] == nil {
		named.Nodes = path
		return openTables(set, folder{}, named)
	}
	if !info.IsDir() {
		return addNamed(set, named, openSingleFile(set, path))
	}
	f, err := listFolder(path)
	if err != nil {
		return err
	}
	if !f.has(tablePattern(nodeNames)) && named.Nodes == "" {
		if err := refuseCommitLog(path); err != nil {
			return err
		}
	}
	if err := openFolder(set, f, named); err != nil {
		return err
	}
	nameUnused(set, f)
	return nil
}

func openFolder(set *table.Dataset, f folder, named Named) error {
	for _, layout := range folderLayouts {
		if !f.has(layout.pattern) {
			continue
		}
		if layout.open == nil || named.Nodes != "" {
			break
		}
		return addNamed(set, named, layout.open(set, f))
	}
	return openTables(set, f, named)
}

func openSingleFile(set *table.Dataset, path string) error {
	if open := singleFiles[extension(path)]; open != nil {
		return open(set, path)
	}
	if why := whyUnread(path); why != "" {
		return input.Errorf(path, "a single file must be .npz, .gml or .graphml%s", why)
	}
	return input.Errorf(path, "a single file must be .npz, .gml or .graphml. One table is enough with --link COLUMN or --table FILE:KEY, or as --nodes %s if its rows are unrelated; for several tables, give their folder, or name them with --nodes and --edges", shellescape.Quote(path))
}

func openOnlyFile(set *table.Dataset, f folder) error {
	path, err := f.optional(singlePattern, "name the one to read")
	if err != nil {
		return err
	}
	return openSingleFile(set, path)
}

// addNamed adds the named tables to data of another format, unless opening that failed.
func addNamed(set *table.Dataset, named Named, err error) error {
	switch {
	case err != nil:
	case named.Nodes != "" || named.Edges != "":
		err = fmt.Errorf("it is %s data, whose nodes and edges --nodes and --edges cannot replace", set.Format)
	case named.Features != "" && set.Features != nil:
		err = errors.New("it has sparse features of its own, so --features cannot add any")
	default:
		err = openExtras(set, named.Features, named.Labels)
	}
	return input.InFile(set.Path, err)
}

// folder is a listing, without hidden files and the lock files of editors.
type folder struct {
	path  string
	names []string
}

func listFolder(path string) (folder, error) {
	entries, err := os.ReadDir(path)
	f := folder{path: path}
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' && name[0] != '~' {
			f.names = append(f.names, name)
		}
	}
	return f, input.InFile(path, err)
}

// matching returns the files whose names match, in any case, with or without .gz.
func (f folder) matching(pattern string) (paths []string) {
	matches := regexp.MustCompile(`(?i)` + pattern + `(\.gz)?$`).MatchString
	for _, name := range f.names {
		if matches(name) {
			paths = append(paths, filepath.Join(f.path, name))
		}
	}
	return paths
}

func (f folder) has(pattern string) bool { return len(f.matching(pattern)) > 0 }

// optional returns the one file that matches, or "".
func (f folder) optional(pattern, remedy string) (string, error) {
	paths := f.matching(pattern)
	if len(paths) > 1 {
		return "", input.Errorf(f.path, "it has both %s and %s; %s", filepath.Base(paths[0]), filepath.Base(paths[1]), remedy)
	}
	return cmp.Or(paths...), nil
}

// required returns the one file whose name ends as given.
func (f folder) required(ending string) (string, error) {
	path, err := f.optional(regexp.QuoteMeta(ending), "keep one data set in a folder")
	if err == nil && path == "" {
		err = input.Errorf(f.path, "it lacks a file whose name ends in %s", ending)
	}
	return path, err
}

// extension returns the extension in lower case, without any .gz after it.
func extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}
