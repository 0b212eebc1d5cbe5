// Package inference finds marginals and most probable labellings of pairwise
// Markov random fields, on the local polytope.
//
// A [Field] is a [Structure] with [Potentials]. [Marginals] maximises the
// expected score plus a convexified Bethe entropy, by the belief propagation of
// update.go; a [Solver] does the same repeatedly, from warm starts, and
// differentiates the result. [MAP] is the limit with no entropy. Nodes that have
// times are taken in their order. No result depends on the number of workers.
package inference

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference/internal/dual"
	"github.com/ballast-ml/ballast/inference/parallel"
)

// Free stands in Potentials.Evidence for a node whose state is not known.
const Free = -1

// ErrImpossible means that the zeros and the evidence rule out every labelling.
var ErrImpossible = dual.ErrImpossible

// Structure is the part of a field that stays fixed while weights change.
// Parallel edges are separate factors; self loops are not allowed.
type Structure struct {
	Nodes, States  int
	Source, Target []int32
	TableOf        []int32   // each edge's table; nil if all use table 0
	Rho            []float64 // each edge's counting number, in (0, 1]

	// Times, by node, make inference go in their order, so that no node depends on a later
	// one. An edge between two times sends a message to its later end alone. Nil means one time.
	Times []float64
}

// SpansTimes reports whether some edge joins two times. The marginals are then
// not those of one field, and what is proved of those does not carry over.
func (s Structure) SpansTimes() bool {
	for edge := 0; s.Times != nil && edge < len(s.Source); edge++ {
		if s.isArc(edge) {
			return true
		}
	}
	return false
}

// WithinTimes returns the structure without its Times, and without the edges between them.
func (s Structure) WithinTimes() Structure {
	within := Structure{Nodes: s.Nodes, States: s.States}
	for edge, source := range s.Source {
		if s.Times == nil || !s.isArc(edge) {
			within.addEdge(source, s.Target[edge], s.tableOf(edge), s.Rho[edge])
		}
	}
	return within
}

// Potentials are natural logarithms; -Inf forbids a state or a pair of states.
// A labelling y scores
//
//	sum_i Node[i][y_i] + sum_e Rho[e] * Tables[TableOf[e]][y_source][y_target].
type Potentials struct {
	Node     []float64 // Nodes by States
	Tables   []float64 // each States by States, a row for each state of the source
	Evidence []int32   // each node's known state, or Free; nil if none is known
	Revealed Revealed
}

// Revealed are states that become known once their time has passed, for a structure with
// Times. A node after the horizon receives those of all earlier nodes. No other node receives any.
type Revealed struct {
	States  []int32 // by node, or Free; nil if there are none
	Horizon float64
}

// Field is a pairwise Markov random field.
type Field struct {
	Structure
	Potentials
}

// Table returns the table of an edge, not yet multiplied by its Rho.
func (f Field) Table(edge int) []float64 {
	size := f.States * f.States
	return f.Tables[f.tableOf(edge)*size:][:size]
}

func (s Structure) degrees() []int32 {
	return data.Edges{Source: s.Source, Target: s.Target}.Degrees(s.Nodes)
}

func (s Structure) tableOf(edge int) int {
	if s.TableOf == nil {
		return 0
	}
	return int(s.TableOf[edge])
}

// allowed returns a node's potential for a state, or -Inf if evidence rules
// the state out.
func (f Field) allowed(node, state int) float64 {
	if f.Evidence != nil && f.Evidence[node] != Free && int(f.Evidence[node]) != state {
		return math.Inf(-1)
	}
	return f.Node[node*f.States+state]
}

// Score returns the score of a labelling: -Inf if it contradicts the evidence.
func (f Field) Score(labels []int32) float64 {
	score := 0.0
	for node, state := range labels {
		score += f.allowed(node, int(state))
	}
	for edge, rho := range f.Rho {
		score += rho * f.Table(edge)[int(labels[f.Source[edge]])*f.States+int(labels[f.Target[edge]])]
	}
	return score
}

// Validate reports the first size or value that breaks the rules of
// [Structure] and [Potentials].
func (f Field) Validate() error {
	tables, err := f.Structure.check()
	if err != nil {
		return err
	}
	return f.Potentials.check(f.Nodes, f.States, tables, nil)
}

// check returns the number of tables that the edges need.
func (s Structure) check() (tables int, err error) {
	edges := len(s.Source)
	if s.Nodes < 0 || s.States < 1 {
		return 0, fmt.Errorf("a field cannot have %d nodes of %d states", s.Nodes, s.States)
	}
	if len(s.Target) != edges || len(s.Rho) != edges || (s.TableOf != nil && len(s.TableOf) != edges) {
		return 0, fmt.Errorf("%d sources, but %d targets, %d counting numbers and %d table indices",
			edges, len(s.Target), len(s.Rho), len(s.TableOf))
	}
	if s.Times != nil && (len(s.Times) != s.Nodes || slices.ContainsFunc(s.Times, math.IsNaN)) {
		return 0, fmt.Errorf("the times must be %d numbers, one for each node", s.Nodes)
	}
	for edge, source := range s.Source {
		target := s.Target[edge]
		switch {
		case min(source, target) < 0 || int(max(source, target)) >= s.Nodes || source == target:
			return 0, fmt.Errorf("edge %d joins %d and %d, not two different nodes below %d", edge, source, target, s.Nodes)
		case !(s.Rho[edge] > 0 && s.Rho[edge] <= 1):
			return 0, fmt.Errorf("edge %d has the counting number %g, outside (0, 1]", edge, s.Rho[edge])
		case s.tableOf(edge) < 0:
			return 0, fmt.Errorf("edge %d has a negative table index", edge)
		}
		tables = max(tables, s.tableOf(edge)+1)
	}
	return tables, nil
}

func (p Potentials) check(nodes, states, tables int, team *parallel.Team) error {
	if len(p.Node) != nodes*states {
		return fmt.Errorf("%d node potentials, not %d by %d", len(p.Node), nodes, states)
	}
	if size := states * states; len(p.Tables) < tables*size || len(p.Tables)%size != 0 {
		return fmt.Errorf("%d table entries, not %d or more tables of %d by %d", len(p.Tables), tables, states, states)
	}
	if p.Evidence != nil && len(p.Evidence) != nodes {
		return fmt.Errorf("evidence for %d nodes, not %d", len(p.Evidence), nodes)
	}
	outside := func(state int32) bool { return state < Free || int(state) >= states }
	if r := p.Revealed.States; r != nil && (len(r) != nodes || slices.ContainsFunc(r, outside)) {
		return fmt.Errorf("the revealed states must be %d, each Free or below %d", nodes, states)
	}
	for node, state := range p.Evidence {
		if outside(state) {
			return fmt.Errorf("node %d has the evidence %d, not a state below %d", node, state, states)
		}
		if state != Free && math.IsInf(p.Node[node*states+int(state)], -1) {
			return ErrImpossible
		}
	}
	var unbounded, impossible atomic.Bool
	team.Ranges(nodes, nodesPerTask, func(from, to int) {
		for row := range slices.Chunk(p.Node[from*states:to*states], states) {
			if largest := slices.Max(row); math.IsInf(largest, -1) {
				impossible.Store(true)
			} else if !(largest <= math.MaxFloat64) {
				unbounded.Store(true)
			}
		}
	})
	if unbounded.Load() || (len(p.Tables) > 0 && !(slices.Max(p.Tables) <= math.MaxFloat64)) {
		return errors.New("a potential is NaN or +Inf")
	}
	if impossible.Load() {
		return ErrImpossible
	}
	return nil
}
