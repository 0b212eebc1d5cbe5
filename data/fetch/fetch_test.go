package fetch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// entry is a file of an archive or, if it has a link, a symbolic link.
type entry struct{ name, text, link string }

var (
	papers    = entry{name: "cora/cora.content", text: "1\t0\t1\tAI\n2\t1\t0\tDB\n"}
	citations = entry{name: "cora/cora.cites", text: "1\t2\n"}
	installed = []string{"cache/cora/cora.cites", "cache/cora/cora.content"}
)

func archive(entries ...entry) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	w := tar.NewWriter(zipped)
	for _, e := range entries {
		header := tar.Header{Name: e.name, Size: int64(len(e.text)), Linkname: e.link}
		if e.link != "" {
			header.Typeflag = tar.TypeSymlink
		}
		w.WriteHeader(&header)
		w.Write([]byte(e.text))
	}
	w.Close()
	zipped.Close()
	return packed.Bytes()
}

func sending(body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		w.Write(body)
	}
}

// stalling sends the start of a body, of no stated length, and then waits.
func stalling(start []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Write(start)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}
}

// mirror returns options for a server on loopback and an empty cache.
func mirror(t *testing.T, handler http.HandlerFunc) Options {
	mux := http.NewServeMux()
	mux.Handle("/cora.tgz", handler)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return Options{URL: server.URL + "/", Cache: filepath.Join(t.TempDir(), "cache")}
}

// leaves checks what is in the cache and beside it.
func leaves(t *testing.T, o Options, want ...string) {
	t.Helper()
	var found []string
	err := fs.WalkDir(os.DirFS(filepath.Dir(o.Cache)), ".", func(path string, _ fs.DirEntry, err error) error {
		if path != "." && path != "cache" && (path != "cache/cora" || want == nil) {
			found = append(found, path)
		}
		return err
	})
	if err != nil || !slices.Equal(found, want) {
		t.Errorf("found %v (%v), want %v", found, err, want)
	}
}

func get(t *testing.T, o Options) Result {
	t.Helper()
	result, err := Get(t.Context(), "Cora", o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestDownloadsOnceAndRepairsTheCache(t *testing.T) {
	body := archive(papers, citations)
	o := mirror(t, sending(body))
	var received, total int64
	o.Progress = func(r, all int64) { received, total = r, all }
	result := get(t, o)
	if result.Cached || !strings.Contains(result.Credit, "LINQS") || received != int64(len(body)) || total != received {
		t.Errorf("got %+v after %d of %d bytes", result, received, total)
	}
	if text, _ := os.ReadFile(filepath.Join(result.Folder, "cora.content")); string(text) != papers.text {
		t.Errorf("the papers are %q", text)
	}
	received = 0
	if !get(t, o).Cached || received > 0 {
		t.Error("it was downloaded twice")
	}
	os.Remove(filepath.Join(result.Folder, "cora.cites"))
	if get(t, o).Cached {
		t.Error("an incomplete copy was accepted")
	}
	leaves(t, o, installed...)
}

func TestOnlyTheWantedFilesAreUnpacked(t *testing.T) {
	o := mirror(t, sending(archive(entry{name: "cora/README", link: "../../outside"}, entry{name: "../../outside", text: "x"},
		papers, entry{name: "../../cora.cites", text: citations.text})))
	get(t, o)
	leaves(t, o, installed...)
}

func TestFailuresLeaveNothing(t *testing.T) {
	good := archive(papers, citations)
	altered := slices.Clone(good)
	altered[len(altered)-6]++ // in the checksum
	for _, c := range []struct {
		name, want string
		handler    http.HandlerFunc
		maxBytes   int64
		timeout    time.Duration
	}{
		{name: "absent", want: "404", handler: http.NotFound},
		{name: "a web page", want: "not a .tgz", handler: sending([]byte("<html>Sign in</html>"))},
		{name: "cut short", want: "unexpected EOF", handler: sending(good[:len(good)-30])},
		{name: "altered", want: "checksum", handler: sending(altered)},
		{name: "incomplete", want: "lacks", handler: sending(archive(papers))},
		{name: "not a graph", want: "cora.cites", handler: sending(archive(papers, entry{name: citations.name, text: "8\t9\n"}))},
		{name: "large", want: "limit of 50 B", handler: sending(good), maxBytes: 50},
		{name: "large, unannounced", want: "limit of 50 B", handler: stalling(good), maxBytes: 50},
		{name: "large inside", want: "limit of 9.0 KiB", handler: sending(archive(entry{name: "other", text: strings.Repeat("x", 99_000)})), maxBytes: 9 << 10},
		{name: "slow", want: "longer than the limit", handler: stalling(good[:20]), timeout: 50 * time.Millisecond},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := mirror(t, c.handler)
			o.MaxBytes, o.Timeout = c.maxBytes, c.timeout
			if _, err := Get(t.Context(), "cora", o); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("the error is %v, want %q", err, c.want)
			}
			leaves(t, o)
		})
	}
}

func TestCancellingLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o := mirror(t, stalling(archive(papers)[:20]))
	o.Progress = func(int64, int64) { cancel() }
	if _, err := Get(ctx, "cora", o); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
	leaves(t, o)
}

func TestUnknownNameListsTheKnown(t *testing.T) {
	if _, err := Get(t.Context(), "karate", mirror(t, http.NotFound)); err == nil || !strings.Contains(err.Error(), "citeseer, cora") {
		t.Errorf("the error is %v", err)
	}
}
