package template

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

// inTimeOrder returns the structure of nodes with times, without its counting numbers.
// An undirected edge between two times
// points to its later end, and takes its type's second table; see tablesInOrder.
func inTimeOrder(t Template, times []float64, edges data.Edges) inference.Structure {
	s := inference.Structure{
		Nodes: len(times), States: len(t.Classes), Times: times,
		Source: slices.Clone(edges.Source), Target: slices.Clone(edges.Target), TableOf: make([]int32, edges.Len()),
	}
	copy(s.TableOf, edges.Type)
	for edge, source := range edges.Source {
		target := edges.Target[edge]
		if times[source] == times[target] || t.EdgeTypes[s.TableOf[edge]].Directed {
			continue
		}
		s.TableOf[edge] += int32(len(t.EdgeTypes))
		if times[source] > times[target] {
			s.Source[edge], s.Target[edge] = target, source
		}
	}
	return s
}

// directed returns the template whose tables are A + c I for every edge type.
func (t Template) directed() Template {
	t.EdgeTypes = seq.Map(t.EdgeTypes, func(kind data.EdgeType) data.EdgeType { return data.EdgeType{Name: kind.Name, Directed: true} })
	return t
}

// TablesBetweenTimes is [Template.Tables] for the edges that join two times. Those have a direction,
// so an undirected type's table need not be symmetric: it has a row for each class of the earlier node.
func (t Template) TablesBetweenTimes(omega []float64) []float64 { return t.directed().Tables(omega) }

// tablesInOrder returns the tables within a time, and then those between times.
func (t Template) tablesInOrder(omega []float64) []float64 {
	return append(t.Tables(omega), t.TablesBetweenTimes(omega)...)
}
