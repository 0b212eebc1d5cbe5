package clique

import (
	"context"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/inference/internal/dual"
)

// Consistency keeps generalised arc consistency: a state stays allowed only while
// every factor has a finite entry for it, among the allowed states of the others.
type Consistency struct {
	Model
	Allowed [][]bool
	Left    []int // how many states each variable has left
	Work    int   // the entries examined so far

	hard      [][]int32 // each variable's factors that forbid something
	pending   []int32
	listed    []bool
	supported [][]bool
	trail     []removal
}

type removal struct{ variable, state int32 }

// NewConsistency allows every state, and has every factor still to examine.
func NewConsistency(m Model) *Consistency {
	c := &Consistency{Model: m, Left: slices.Clone(m.States), hard: make([][]int32, len(m.States)), listed: make([]bool, len(m.Factors))}
	for _, states := range m.States {
		c.Allowed = append(c.Allowed, slices.Repeat([]bool{true}, states))
		c.supported = append(c.supported, make([]bool, states))
	}
	for index, f := range m.Factors {
		if f.Hard() {
			c.list(int32(index))
			for _, variable := range f.Scope {
				c.hard[variable] = append(c.hard[variable], int32(index))
			}
		}
	}
	return c
}

// Consistent returns the states that the evidence and arc consistency allow.
// Evidence is a state for each variable, negative if it is unknown; it may be nil.
func (m Model) Consistent(ctx context.Context, evidence []int32) (Domains, error) {
	c := NewConsistency(m)
	for variable, state := range evidence {
		if state >= 0 {
			c.Fix(int32(variable), state)
		}
	}
	if c.Propagate() != nil {
		return nil, dual.ErrImpossible
	}
	domains := make(Domains, len(m.States))
	for variable, allowed := range c.Allowed {
		for state, ok := range allowed {
			if ok {
				domains[variable] = append(domains[variable], int32(state))
			}
		}
	}
	return domains, ctx.Err()
}

// Constrained reports whether a variable is in a factor that forbids something.
func (c *Consistency) Constrained(variable int32) bool { return len(c.hard[variable]) > 0 }

// Fix forbids all other states of a variable.
func (c *Consistency) Fix(variable, state int32) {
	for other := range int32(c.States[variable]) {
		if other != state {
			c.Forbid(variable, other)
		}
	}
}

// Forbid removes a state, which must not be the variable's last.
func (c *Consistency) Forbid(variable, state int32) {
	if !c.Allowed[variable][state] {
		return
	}
	c.Allowed[variable][state] = false
	c.Left[variable]--
	c.trail = append(c.trail, removal{variable, state})
	for _, index := range c.hard[variable] {
		c.list(index)
	}
}

// Mark returns a point that Undo can go back to.
func (c *Consistency) Mark() int { return len(c.trail) }

// Undo allows the states that were removed since a mark.
func (c *Consistency) Undo(mark int) {
	for _, r := range c.trail[mark:] {
		c.Allowed[r.variable][r.state] = true
		c.Left[r.variable]++
	}
	c.trail = c.trail[:mark]
}

// Propagate restores consistency. If that is impossible, it returns a factor
// that has no finite entry left.
func (c *Consistency) Propagate() (violated *Factor) {
	for len(c.pending) > 0 {
		index := c.pending[0]
		c.pending = c.pending[1:]
		if violated == nil && !c.revise(c.Factors[index]) {
			violated = &c.Factors[index]
		}
		c.listed[index] = false
	}
	return violated
}

func (c *Consistency) list(index int32) {
	if !c.listed[index] {
		c.listed[index] = true
		c.pending = append(c.pending, index)
	}
}

// revise removes the states that a factor does not support, and reports whether it supports any.
func (c *Consistency) revise(f Factor) bool {
	for _, variable := range f.Scope {
		clear(c.supported[variable])
	}
	if !c.support(f.Scope, f.Scores) {
		return false
	}
	for _, variable := range f.Scope {
		for state, ok := range c.supported[variable] {
			if !ok {
				c.Forbid(variable, int32(state))
			}
		}
	}
	return true
}

// support marks the states of the allowed, finite entries of a table, and reports whether it has any.
func (c *Consistency) support(scope []int32, table []float64) (found bool) {
	c.Work++
	if len(scope) == 0 {
		return !math.IsInf(table[0], -1)
	}
	part := len(table) / c.States[scope[0]]
	for state, ok := range c.Allowed[scope[0]] {
		if ok && c.support(scope[1:], table[state*part:][:part]) {
			c.supported[scope[0]][state] = true
			found = true
		}
	}
	return found
}
