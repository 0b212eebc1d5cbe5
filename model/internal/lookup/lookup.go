// Package lookup matches a graph's columns, classes and edge types to those of a model.
package lookup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// Unseen stands for a label whose class a model lacks.
const Unseen = -2

// Labels returns each node's index among the classes, data.Unlabelled or Unseen.
func Labels(g *data.Graph, classes []string) []int32 {
	classOf := seq.Positions(g.Classes, classes)
	labels := make([]int32, g.Nodes())
	for node, label := range g.Labels {
		switch {
		case label == data.Unlabelled:
			labels[node] = data.Unlabelled
		case classOf[label] < 0:
			labels[node] = Unseen
		default:
			labels[node] = classOf[label]
		}
	}
	return labels
}

// ByName returns the values of each numeric column.
func ByName(numbers []data.NumberColumn) map[string][]float64 {
	columns := map[string][]float64{}
	for _, column := range numbers {
		columns[column.Name] = column.Values
	}
	return columns
}

// IsPartOf reports whether a feature was made of one of the columns.
func IsPartOf(columns []string, feature string) bool {
	return slices.ContainsFunc(columns, func(column string) bool { return strings.HasPrefix(feature, data.PartOf(column, "")) })
}

// TypeFrequencies counts the edges of each type.
func TypeFrequencies(g *data.Graph) []int {
	counts := seq.Frequencies(g.Edges.Type, len(g.EdgeTypes))
	if g.Edges.Type == nil {
		counts[0] = g.Edges.Len()
	}
	return counts
}

// DescribeType names an edge type in a message.
func DescribeType(kind data.EdgeType) string {
	if kind.Directed {
		return fmt.Sprintf("%q (directed)", kind.Name)
	}
	return fmt.Sprintf("%q (undirected)", kind.Name)
}

// SplitOf returns the split of a node, in a graph that may have none.
func SplitOf(g *data.Graph, node int) data.Split {
	if g.Splits == nil {
		return data.NoSplit
	}
	return g.Splits[node]
}
