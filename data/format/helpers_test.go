package format

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
)

// The small graph that most tests read, and what they should find.
const (
	cleanNodes = `id,label,split,age,region
a,café,train,31.5,north
b,fraud,train,-2,south
c,café,val,,north
d,fraud,test,1250.25,
e,,,7,south east
f,café,test,0.5,south
`
	cleanEdges = "source,target,weight\na,b,1\nb,c,2.5\nc,d,1\na,d,4\ne,f,1\n"
	cleanGraph = "a café train age=31.5 region:north; b fraud train age=-2 region:south; c café val region:north; " +
		"d fraud test age=1250.25; e age=7 region:south east; f café test age=0.5 region:south; a-b; a-d*4; b-c*2.5; c-d; e-f"
)

// files maps the paths in a folder to their content.
type files map[string]string

func tables(nodes, edges string) files { return files{"nodes.csv": nodes, "edges.csv": edges} }

func (f files) save(t testing.TB) string {
	t.Helper()
	folder := t.TempDir()
	f.saveIn(t, folder)
	return folder
}

func (f files) saveIn(t testing.TB, folder string) {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func (f files) read(t testing.TB, options Options) (*data.Graph, *Report) {
	t.Helper()
	g, report, err := Read(t.Context(), f.save(t), options)
	if err != nil {
		t.Fatal(err)
	}
	return g, report
}

func content(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	w.Write([]byte(text))
	w.Close()
	return packed.String()
}

// rows returns n lines below a header.
func rows(header string, n int, row func(i int) string) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range n {
		text.WriteString(row(i) + "\n")
	}
	return text.String()
}

func with(reading data.Reading) Options { return Options{Reading: reading} }

// spell writes out a whole graph: its nodes, then its edges.
func spell(g *data.Graph) string {
	var parts []string
	for node := range g.IDs {
		parts = append(parts, spellNode(g, node))
	}
	for e, source := range g.Edges.Source {
		kind, link := g.EdgeTypes[0], "-"
		if g.Edges.Type != nil {
			kind = g.EdgeTypes[g.Edges.Type[e]]
		}
		if kind.Directed {
			link = ">"
		}
		edge := g.IDs[source] + link + g.IDs[g.Edges.Target[e]]
		if g.Edges.Weight != nil && g.Edges.Weight[e] != 1 {
			edge += fmt.Sprint("*", g.Edges.Weight[e])
		}
		parts = append(parts, strings.TrimSpace(edge+" "+kind.Name))
	}
	return strings.Join(parts, "; ")
}

func spellNode(g *data.Graph, node int) string {
	words := []string{g.IDs[node]}
	if label := g.Labels[node]; label != data.Unlabelled {
		words = append(words, g.Classes[label])
	}
	if g.Splits != nil && g.Splits[node] != data.NoSplit {
		words = append(words, g.Splits[node].String())
	}
	if g.ExampleOf != nil {
		words = append(words, "in "+g.Examples[g.ExampleOf[node]])
	}
	for _, c := range g.Numbers {
		if !math.IsNaN(c.Values[node]) {
			words = append(words, fmt.Sprint(c.Name, "=", c.Values[node]))
		}
	}
	for _, c := range g.Categories {
		if code := c.Codes[node]; code >= 0 {
			words = append(words, c.Name+":"+c.Levels[code])
		}
	}
	if s := g.Counts; s.Start != nil {
		for at := s.Start[node]; at < s.Start[node+1]; at++ {
			words = append(words, fmt.Sprint(s.Names[s.Column[at]], "#", s.Value[at]))
		}
	}
	return strings.Join(words, " ")
}

// example is an input and what reading it gives. The parts of a message that
// must appear are separated by "|".
type example struct {
	name    string
	files   files
	options Options

	graph   string // as spell writes it; empty if it does not matter
	refusal string
	warning string // if empty, there must be none
	note    string
}

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			g, report, err := Read(t.Context(), e.files.save(t), e.options)
			if (err != nil) != (e.refusal != "") {
				t.Fatalf("the error is %v, want %q", err, e.refusal)
			}
			if err != nil {
				mentions(t, err.Error(), e.refusal)
				return
			}
			if got := spell(g); e.graph != "" && got != e.graph {
				t.Errorf("read\n%s\nwant\n%s", got, e.graph)
			}
			if e.warning == "" && len(report.Warnings) > 0 {
				t.Errorf("unexpected warnings: %q", report.Warnings)
			}
			mentions(t, fmt.Sprint(report.Warnings), e.warning)
			mentions(t, strings.Join(report.Notes, "\n"), e.note)
		})
	}
}

func mentions(t *testing.T, message, parts string) {
	t.Helper()
	for part := range strings.SplitSeq(parts, "|") {
		if !strings.Contains(message, part) {
			t.Errorf("%q lacks %q", message, part)
		}
	}
}

// shared returns the path of a real data set beside the repository.
func shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join("..", "..", "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil && os.Getenv("BALLAST_TEST_ALL") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}
