// Package sharded finds the marginals of a field whose nodes are dealt into shards.
// With K = exp(W), a shard does this in a round:
//
//	theta'_i = theta_i + sum over its cut edges of rho ln M,   M = K q for the q received
//	mu       = the marginals of theta' on its inner edges
//	b_i      = (ln mu_i + tau_i b_i) / (1 + tau_i)
//	q sent   is proportional to exp(b_i) / M
//
// Here tau_i sums 1.2 tanh^2(Delta / 4) rho (1 - rho) over the cut edges. That is twice the
// damping of package inference, since all shards move at once. A fixed point is that of
// [inference.Marginals] on the whole field, but convergence is not proved.
//
// This is a building block; may change.
package sharded

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data/shard"
	"github.com/ballast-ml/ballast/inference"
)

// least keeps logarithms and quotients finite in single precision.
const least = 1e-37

// Field is a shard's part of a field.
type Field struct {
	inference.Potentials
	States   int
	Settings inference.Settings // for the inner edges

	// By arc. An arc whose Rho is 0 is no part of the field.
	TableOf []int32
	Rho     []float64
}

// State is what a shard keeps from round to round. Its zero value is the start.
type State struct {
	Rounds           int
	Beliefs, Earlier []float64 // b after the last round and before it, nodes by states
}

// Progress is what a round changed.
type Progress struct {
	Changed  int     // nodes whose class changed, or is heading for a change
	Residual float64 // the largest change of a marginal
}

// Round finds the next beliefs, and sends their messages. The first round receives nothing.
func (f *Field) Round(ctx context.Context, arcs *shard.Arcs, last State, mail shard.Mail) (State, Progress, error) {
	k := f.States
	inner := f.inner(arcs)
	messages := slices.Repeat([]float32{1}, len(arcs.Node)*k)
	if last.Rounds > 0 {
		if err := f.receive(arcs, mail, inner.Node, messages); err != nil {
			return last, Progress{}, err
		}
	}
	result, err := inference.Marginals(ctx, inner, f.Settings)
	if err != nil {
		return last, Progress{}, err
	}
	next := result.Marginals
	for at, marginal := range next {
		next[at] = math.Log(max(least, marginal))
	}
	if last.Rounds > 0 {
		f.damp(arcs, next, last.Beliefs)
	}
	return State{last.Rounds + 1, next, last.Beliefs}, last.progress(next, k), f.send(arcs, mail, next, messages)
}

// send sends q over each cut arc.
func (f *Field) send(arcs *shard.Arcs, mail shard.Mail, beliefs []float64, messages []float32) error {
	k := f.States
	marginals, q := Marginals(beliefs, k), make([]float64, k)
	for node, state := range f.Evidence {
		if state != inference.Free {
			clear(marginals[node*k:][:k])
			marginals[node*k+int(state)] = 1
		}
	}
	return arcs.Cut().Send(mail, k, func(arc int, row []float32) {
		for state, marginal := range marginals[int(arcs.Node[arc])*k:][:k] {
			q[state] = marginal / float64(messages[arc*k+state])
		}
		scale := 1 / floats.Sum(q)
		for state, value := range q {
			row[state] = float32(scale * value)
		}
	})
}

// inner returns the field of the inner edges, with node potentials of its own.
func (f *Field) inner(arcs *shard.Arcs) inference.Field {
	field := inference.Field{Structure: inference.Structure{Nodes: len(f.Node) / f.States, States: f.States}, Potentials: f.Potentials}
	field.Node = slices.Clone(f.Node)
	for arc := arcs.Start[arcs.Shard]; arc < arcs.Start[arcs.Shard+1]; arc += 2 {
		if f.Rho[arc] > 0 {
			field.Source, field.Target = append(field.Source, arcs.Node[arc]), append(field.Target, arcs.Node[arc+1])
			field.TableOf, field.Rho = append(field.TableOf, f.TableOf[arc]), append(field.Rho, f.Rho[arc])
		}
	}
	return field
}

// receive sets M for each cut arc, and adds rho ln M to its node's potentials.
func (f *Field) receive(arcs *shard.Arcs, mail shard.Mail, potentials []float64, messages []float32) error {
	k := f.States
	factors := slices.Clone(f.Tables)
	for table := range slices.Chunk(factors, k*k) {
		largest := slices.Max(table)
		for at, value := range table {
			table[at] = math.Exp(value - largest)
		}
	}
	return arcs.Cut().Receive(mail, k, func(arc int, q []float32) {
		if f.Rho[arc] == 0 {
			return
		}
		table, own, other := factors[int(f.TableOf[arc])*k*k:], 1, k
		if arcs.Out[arc] {
			own, other = k, 1
		}
		for state := range k {
			message := least
			for far, value := range q {
				message += table[state*own+far*other] * float64(value)
			}
			messages[arc*k+state] = float32(message)
			potentials[int(arcs.Node[arc])*k+state] += f.Rho[arc] * math.Log(message)
		}
	})
}

// damp moves next towards the last beliefs.
func (f *Field) damp(arcs *shard.Arcs, next, last []float64) {
	k := f.States
	var strength []float64
	for table := range slices.Chunk(f.Tables, k*k) {
		strength = append(strength, 1.2*math.Pow(math.Tanh(inference.Coupling(table, k)/4), 2))
	}
	damping := arcs.Sums(len(next)/k, func(arc int) float64 {
		if arcs.Inner(arc) || f.Rho[arc] == 0 {
			return 0
		}
		return strength[f.TableOf[arc]] * f.Rho[arc] * (1 - f.Rho[arc])
	})
	for node, tau := range damping {
		row, before := next[node*k:][:k], last[node*k:][:k]
		for state := range row {
			row[state] = (row[state] + tau*before[state]) / (1 + tau)
		}
		floats.AddConst(-floats.LogSumExp(row), row)
	}
}

// progress extends each node's trend to see whether its class will change. It looks ahead by as many
// rounds as have run, since a slow run has further to go. The trend is taken over two rounds, so
// that the oscillation of strong couplings cancels.
func (s State) progress(next []float64, k int) (p Progress) {
	if s.Earlier == nil {
		return Progress{len(next) / k, 1}
	}
	horizon, ahead := float64(max(10, s.Rounds)), make([]float64, k)
	for at := 0; at < len(next); at += k {
		row, before, earlier := next[at:][:k], s.Beliefs[at:][:k], s.Earlier[at:][:k]
		for state := range row {
			ahead[state] = row[state] + horizon*(row[state]-earlier[state])/2
			p.Residual = max(p.Residual, math.Abs(math.Exp(row[state])-math.Exp(before[state])))
		}
		if class := floats.MaxIdx(row); class != floats.MaxIdx(before) || class != floats.MaxIdx(ahead) {
			p.Changed++
		}
	}
	return p
}

// Marginals returns the softmax of each node's beliefs.
func Marginals(beliefs []float64, states int) []float64 {
	marginals := slices.Clone(beliefs)
	for row := range slices.Chunk(marginals, states) {
		total := floats.LogSumExp(row)
		for state, belief := range row {
			row[state] = math.Exp(belief - total)
		}
	}
	return marginals
}
