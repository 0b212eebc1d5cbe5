package learn

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model"
)

// UnseenClass is a class of the test nodes that the model lacks, with its row of the confusion matrix.
type UnseenClass struct {
	Class     string `json:"class"`
	Nodes     int    `json:"nodes"`
	Predicted []int  `json:"predicted"` // by the model's class
}

// UnseenClasses returns the classes of the nodes that [Evaluation] counts as Unseen.
func UnseenClasses(p *model.Prediction) []UnseenClass {
	classes := make([]UnseenClass, len(p.Graph.Classes))
	for _, node := range p.Labelled(data.Test) {
		if p.Labels[node] != model.Unseen {
			continue
		}
		label := p.Graph.Labels[node]
		if classes[label].Nodes == 0 {
			classes[label] = UnseenClass{Class: p.Graph.Classes[label], Predicted: make([]int, len(p.Model.Classes()))}
		}
		classes[label].Nodes++
		classes[label].Predicted[p.Predicted[node]]++
	}
	return slices.DeleteFunc(classes, func(c UnseenClass) bool { return c.Nodes == 0 })
}
