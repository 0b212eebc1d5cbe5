// Peer sets Ballast beside LightGBM with neighbour aggregates, on the public graphs'
// own splits: the test score, and the time of training and predicting on one core.
//
//	go run ./bench/peer [-python PYTHON] [GRAPH...]
package main

import (
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

//go:embed peer.py
var script string

func main() {
	defer lab.Report()
	python := flag.String("python", "", "a Python with LightGBM, pandas, SciPy and scikit-learn")
	flag.Parse()
	runtime.GOMAXPROCS(1)
	lab.Head("graph", "tuning chose", "Ballast", "time", "with --linear", "time", "LightGBM", "time")
	for _, name := range lab.Names("tolokers", "minesweeper", "actor", "squirrel-filtered", "amazon-computers",
		"ocr-letters", "wikispeedia", "payments", "cora", "citeseer", "pubmed") {
		g := lab.Read(name)
		own, chosen := ballast(g, learn.Options{})
		linear, _ := ballast(g, learn.Options{Linear: true})
		peer := []string{"", ""}
		if *python != "" {
			peer = lightGBM(*python, g).cells()
		}
		lab.Row(slices.Concat([]string{name, chosen}, own.cells(), linear.cells(), peer)...)
	}
}

type result struct{ Score, Seconds float64 }

func (r result) cells() []string {
	return []string{fmt.Sprintf("%.1f", 100*r.Score), fmt.Sprintf("%.1f s", r.Seconds)}
}

func ballast(g *data.Graph, options learn.Options) (r result, chosen string) {
	options.Workers = 1
	started := time.Now()
	m := lab.Train(g, options)
	p := lab.Must(m.Predict(lab.Context, g, model.Options{Workers: 1}))
	r.Seconds = time.Since(started).Seconds()
	r.Score = lab.Headline(lab.Must(learn.Evaluate(p, "")).Metrics)
	if m.Training().Chosen.Scores {
		return r, "scores"
	}
	return r, "linear"
}

// lightGBM gets the graph as Ballast read it: with its word counts, links and aggregates.
// It reads nearby labels unless the split is by time or by graph, which leaves the test nodes few.
func lightGBM(python string, g *data.Graph) (r result) {
	folder := lab.Must(os.MkdirTemp("", "ballast-peer"))
	defer os.RemoveAll(folder)
	flat := *g
	flat.Numbers = slices.Concat(g.Numbers, g.Aggregates)
	flat.Aggregates, flat.Times, flat.Reading = nil, nil, data.Reading{}
	lab.Check(format.WriteTables(lab.Context, folder, &flat))
	command := exec.Command(python, "-W", "ignore", "-c", script, folder, fmt.Sprint(g.Times == nil && g.ExampleOf == nil))
	command.Env = append(os.Environ(), "OMP_NUM_THREADS=1")
	command.Stderr = os.Stderr
	lab.Check(json.Unmarshal(lab.Must(command.Output()), &r))
	return r
}
