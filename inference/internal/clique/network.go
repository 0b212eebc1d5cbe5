package clique

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
)

// A factor with more entries than this absorbs no smaller one, since each would cost a pass over it.
const largestHost = 1 << 12

// Network is a model reduced to its allowed states, which it numbers from 0.
// Each factor has weight 1, two or more free variables in rising order, and a
// finite entry for each of their states.
type Network struct {
	Model
	Unary    [][]float64 // for each variable; finite
	Constant float64
	Ports    [][]Port // for each variable
	Domains  Domains  // the original state for each of the network's
}

// Port is a variable's place in a factor.
type Port struct {
	Factor, Place int32
	Stride        int // between its states, in the factor's table
}

// Reduce applies the evidence and arc consistency, and adds each factor to another
// whose scope holds its own. Every labelling that is possible keeps its score.
func (m Model) Reduce(ctx context.Context, evidence []int32) (*Network, error) {
	domains, err := m.Consistent(ctx, evidence)
	if err != nil {
		return nil, err
	}
	n := m.restrict(domains)
	// A sum of factors can forbid a state that each of them supports, so repeat.
	for {
		whole := n.Whole()
		left, err := whole.Consistent(ctx, nil)
		if err != nil {
			return nil, err
		}
		if slices.EqualFunc(left, n.States, func(domain []int32, states int) bool { return len(domain) == states }) {
			return n, nil
		}
		before := n.Domains
		n = whole.restrict(left)
		for variable, domain := range left {
			for index, state := range domain {
				domain[index] = before[variable][state]
			}
		}
	}
}

func (m Model) restrict(domains Domains) *Network {
	n := &Network{Domains: domains, Ports: make([][]Port, len(domains))}
	for _, domain := range domains {
		n.States = append(n.States, len(domain))
		n.Unary = append(n.Unary, make([]float64, len(domain)))
	}
	scopes, order := make([][]int32, len(m.Factors)), make([]int, len(m.Factors))
	for index, f := range m.Factors {
		scopes[index], order[index] = domains.Free(f.Scope), index
		slices.Sort(scopes[index])
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(scopes[b]), len(scopes[a])) })
	constant, byScope := []float64{0}, map[string]Factor{}
	for _, index := range order {
		host := Factor{Scope: scopes[index]}
		switch len(host.Scope) {
		case 0:
			host.Scores = constant
		case 1:
			host.Scores = n.Unary[host.Scope[0]]
		default:
			host = n.hostFor(host.Scope, byScope)
		}
		m.AddTo(host.Scores, host.Scope, m.Factors[index], domains)
	}
	n.Constant = constant[0]
	return n
}

// hostFor finds or makes a factor that holds a scope. Longer scopes must come first.
func (n *Network) hostFor(scope []int32, byScope map[string]Factor) Factor {
	var key []byte
	for _, variable := range scope {
		key = binary.AppendUvarint(key, uint64(variable))
	}
	if f, ok := byScope[string(key)]; ok {
		return f
	}
	rarest := slices.MinFunc(scope, func(a, b int32) int { return cmp.Compare(len(n.Ports[a]), len(n.Ports[b])) })
	for _, port := range n.Ports[rarest] {
		f := n.Factors[port.Factor]
		if len(f.Scope) == len(scope) {
			break
		}
		lacks := func(variable int32) bool { return !slices.Contains(f.Scope, variable) }
		if len(f.Scores) <= largestHost && !slices.ContainsFunc(scope, lacks) {
			return f
		}
	}
	size := 1
	for place, variable := range slices.Backward(scope) {
		n.Ports[variable] = append(n.Ports[variable], Port{int32(len(n.Factors)), int32(place), size})
		size *= n.States[variable]
	}
	f := Factor{Scope: scope, Scores: make([]float64, size), Weight: 1}
	n.Factors = append(n.Factors, f)
	byScope[string(key)] = f
	return f
}

// Whole returns the network with its constant and its unary scores as factors. It shares their tables.
func (n *Network) Whole() Model {
	factors := append(slices.Clip(n.Factors), Factor{Scores: []float64{n.Constant}, Weight: 1})
	for variable, scores := range n.Unary {
		factors = append(factors, Factor{Scope: []int32{int32(variable)}, Scores: scores, Weight: 1})
	}
	return Model{States: n.States, Factors: factors}
}

// Score returns the score of a labelling in the network's states.
func (n *Network) Score(labels []int32) float64 {
	score := n.Constant
	for variable, state := range labels {
		score += n.Unary[variable][state]
	}
	for _, f := range n.Factors {
		score += f.Scores[Entry(n.States, f.Scope, labels)]
	}
	return score
}

// Original returns a labelling in the model's states.
func (n *Network) Original(labels []int32) []int32 {
	original := make([]int32, len(labels))
	for variable, state := range labels {
		original[variable] = n.Domains[variable][state]
	}
	return original
}

// Own is the inverse of Original. It gives the first state for one that is not allowed.
func (n *Network) Own(original []int32) []int32 {
	labels := make([]int32, len(original))
	for variable, state := range original {
		labels[variable] = int32(max(0, slices.Index(n.Domains[variable], state)))
	}
	return labels
}
