package learn

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// UnseenClass is a class of the test nodes that the model lacks, with its row of the confusion matrix.
type UnseenClass struct {
	Class     string `json:"class"`
	Nodes     int    `json:"nodes"`
	Predicted []int  `json:"predicted"` // by the model's class
}

func unseenClasses(g *data.Graph, in eval.Input) []UnseenClass {
	classes := make([]UnseenClass, len(g.Classes))
	for _, node := range in.Scored {
		if in.Truth[node] != model.Unseen {
			continue
		}
		label := g.Labels[node]
		if classes[label].Nodes == 0 {
			classes[label] = UnseenClass{Class: g.Classes[label], Predicted: make([]int, len(in.Classes))}
		}
		classes[label].Nodes++
		classes[label].Predicted[in.Predicted[node]]++
	}
	return slices.DeleteFunc(classes, func(c UnseenClass) bool { return c.Nodes == 0 })
}
