package layout

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/input"
)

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
