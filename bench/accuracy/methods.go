package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

func ballast(g *data.Graph) float64 { return trained(g, learn.Options{}) }

// regression is multinomial logistic regression, which is what the model is with
// the log loss and no edges. It gets the same features and the same tuning.
func regression(g *data.Graph) float64 {
	bare := *g
	bare.Edges = data.Edges{}
	return trained(&bare, learn.Options{Loss: learn.Log, Linear: true})
}

func trained(g *data.Graph, options learn.Options) float64 {
	p := lab.Must(lab.Train(g, options).Predict(lab.Context, g, model.Options{}))
	return headline(lab.Must(learn.Evaluate(p, "")).Metrics)
}

func headline(m eval.Metrics) float64 {
	if m.ROCAUC.Defined() {
		return float64(m.ROCAUC)
	}
	return float64(m.Accuracy)
}

// propagation is the label spreading of Zhou and others (2004), with alpha chosen
// on the validation labels.
func propagation(g *data.Graph) (test float64) {
	best := math.Inf(-1)
	for _, alpha := range []float64{0.9, 0.5, 0.99} {
		probabilities := spread(g, alpha)
		if validation := score(g, probabilities, data.Validation); validation > best {
			best, test = validation, score(g, probabilities, data.Test)
		}
	}
	return test
}

// spread iterates F = alpha D^-1/2 A D^-1/2 F + Y. A node that no label reaches
// gets the classes' shares in training.
func spread(g *data.Graph, alpha float64) []float64 {
	const steps, faint = 100, 1e-30
	classes := len(g.Classes)
	degree := g.Edges.Degrees(g.Nodes())
	row := func(rows []float64, node int32) []float64 { return rows[int(node)*classes:][:classes] }
	known, counts := make([]float64, g.Nodes()*classes), make([]float64, classes)
	for node, label := range g.Labels {
		if label != data.Unlabelled && g.Splits[node] == data.Train {
			known[node*classes+int(label)] = 1
			counts[label]++
		}
	}
	scores, next := slices.Clone(known), slices.Clone(known)
	for range steps {
		copy(next, known)
		for edge, source := range g.Edges.Source {
			target := g.Edges.Target[edge]
			weight := alpha / math.Sqrt(float64(degree[source])*float64(degree[target]))
			floats.AddScaled(row(next, source), weight, row(scores, target))
			floats.AddScaled(row(next, target), weight, row(scores, source))
		}
		scores, next = next, scores
	}
	for node := range slices.Chunk(scores, classes) {
		floats.AddScaled(node, faint, counts)
		floats.Scale(1/floats.Sum(node), node)
	}
	return scores
}

// score is 0 for a split with no labels.
func score(g *data.Graph, probabilities []float64, split data.Split) float64 {
	in := eval.Input{Classes: g.Classes, Truth: g.Labels, Probabilities: probabilities, Predicted: model.Likeliest(probabilities, len(g.Classes))}
	for node, label := range g.Labels {
		if label != data.Unlabelled && g.Splits[node] == split {
			in.Scored = append(in.Scored, int32(node))
		}
	}
	if len(in.Scored) == 0 {
		return 0
	}
	return headline(eval.Measure(in))
}
