// Peer sets Ballast beside LightGBM with neighbour aggregates, on the public graphs'
// own splits: the test score, and the processor time.
//
//	go run ./bench/peer [-python PYTHON] [GRAPH...]
//	go run ./bench/peer [-python PYTHON] -tables
package main

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/model"
)

//go:embed peer.py
var script string

func main() {
	defer lab.Report()
	python := flag.String("python", "", "a Python with LightGBM, pandas, SciPy and scikit-learn")
	tables := flag.Bool("tables", false, "run the tasks of related tables, dates and codes, over three seeds")
	flag.Parse()
	folder := lab.Must(os.MkdirTemp("", "ballast-peer"))
	defer os.RemoveAll(folder)
	command := filepath.Join(folder, "ballast.exe")
	lab.Check(exec.Command("go", "build", "-o", command, "./cmd/ballast").Run())
	if *tables {
		compareOnTables(command, *python)
		return
	}
	var ratios []float64
	lab.Head("graph", "tuning chose", "Ballast", "time", "with --linear", "time", "LightGBM", "time")
	for _, name := range lab.Names("tolokers", "minesweeper", "actor", "squirrel-filtered", "amazon-computers",
		"ocr-letters", "wikispeedia", "payments", "cora", "citeseer", "pubmed") {
		own, chosen := ballast(command, lab.Graph(name))
		linear, _ := ballast(command, lab.Graph(name), "--linear")
		peer := []string{"", ""}
		if *python != "" {
			g := lab.Read(name)
			trees := lightGBM(*python, g, neighboursOf(g), 0)
			peer = trees.cells()
			ratios = append(ratios, own.Seconds/trees.Seconds)
		}
		lab.Row(slices.Concat([]string{name, chosen}, own.cells(), linear.cells(), peer)...)
	}
	if ratios != nil {
		fmt.Printf("\nIn the geometric mean, Ballast takes %.2f times as long as LightGBM.\n", stat.GeometricMean(ratios, nil))
	}
}

type result struct{ Score, Seconds float64 }

func (r result) cells() []string {
	return []string{fmt.Sprintf("%.1f", 100*r.Score), fmt.Sprintf("%.1f s", r.Seconds)}
}

// ballast runs the whole train command, which also reads, tests and certifies.
func ballast(command string, task lab.Task, flags ...string) (r result, chosen string) {
	flags = append(flags, "--json", "--quiet", "--workers=1", "-o", command+".model")
	process := exec.Command(command, slices.Concat([]string{"train"}, task.Arguments(), flags)...)
	var summary struct {
		Chosen model.Trial
		Test   struct {
			Accuracy float64
			ROCAUC   float64 `json:"roc_auc"`
		}
	}
	lab.Check(json.Unmarshal(lab.Must(process.Output()), &summary))
	r = result{cmp.Or(summary.Test.ROCAUC, summary.Test.Accuracy), lab.ProcessorSeconds(process)}
	if summary.Chosen.Scores {
		return r, "scores"
	}
	return r, "linear"
}

// neighboursOf says what peer.py may read of a graph's neighbours.
func neighboursOf(g *data.Graph) string {
	switch {
	case g.Times != nil:
		return "earlier"
	case g.ExampleOf != nil: // the test graphs have no training label
		return "unlabelled"
	}
	return "labelled"
}

// lightGBM gets the graph as Ballast read it: with its word counts, links and aggregates.
func lightGBM(python string, g *data.Graph, columns string, seed int) (r result) {
	folder := lab.Must(os.MkdirTemp("", "ballast-peer"))
	defer os.RemoveAll(folder)
	flat := *g
	flat.Numbers = slices.Concat(g.Numbers, g.Aggregates)
	flat.Aggregates, flat.Times, flat.Reading = nil, nil, data.Reading{}
	if columns == "earlier" {
		flat.Numbers = append(flat.Numbers, data.NumberColumn{Name: "arose", Values: g.Times})
	}
	slices.SortFunc(flat.Numbers, func(a, b data.NumberColumn) int { return data.CompareNames(a.Name, b.Name) })
	lab.Check(format.WriteGraph(lab.Context, folder, &flat))
	command := exec.Command(python, "-W", "ignore", "-c", script, folder, columns, fmt.Sprint(seed))
	command.Env = append(os.Environ(), "OMP_NUM_THREADS=1")
	command.Stderr = os.Stderr
	lab.Check(json.Unmarshal(lab.Must(command.Output()), &r))
	return r
}
