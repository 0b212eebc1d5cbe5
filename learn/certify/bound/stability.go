package bound

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/inference"
)

// Theorem4 bounds the collective stability of a model whose objective is
// kappa-strongly convex in the 1-norm: 2 sqrt(weightNorm groundings / kappa). In a
// pairwise model the groundings at a node are the largest degree plus one.
func Theorem4(weightNorm float64, groundings int, kappa float64) (float64, error) {
	if err := cmp.Or(atLeast(0, "the norm of the weights", weightNorm), atLeast(1, "the number of groundings", groundings), positive("kappa", kappa)); err != nil {
		return 0, err
	}
	return up(2 * math.Sqrt(weightNorm*float64(groundings)/kappa)), nil
}

// Corollary1 is [Theorem4] for every model whose weights lie within a radius.
func Corollary1(radius float64, groundings int, kappa float64) (float64, error) {
	return Theorem4(radius, groundings, kappa)
}

// DegreeFree bounds collective stability by sqrt(nodes oscillation / modulus), on
// any graph. The oscillation bounds max - min of the change in one node's
// potential, and the modulus is that of [inference.Structure.CountingNumbers].
func DegreeFree(nodes int, oscillation, modulus float64) (float64, error) {
	if err := cmp.Or(atLeast(1, "the number of nodes", nodes), atLeast(0, "the oscillation", oscillation), positive("the modulus", modulus)); err != nil {
		return 0, err
	}
	return up(math.Sqrt(float64(nodes) * oscillation / modulus)), nil
}

// ErrNoContraction means that the coupling is too strong for [Contraction], or so
// nearly that its iteration did not settle.
var ErrNoContraction = errors.New("the coupling is too strong for the contraction proof")

// Contraction bounds how far the marginals of all nodes together can move when
// one node's potential changes in any way. The bound does not grow with the graph.
// With Delta the largest [inference.Coupling] of the tables and t = tanh(Delta / 4),
// it is 2 + Delta max_s sum_f v[f: s->.], for a v that is verified to satisfy
//
//	v[e: l->j] >= rho_e / 2 + t (rho_e sum_{f != e} v[f: j->.] + (1 - rho_e) v[e: j->l]).
func Contraction(ctx context.Context, structure inference.Structure, tables []float64) (float64, error) {
	const (
		settled, diverged = 1e-8, 1e6
		margin            = 1 + 1e-6
		leastSteps, work  = 200, 20_000_000 // in visits to an edge
	)
	delta, err := coupling(structure, tables)
	if err != nil {
		return 0, err
	}
	if len(structure.Rho) == 0 {
		return 2, nil
	}
	r := reach{Structure: structure, t: up(math.Tanh(delta / 4)), along: make([][2]float64, len(structure.Rho)), from: make([]float64, structure.Nodes)}
	rise := math.Inf(1)
	for steps := max(leastSteps, work/len(r.along)); steps > 0 && rise > settled; steps-- {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		rise = r.step(true)
		if slices.Max(r.from) > diverged {
			return 0, ErrNoContraction
		}
	}
	// If the next step would add at most rise * rho / 2, then v / (1 - rise) is a solution.
	rise = r.step(false)
	if rise >= 1 {
		return 0, ErrNoContraction
	}
	r.scale(margin / (1 - rise))
	if r.step(false) > 0 {
		return 0, ErrNoContraction
	}
	return 2 + up(delta*slices.Max(r.from)), nil
}

// coupling checks a structure with its tables, and returns Delta.
func coupling(s inference.Structure, tables []float64) (delta float64, err error) {
	if s.Nodes < 0 || s.States < 1 {
		return 0, fmt.Errorf("a field cannot have %d nodes of %d states", s.Nodes, s.States)
	}
	// With one state a node, checking the edges takes little memory.
	size := s.States * s.States
	narrow := inference.Field{Structure: s, Potentials: inference.Potentials{Node: make([]float64, s.Nodes), Tables: make([]float64, len(tables)/size)}}
	narrow.States = 1
	if err := narrow.Validate(); err != nil {
		return 0, err
	}
	if len(tables)%size != 0 || slices.ContainsFunc(tables, func(entry float64) bool { return math.IsNaN(entry - entry) }) {
		return 0, fmt.Errorf("the tables must be finite, and each %d by %d", s.States, s.States)
	}
	for table := range slices.Chunk(tables, size) {
		delta = max(delta, inference.Coupling(table, s.States))
	}
	return delta, nil
}

// reach is v: how much a unit of change in a message can move all the marginals.
type reach struct {
	inference.Structure
	t     float64
	along [][2]float64 // by edge: from its source, and from its target
	from  []float64    // by node: the sum over its edges, before the last step
}

// step returns the most by which the right-hand side exceeds v, in units of
// rho / 2. To advance is to replace v by it.
func (r reach) step(advance bool) (rise float64) {
	clear(r.from)
	for edge, v := range r.along {
		r.from[r.Source[edge]] += v[0]
		r.from[r.Target[edge]] += v[1]
	}
	for edge, v := range r.along {
		rho := r.Rho[edge]
		forth := rho/2 + r.t*(rho*(r.from[r.Target[edge]]-v[1])+(1-rho)*v[1])
		back := rho/2 + r.t*(rho*(r.from[r.Source[edge]]-v[0])+(1-rho)*v[0])
		rise = max(rise, 2*max(forth-v[0], back-v[1])/rho)
		if advance {
			r.along[edge] = [2]float64{forth, back}
		}
	}
	return rise
}

func (r reach) scale(factor float64) {
	for edge, v := range r.along {
		r.along[edge] = [2]float64{factor * v[0], factor * v[1]}
	}
}
