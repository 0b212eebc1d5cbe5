package main

import (
	"fmt"
	"math/rand/v2"
	"os"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

const kernelVariable = "BALLAST_KERNEL"

// sweeps times each kernel on one core, on a 100 by 100 grid.
func sweeps() {
	defer os.Unsetenv(kernelVariable)
	lab.Head("ns a message", "vector", "portable", "ratio", "linearised: vector", "portable", "ratio")
	for _, classes := range []int{2, 4, 8, 26} {
		field := grid(classes)
		var costs [2][2]float64 // by kernel, then forward or linearised
		for at, kernel := range []string{"", "portable"} {
			os.Setenv(kernelVariable, kernel)
			costs[at] = messageCosts(field)
		}
		cells := []string{fmt.Sprint(classes, " classes")}
		for pass, vector := range costs[0] {
			cells = append(cells, fmt.Sprintf("%.1f", vector), fmt.Sprintf("%.0f", costs[1][pass]), times(costs[1][pass]/vector))
		}
		lab.Row(cells...)
	}
}

func grid(classes int) inference.Field {
	const nodes, coupling = 100 * 100, 5
	g := lab.Must(synth.Grid(synth.Options{Size: nodes}))
	field := inference.Field{Structure: inference.Structure{Nodes: nodes, States: classes, Source: g.Edges.Source, Target: g.Edges.Target}}
	field.Rho = field.CountingNumbers(nil, nil, learn.DefaultModulus)
	field.Node, field.Tables = make([]float64, nodes*classes), make([]float64, classes*classes)
	random := rand.New(rand.NewPCG(1, 1))
	for at := range field.Node {
		field.Node[at] = random.NormFloat64()
	}
	for class := range classes {
		field.Tables[class*classes+class] = coupling
	}
	return field
}

// messageCosts divides a whole cold run, loading and reading out included, by its
// directed messages: for inference, and then for its derivative.
func messageCosts(field inference.Field) (costs [2]float64) {
	solver := lab.Must(inference.NewSolver(field.Structure, nil))
	settings := inference.Settings{Cold: true, MaxSweeps: 100}
	out := inference.Gradient{Node: make([]float64, len(field.Node)), Tables: make([]float64, len(field.Tables))}
	var status inference.Status
	for at, pass := range []func(){
		func() { status = lab.Must(solver.Solve(lab.Context, out.Node, field.Potentials, settings)) },
		func() { status = lab.Must(solver.Differentiate(lab.Context, out, field.Node, settings)) },
	} {
		seconds := quickest(5, pass)
		costs[at] = 1e9 * seconds / float64(2*len(field.Source)*status.Sweeps)
	}
	return costs
}

// decoding times MAP and cold marginal inference on trained models, on one core.
func decoding() {
	lab.Head("inference alone", "marginals", "sweeps", "MAP", "MAP over marginals")
	for _, name := range []string{"cora", "pubmed"} {
		g := lab.Read(name)
		m := lab.Train(g, learn.Options{})
		field := lab.Must(m.Bind(g, model.Options{})).Field()
		settings := m.InferenceSettings(0)
		settings.Workers = 1
		var result inference.Result
		marginal := quickest(5, func() { result = lab.Must(inference.Marginals(lab.Context, field, settings)) })
		joint := quickest(5, func() { lab.Must(inference.MAP(lab.Context, field, inference.MAPSettings{})) })
		lab.Row(name, fmt.Sprintf("%.0f ms", 1e3*marginal), fmt.Sprint(result.Sweeps), fmt.Sprintf("%.0f ms", 1e3*joint), times(joint/marginal))
	}
}
