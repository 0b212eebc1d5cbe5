// Package fetch downloads public data sets from their publishers into a cache.
package fetch

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"

	"github.com/ballast-ml/ballast/data/format"
)

// Options adjusts a download. Its zero value suits most uses.
type Options struct {
	URL      string        // --url: the archive at a mirror, in place of the publisher's
	Cache    string        // the folder for data sets; by default "ballast" in the user's cache folder
	Timeout  time.Duration // for the whole download; 10 minutes by default
	MaxBytes int64         // of the archive, and of its content; 256 MiB by default

	// Progress, if set, is called as bytes arrive. The total is -1 if unknown.
	Progress func(received, total int64)
}

// Result says where a data set is, and whom to credit for it.
type Result struct {
	Name   string `json:"name"`
	Folder string `json:"folder"` // ready for format.Read
	Credit string `json:"credit"`
	Cached bool   `json:"cached"` // it was there already, and nothing was downloaded
}

const publisher = "https://linqs-data.soe.ucsc.edu/public/lbc/"

var credits = map[string]string{
	"citeseer": "Giles, Bollacker and Lawrence 1998; Sen et al. 2008. Published by LINQS, UC Santa Cruz.",
	"cora":     "McCallum et al. 2000; Sen et al. 2008. Published by LINQS, UC Santa Cruz.",
}

// Names lists the data sets that [Get] knows.
func Names() []string { return slices.Sorted(maps.Keys(credits)) }

// Get returns the folder of the named data set, downloading it unless the cache
// has it. The folder appears complete or not at all.
func Get(ctx context.Context, name string, options Options) (Result, error) {
	name = strings.ToLower(name)
	if credits[name] == "" {
		return Result{}, fmt.Errorf("there is no data set %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	options.URL = cmp.Or(options.URL, publisher)
	if strings.HasSuffix(options.URL, "/") {
		options.URL += name + ".tgz"
	}
	options.Timeout = cmp.Or(options.Timeout, 10*time.Minute)
	options.MaxBytes = cmp.Or(options.MaxBytes, 256<<20)
	if options.Cache == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return Result{}, fmt.Errorf("there is no cache folder to download into: %w", err)
		}
		options.Cache = filepath.Join(cache, "ballast")
	}
	result := Result{Name: name, Folder: filepath.Join(options.Cache, name), Credit: credits[name]}
	result.Cached = isComplete(result.Folder, name)
	if result.Cached {
		return result, nil
	}
	if err := install(ctx, result.Folder, name, options); err != nil {
		return Result{}, cmp.Or(ctx.Err(), fmt.Errorf("cannot fetch %s from %s: %w", name, options.URL, err))
	}
	return result, nil
}

// install unpacks the archive beside the folder, checks it and moves it into place.
func install(ctx context.Context, folder, name string, o Options) error {
	if err := os.MkdirAll(o.Cache, 0o777); err != nil {
		return err
	}
	temporary, err := os.MkdirTemp(o.Cache, "."+name+"-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	err = download(ctx, temporary, name, o)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fmt.Errorf("the archive or its content is larger than the limit of %s", humanize.IBytes(uint64(o.MaxBytes)))
	} else if err != nil {
		return err
	}
	if !isComplete(temporary, name) {
		return fmt.Errorf("the archive lacks %[1]s.content or %[1]s.cites", name)
	}
	if _, _, err := format.Read(ctx, temporary, format.Options{}); err != nil {
		return err
	}
	for _, file := range members(name) { // what is left of an earlier copy
		if !isComplete(folder, name) {
			os.Remove(filepath.Join(folder, file))
		}
	}
	os.Remove(folder) // fails unless it is empty
	if err := os.Rename(temporary, folder); err != nil && !isComplete(folder, name) {
		return fmt.Errorf("%s is in the way; move it: %w", folder, err)
	}
	return nil
}

func download(ctx context.Context, folder, name string, o Options) error {
	ctx, cancel := context.WithTimeoutCause(ctx, o.Timeout, fmt.Errorf("the download took longer than the limit of %v", o.Timeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, o.URL, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept-Encoding", "identity") // the archive as it is
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return cmp.Or(context.Cause(ctx), fmt.Errorf("%w; check the connection, or name a mirror with --url", err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s; name a mirror with --url", response.Status)
	}
	if response.ContentLength > o.MaxBytes {
		return &http.MaxBytesError{Limit: o.MaxBytes}
	}
	var body io.Reader = http.MaxBytesReader(nil, response.Body, o.MaxBytes)
	if o.Progress != nil {
		body = io.TeeReader(body, &progress{total: response.ContentLength, report: o.Progress})
	}
	if err := unpack(body, folder, members(name), o.MaxBytes); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// progress is a writer that reports how many bytes it has been given.
type progress struct {
	received, total int64
	report          func(received, total int64)
}

func (p *progress) Write(content []byte) (int, error) {
	p.received += int64(len(content))
	p.report(p.received, p.total)
	return len(content), nil
}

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
	if err == nil {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}
