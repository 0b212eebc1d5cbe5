package format

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/delimited"
)

func TestGuard(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+2": "'=1+2", "+a": "'+a", "-a": "'-a", "@a": "'@a", "'=a": "''=a",
		"-1.5": "-1.5", "+1e5": "+1e5", "007": "007", "'a": "'a", "a=b": "a=b", "": "",
	} {
		if got := delimited.Guard(cell); got != want {
			t.Errorf("%q is guarded as %q, want %q", cell, got, want)
		}
	}
}

func TestWrittenTablesReadBack(t *testing.T) {
	ids := []string{"007", "1e5", "12345678901234567890", "=SUM(A1)", "'@home", `<b> "x", y`, "#tag"}
	var b data.Builder
	for i, id := range ids {
		b.AddNode(data.Node{ID: id, Label: []string{"=yes", "<no>"}[i%2], Split: data.Split(i % 4),
			Numbers: map[string]float64{"size": -1 / float64(i+3)}, Categories: map[string]string{"-sign": []string{"-", "+", ""}[i%3]},
			Counts: map[string]float64{"@word": float64(i) / 7}})
		b.AddEdge(data.Edge{Source: id, Target: ids[(i+1)%len(ids)], Type: []string{"pays", "=knows"}[i%2], Weight: float64(i+1) / 3})
	}
	want, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	folder := filepath.Join(t.TempDir(), "new")
	if err := WriteGraph(t.Context(), folder, want); err != nil {
		t.Fatal(err)
	}
	mentions(t, content(t, filepath.Join(folder, "nodes.csv")), "\n007,'=yes,|\n'=SUM(A1),")
	got, _, err := Read(t.Context(), folder, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got.Hash() != want.Hash() {
		t.Errorf("read\n%s\nwant\n%s", spell(got), spell(want))
	}
}

// holdsOnly checks that a folder has these files and no others.
func holdsOnly(t *testing.T, folder string, want files) {
	t.Helper()
	if entries, _ := os.ReadDir(folder); len(entries) != len(want) {
		t.Errorf("the folder holds %v", entries)
	}
	for name, text := range want {
		if got := content(t, filepath.Join(folder, name)); got != text {
			t.Errorf("%s holds %.20q, want %q", name, got, text)
		}
	}
}

func TestFailedWriteKeepsTheEarlierFile(t *testing.T) {
	earlier, full := files{"model": "earlier"}, errors.New("no space left")
	folder := earlier.save(t)
	err := Replace(filepath.Join(folder, "model"), func(w io.Writer) error {
		io.WriteString(w, strings.Repeat("more than a buffer", 10_000))
		return full
	})
	if !errors.Is(err, full) {
		t.Errorf("the error is %v", err)
	}
	holdsOnly(t, folder, earlier)
}

func TestInterruptedWriteKeepsTheEarlierTables(t *testing.T) {
	g, _ := tables(cleanNodes, cleanEdges).read(t, Options{})
	earlier := tables(threeNodes, oneEdge)
	folder := earlier.save(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := WriteGraph(ctx, folder, g); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
	holdsOnly(t, folder, earlier)
}

func TestTablesOfAnotherGraphAreNotMixedIn(t *testing.T) {
	g, _ := tables(cleanNodes, cleanEdges).read(t, Options{})
	if err := WriteGraph(t.Context(), files{"labels.csv": ""}.save(t), g); err == nil || !strings.Contains(err.Error(), "labels.csv") {
		t.Errorf("the error is %v", err)
	}
}

func TestReplaceKeepsLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither as a rule")
	}
	folder := files{"model": "earlier"}.save(t)
	model, link := filepath.Join(folder, "model"), filepath.Join(folder, "link")
	err := errors.Join(os.Chmod(model, 0o600), os.Symlink("model", link),
		Replace(link, func(w io.Writer) error { _, err := io.WriteString(w, "later"); return err }))
	if err != nil {
		t.Fatal(err)
	}
	holdsOnly(t, folder, files{"model": "later", "link": "later"})
	if info, _ := os.Stat(model); info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestReadTable(t *testing.T) {
	path := filepath.Join(files{"audit.csv": "# drawn\nLabel;note;ID\n'=x;;007\n\n;;8\n"}.save(t), "audit.csv")
	got, err := Options{}.ReadTable(t.Context(), path, "id", "label")
	if err != nil {
		t.Fatal(err)
	}
	same := func(a, b Row) bool { return a.Line == b.Line && slices.Equal(a.Cells, b.Cells) }
	if !slices.EqualFunc(got.Rows, []Row{{3, []string{"007", "=x"}}, {5, []string{"8", ""}}}, same) {
		t.Errorf("read %+v", got)
	}
	if _, err := new(Options).ReadTable(t.Context(), path, "id", "class"); err == nil || !strings.Contains(err.Error(), `"class"`) {
		t.Errorf("the error is %v", err)
	}
}
