package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"

	"github.com/ballast-ml/ballast/bench/internal/markdown"
	"github.com/ballast-ml/ballast/bench/internal/public"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

const kernelVariable = "BALLAST_KERNEL"

// sweeps times each kernel on one core, on a 100 by 100 grid.
func sweeps(ctx context.Context) error {
	defer os.Unsetenv(kernelVariable)
	markdown.Head("ns a message", "vector", "portable", "ratio", "linearised: vector", "portable", "ratio")
	for _, classes := range []int{2, 4, 8, 26} {
		field, err := grid(classes)
		if err != nil {
			return err
		}
		var costs [2][2]float64 // by kernel, then forward or linearised
		for at, kernel := range []string{"", "portable"} {
			os.Setenv(kernelVariable, kernel)
			costs[at], err = messageCosts(ctx, field)
			if err != nil {
				return err
			}
		}
		cells := []string{fmt.Sprint(classes, " classes")}
		for pass, vector := range costs[0] {
			cells = append(cells, fmt.Sprintf("%.1f", vector), fmt.Sprintf("%.0f", costs[1][pass]), times(costs[1][pass]/vector))
		}
		markdown.Row(cells...)
	}
	return nil
}

func grid(classes int) (inference.Field, error) {
	const nodes, coupling = 100 * 100, 5
	g, err := synth.Grid(synth.Options{Size: nodes})
	if err != nil {
		return inference.Field{}, err
	}
	field := inference.Field{Structure: inference.Structure{Nodes: nodes, States: classes, Source: g.Edges.Source, Target: g.Edges.Target}}
	field.Rho = inference.CountingNumbers(nodes, field.Source, field.Target, nil, learn.DefaultModulus)
	field.Node, field.Tables = make([]float64, nodes*classes), make([]float64, classes*classes)
	random := rand.New(rand.NewPCG(1, 1))
	for at := range field.Node {
		field.Node[at] = random.NormFloat64()
	}
	for class := range classes {
		field.Tables[class*classes+class] = coupling
	}
	return field, nil
}

// messageCosts divides a whole cold run, loading and reading out included, by its
// directed messages: for inference, and then for its derivative.
func messageCosts(ctx context.Context, field inference.Field) (costs [2]float64, err error) {
	solver, err := inference.NewSolver(field.Structure, nil)
	if err != nil {
		return costs, err
	}
	settings := inference.Settings{Cold: true, MaxSweeps: 100}
	out := inference.Gradient{Node: make([]float64, len(field.Node)), Tables: make([]float64, len(field.Tables))}
	for pass := range costs {
		var status inference.Status
		seconds, err := quickest(5, func() (err error) {
			if pass == 0 {
				status, err = solver.Solve(ctx, out.Node, field.Potentials, settings)
			} else {
				status, err = solver.Differentiate(ctx, out, field.Node, settings)
			}
			return err
		})
		if err != nil {
			return costs, err
		}
		costs[pass] = 1e9 * seconds / float64(2*len(field.Source)*status.Sweeps)
	}
	return costs, nil
}

// decoding times MAP and cold marginal inference on trained models, on one core.
func decoding(ctx context.Context) error {
	markdown.Head("inference alone", "marginals", "sweeps", "MAP", "MAP over marginals")
	for _, name := range []string{"cora", "pubmed"} {
		field, err := trainedField(ctx, name)
		if err != nil {
			return err
		}
		var result inference.Result
		marginal, err := quickest(5, func() (err error) {
			result, err = inference.Marginals(ctx, field, inference.Settings{Workers: 1})
			return err
		})
		joint, jointErr := quickest(5, func() error {
			_, err := inference.MAP(ctx, field, inference.MAPSettings{})
			return err
		})
		if err := cmp.Or(err, jointErr); err != nil {
			return err
		}
		markdown.Row(name, fmt.Sprintf("%.0f ms", 1e3*marginal), fmt.Sprint(result.Sweeps), fmt.Sprintf("%.0f ms", 1e3*joint), times(joint/marginal))
	}
	return nil
}

func trainedField(ctx context.Context, name string) (inference.Field, error) {
	g, err := public.Read(ctx, name)
	if err != nil {
		return inference.Field{}, err
	}
	m, err := learn.Train(ctx, g, learn.Options{})
	if err != nil {
		return inference.Field{}, err
	}
	b, err := m.Bind(g, model.Options{})
	if err != nil {
		return inference.Field{}, err
	}
	return b.Field(), nil
}
