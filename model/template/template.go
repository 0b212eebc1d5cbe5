// Package template maps a model's weights to the potentials of a pairwise random field on a graph.
//
// It is a building block; may change.
package template

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/scores"
)

// Template is the form of a model: everything but its weights
// omega = w / kappa. With feature rows X, the potentials are
//
//	nodes:  X U_0 + P X U_1 + ... + P^Hops X U_Hops + b
//	edges:  rho_e W,  W = (A + A') / 2 + c I  for each edge type
//
// P takes the mean over a node's neighbours. A directed type has A in place of
// (A + A') / 2, and so has any edge between two times.
type Template struct {
	Classes   []string        `json:"classes"`
	EdgeTypes []data.EdgeType `json:"edge_types"`
	Weighted  bool            `json:"weighted,omitempty"` // whether the edges had weights in training
	Recipe    feature.Recipe  `json:"recipe"`

	Hops int `json:"hops,omitempty"` // templates of neighbours' features

	// Modulus is the share of each node's entropy that the convexified entropy
	// keeps whole. It is 0 for the plain Bethe entropy, which is not concave.
	Modulus float64 `json:"modulus"`

	// Discount, from 0 to 1, raises the edges' weights to the power 1 - Discount.
	Discount float64 `json:"discount,omitempty"`
}

// Weights names the parts of omega, in their order. It shares omega's memory.
type Weights struct {
	Features [][]float64   // U for each hop from 0: features by classes
	Bias     []float64     // b
	Edges    []EdgeWeights // for each edge type
}

// EdgeWeights are the weights of one edge type.
type EdgeWeights struct {
	Pairs []float64 // A: a row for each class of the source
	Same  *float64  // c
}

// Local reports whether each node's potential depends on its own features alone.
func (t Template) Local() bool {
	return t.Hops == 0 && !slices.ContainsFunc(t.Recipe.Blocks(), func(b feature.Block) bool { return !b.Guarantees().Local })
}

// Size returns d, the number of weights.
func (t Template) Size() int {
	classes := len(t.Classes)
	return ((t.Hops+1)*t.Recipe.Size()+1)*classes + len(t.EdgeTypes)*(classes*classes+1)
}

// Weights cuts a vector of Size weights into its parts.
func (t Template) Weights(omega []float64) Weights {
	take := func(count int) []float64 {
		part := omega[:count:count]
		omega = omega[count:]
		return part
	}
	var w Weights
	classes := len(t.Classes)
	for range t.Hops + 1 {
		w.Features = append(w.Features, take(t.Recipe.Size()*classes))
	}
	w.Bias = take(classes)
	for range t.EdgeTypes {
		w.Edges = append(w.Edges, EdgeWeights{take(classes * classes), &take(1)[0]})
	}
	return w
}

// Tables returns W for each edge type, one after another.
func (t Template) Tables(omega []float64) []float64 {
	classes := len(t.Classes)
	tables := make([]float64, 0, len(t.EdgeTypes)*classes*classes)
	for kind, weights := range t.Weights(omega).Edges {
		for at := range weights.Pairs {
			value := t.paired(kind, weights.Pairs, at)
			if at/classes == at%classes {
				value += *weights.Same
			}
			tables = append(tables, value)
		}
	}
	return tables
}

// tablesBackward is the transpose of Tables. It adds to dst.
func (t Template) tablesBackward(dst Weights, tables []float64) {
	classes := len(t.Classes)
	for kind, weights := range dst.Edges {
		table := tables[kind*classes*classes:]
		for at := range weights.Pairs {
			weights.Pairs[at] += t.paired(kind, table, at)
			if at/classes == at%classes {
				*weights.Same += table[at]
			}
		}
	}
}

// paired returns an entry of a table, made symmetric unless its type is directed.
func (t Template) paired(kind int, table []float64, at int) float64 {
	if t.EdgeTypes[kind].Directed {
		return table[at]
	}
	classes := len(t.Classes)
	return (table[at] + table[at%classes*classes+at/classes]) / 2
}

// Check reports a part that is out of range, or does not fit the others.
func (t Template) Check() error {
	const mostHops = 16
	distinct := slices.Compact(slices.Sorted(slices.Values(t.Classes)))
	switch {
	case len(t.Classes) < 2 || len(distinct) != len(t.Classes):
		return errors.New("a model needs two or more different classes")
	case len(t.EdgeTypes) == 0:
		return errors.New("a model needs an edge type")
	case t.Hops < 0 || t.Hops > mostHops:
		return fmt.Errorf("%d hops are outside 0 to %d", t.Hops, mostHops)
	case !(t.Modulus >= 0 && t.Modulus <= 1):
		return fmt.Errorf("the modulus is %g, outside [0, 1]", t.Modulus)
	case !(t.Discount >= 0 && t.Discount <= 1):
		return fmt.Errorf("the discount of the edges' weights is %g, outside [0, 1]", t.Discount)
	case t.Recipe.Scores != nil && (t.Hops > 0 || !slices.Equal(t.Classes, scores.Of(t.Recipe).Classes())):
		return errors.New("learned scores must be of the model's classes, and cannot have hops")
	}
	return t.Recipe.Check()
}

// Clone returns a deep copy.
func (t Template) Clone() Template {
	t.Classes, t.EdgeTypes = slices.Clone(t.Classes), slices.Clone(t.EdgeTypes)
	t.Recipe = t.Recipe.Clone()
	return t
}

// Labels returns each node's index among the template's classes, data.Unlabelled, or model.Unseen.
func (t Template) Labels(g *data.Graph) []int32 { return lookup.Labels(g, t.Classes) }
