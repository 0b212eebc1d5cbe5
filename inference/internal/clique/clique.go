// Package clique holds factors over any number of variables, in the forms that
// elimination, message passing and search share.
package clique

import (
	"math"
	"slices"
)

// Factor adds Weight times one of its Scores to a labelling's score. The last
// variable of its scope varies fastest, and -Inf forbids.
type Factor struct {
	Scope  []int32
	Scores []float64
	Weight float64
}

// Hard reports whether the factor forbids anything.
func (f Factor) Hard() bool { return slices.Contains(f.Scores, math.Inf(-1)) }

// Model is a sum of factors.
type Model struct {
	States  []int // for each variable
	Factors []Factor
}

// plain is the form of package factor's Factor, which this package cannot import.
type plain = struct {
	Scope  []int32
	Scores []float64
}

// Of returns the model of some unweighted factors. It shares their memory.
func Of[F ~plain](states []int, factors []F) Model {
	m := Model{States: states}
	for _, f := range factors {
		m.Factors = append(m.Factors, Factor{plain(f).Scope, plain(f).Scores, 1})
	}
	return m
}

// Pairwise returns the model of a field: a row of scores for each node, and a
// weighted table for each edge. It shares their memory.
func Pairwise(states int, rows []float64, source, target []int32, weights []float64, table func(edge int) []float64) Model {
	m := Model{States: slices.Repeat([]int{states}, len(rows)/states)}
	for node := range m.States {
		m.Factors = append(m.Factors, Factor{[]int32{int32(node)}, rows[node*states:][:states], 1})
	}
	for edge, weight := range weights {
		m.Factors = append(m.Factors, Factor{[]int32{source[edge], target[edge]}, table(edge), weight})
	}
	return m
}

// Entry returns the place of a labelling in the table over a scope.
func Entry(states []int, scope, labels []int32) (entry int) {
	for _, variable := range scope {
		entry = entry*states[variable] + int(labels[variable])
	}
	return entry
}

// FiniteRange returns the lowest and the highest finite score, or zeros if there is none.
func FiniteRange(scores []float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, score := range scores {
		if !math.IsInf(score, -1) {
			low, high = min(low, score), max(high, score)
		}
	}
	if low > high {
		return 0, 0
	}
	return low, high
}

// Domains list each variable's allowed states, in order. A variable with only one is fixed.
type Domains [][]int32

// Free returns the variables of a scope that are not fixed, in a new slice.
func (d Domains) Free(scope []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(scope), func(variable int32) bool { return len(d[variable]) == 1 })
}

// Entries returns the size of a table over the allowed states of a scope.
func (d Domains) Entries(scope []int32) float64 {
	size := 1.0
	for _, variable := range scope {
		size *= float64(len(d[variable]))
	}
	return size
}

// AddTo adds a factor to a table over the allowed states of a scope, whose last
// variable varies fastest. The scope must hold all of the factor's free variables.
func (m Model) AddTo(table []float64, scope []int32, f Factor, domains Domains) {
	strides := make([]int, len(scope)) // in the factor's table; 0 for a variable that it lacks
	offset, stride := 0, 1
	for _, variable := range slices.Backward(f.Scope) {
		if place := slices.Index(scope, variable); place >= 0 {
			strides[place] = stride
		} else {
			offset += stride * int(domains[variable][0])
		}
		stride *= m.States[variable]
	}
	f.addFrom(offset, table, scope, strides, domains)
}

func (f Factor) addFrom(offset int, table []float64, scope []int32, strides []int, domains Domains) {
	if len(scope) == 0 {
		table[0] += f.Weight * f.Scores[offset]
		return
	}
	domain := domains[scope[0]]
	part := len(table) / len(domain)
	for index, state := range domain {
		f.addFrom(offset+int(state)*strides[0], table[index*part:][:part], scope[1:], strides[1:], domains)
	}
}
