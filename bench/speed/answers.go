package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/model"
)

// answers gives the processor time of whole commands on hard graphs. It then shows how far
// each tuned model's own tolerance leaves its marginals from their limit.
func answers() {
	c := newCommand()
	defer c.close()
	lab.Head("one core", "edges", "largest degree", "train --no-tune", "train", "predict", "certify")
	var errors [][]string
	row := func(name, path string) {
		g, _, err := format.Read(lab.Context, path, format.Options{})
		lab.Check(err)
		once := c.train(1, "", path, "--workers=1", "--no-tune")
		tuned := c.train(1, "", path, "--workers=1")
		lab.Row(name, whole(g.Edges.Len()), whole(g.MaxDegree()), seconds(once.processor), seconds(tuned.processor), c.apply("predict", path), c.apply("certify", path))
		errors = append(errors, append([]string{name}, c.toleranceError(g)...))
	}
	for _, name := range []string{"tolokers", "amazon-computers", "wikispeedia"} {
		row(name, filepath.Join(*lab.Folder, name))
	}
	row("even, 20,000 nodes", c.planted(20_000, 3, 6, 0))
	row("even, 200,000 nodes", c.planted(200_000, 3, 6, 0))
	row("hubs, 20,000 nodes", c.planted(20_000, 3, 6, 0.95))
	row("hubs, 200,000 nodes", c.planted(200_000, 3, 6, 0.95))
	row("dense, 4,000 nodes", c.planted(4_000, 3, 100, 0))
	row("dense, 40,000 nodes", c.planted(40_000, 3, 100, 0))
	row("20 classes, 4,000 nodes", c.planted(4_000, 20, 6, 0))
	row("200 classes, 4,000 nodes", c.planted(4_000, 200, 6, 0))

	lab.Head("tuned model", "tolerance", "sweeps", "sweeps to 2e-6", "largest error", "mean error", "classes changed")
	for _, cells := range errors {
		lab.Row(cells...)
	}
}

// planted writes a graph with 20% of its labels in training and 10% in validation. An
// edge starts at node i with odds (i + 1)^-skew, and four times in five stays in its class.
func (c command) planted(nodes, classes, degree int, skew float64) (path string) {
	g := lab.Must(synth.Blocks(synth.Options{Size: nodes, Classes: classes, Dims: 16, Train: 0.2, Validation: 0.1, Seed: 1}))
	members := make([][]int32, classes)
	cumulative := make([]float64, nodes)
	total := 0.0
	for node, label := range g.Labels {
		members[label] = append(members[label], int32(node))
		total += math.Pow(float64(node+1), -skew)
		cumulative[node] = total
	}
	random := rand.New(rand.NewPCG(1, 1))
	var pairs [][2]int32
	for range nodes * degree / 2 {
		source, _ := slices.BinarySearch(cumulative, total*random.Float64())
		target := random.Int32N(int32(nodes))
		if own := members[g.Labels[source]]; random.Float64() < 0.8 {
			target = own[random.IntN(len(own))]
		}
		if int32(source) != target {
			pairs = append(pairs, [2]int32{min(int32(source), target), max(int32(source), target)})
		}
	}
	slices.SortFunc(pairs, func(a, b [2]int32) int { return slices.Compare(a[:], b[:]) })
	g.Edges = data.Edges{}
	for _, pair := range slices.Compact(pairs) {
		g.Edges.Source = append(g.Edges.Source, pair[0])
		g.Edges.Target = append(g.Edges.Target, pair[1])
	}
	path = c.path(fmt.Sprint(nodes, "-", classes, "-", degree, "-", skew))
	lab.Check(format.WriteGraph(lab.Context, path, g))
	return path
}

// apply times a command on the last model that was trained.
func (c command) apply(name, graph string) string {
	process := exec.Command(c.path("ballast.exe"), name, c.path("model"), graph, "--workers=1", "--quiet")
	run(process)
	return seconds(lab.ProcessorSeconds(process))
}

// toleranceError compares the last model's marginals with those at a residual of 2e-6.
func (c command) toleranceError(g *data.Graph) (cells []string) {
	file := lab.Must(os.Open(c.path("model")))
	defer file.Close()
	m := lab.Must(model.Load(file))
	own := lab.Must(m.Predict(lab.Context, g, model.Options{}))
	tight := lab.Must(m.Predict(lab.Context, g, model.Options{Tolerance: 2e-6}))
	var largest, total float64
	for at, value := range own.Marginals {
		gap := math.Abs(value - tight.Marginals[at])
		largest = max(largest, gap)
		total += gap
	}
	changed := 0
	for node, class := range own.Predicted {
		if class != tight.Predicted[node] {
			changed++
		}
	}
	return []string{
		fmt.Sprintf("%.0e", m.InferenceSettings(0).Tolerance), whole(own.Status.Sweeps), whole(tight.Status.Sweeps),
		fmt.Sprintf("%.0e", largest), fmt.Sprintf("%.0e", total/float64(len(own.Marginals))), whole(changed),
	}
}
