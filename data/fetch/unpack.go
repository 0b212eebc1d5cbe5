package fetch

import (
	"archive/tar"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/ballast-ml/ballast/data/format"
)

// members lists the files that are taken from an archive. The last is optional.
func members(name string) []string { return []string{name + ".content", name + ".cites", "README"} }

func isComplete(folder, name string) bool {
	for _, file := range members(name)[:2] {
		if info, err := os.Stat(filepath.Join(folder, file)); err != nil || info.Size() == 0 {
			return false
		}
	}
	return true
}

// unpack writes the wanted regular files of a .tgz archive into a folder. No
// path or link in the archive is ever followed, so nothing can land outside.
func unpack(archive io.Reader, folder string, wanted []string, limit int64) error {
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return fmt.Errorf("it is not a .tgz archive: %w", err)
	}
	content := http.MaxBytesReader(nil, unzipped, limit)
	entries := tar.NewReader(content)
	for {
		entry, err := entries.Next()
		if err == io.EOF {
			_, err = io.Copy(io.Discard, content) // reaches the checksum
			return err
		} else if err != nil {
			return fmt.Errorf("the archive is unusable: %w", err)
		}
		name := path.Base(entry.Name)
		if entry.Typeflag != tar.TypeReg || !slices.Contains(wanted, name) {
			continue
		}
		if entry.Size > limit {
			return &http.MaxBytesError{Limit: limit}
		}
		if err := save(filepath.Join(folder, name), entries); err != nil {
			return fmt.Errorf("unpacking %s: %w", name, err)
		}
	}
}

func save(path string, content io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Sync(), file.Close())
}

// verify makes sure that the folder holds a graph.
func verify(ctx context.Context, folder, name string) error {
	if !isComplete(folder, name) {
		return fmt.Errorf("the archive lacks %[1]s.content or %[1]s.cites", name)
	}
	_, _, err := format.Read(ctx, folder, format.Options{})
	return err
}
