package factor

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference/internal/clique"
)

// descent lowers the dual of the local polytope's linear programme,
//
//	sum_i max (theta_i - sum_f q_if) + sum_f max (score_f + sum_i q_if),
//
// which is at least every labelling's score, whatever the messages q are. It is
// sequential tree-reweighted message passing, for factors (Kolmogorov, 2015).
// Variable i takes each factor's max-marginal M_fi, and with b_i = theta_i + sum_f M_fi sends
//
//	q_if = share_if b_i - M_fi.
//
// The factors that have a variable still to come share b_i equally, and the rest get none.
type descent struct {
	*messages
	beliefs [][]float64 // b, when each variable was last visited
}

func newDescent(n *clique.Network) *descent {
	d := &descent{messages: newMessages(n, 0)}
	for _, unary := range n.Unary {
		d.beliefs = append(d.beliefs, slices.Clone(unary))
	}
	return d
}

// sweep passes forward and then backward.
func (d *descent) sweep(ctx context.Context) error {
	for variable := 0; variable < len(d.States) && ctx.Err() == nil; variable++ {
		d.update(variable, true)
	}
	for variable := len(d.States) - 1; variable >= 0 && ctx.Err() == nil; variable-- {
		d.update(variable, false)
	}
	return ctx.Err()
}

func (d *descent) update(variable int, forward bool) {
	belief := d.beliefs[variable]
	copy(belief, d.Unary[variable])
	ahead, behind := 0, 0
	for nth, port := range d.Ports[variable] {
		received := d.receivedAt(variable, nth)
		maxOut(received, d.total(port.Factor, port.Place), port.Stride)
		centre(received)
		floats.Add(belief, received)
		if d.leadsOn(port, forward) {
			ahead++
		}
		if d.leadsOn(port, !forward) {
			behind++
		}
	}
	centre(belief)
	for nth, port := range d.Ports[variable] {
		share := 0.0
		if d.leadsOn(port, forward) {
			share = 1 / float64(max(ahead, behind))
		}
		sent := d.sentBy(port)
		for state, value := range d.receivedAt(variable, nth) {
			sent[state] = share*belief[state] - value
		}
	}
}

// leadsOn reports whether a port's factor has a variable that comes later in a pass.
func (d *descent) leadsOn(port clique.Port, forward bool) bool {
	if forward {
		return int(port.Place) < len(d.Factors[port.Factor].Scope)-1
	}
	return port.Place > 0
}

// bound returns the dual's value, and the sum of the sizes of its terms.
func (d *descent) bound() (value, size float64) {
	value, size = d.Constant, math.Abs(d.Constant)
	add := func(term float64) {
		value += term
		size += math.Abs(term)
	}
	var rest []float64
	for variable, unary := range d.Unary {
		rest = append(rest[:0], unary...)
		for _, port := range d.Ports[variable] {
			floats.Sub(rest, d.sentBy(port))
		}
		add(slices.Max(rest))
	}
	for index := range int32(len(d.Factors)) {
		add(slices.Max(d.total(index, nowhere)))
	}
	return value, size
}

// decode labels the variables in order, each with its best state given the labels of
// those before it and the messages of those after it. The result may be forbidden.
func (d *descent) decode() []int32 {
	labels := make([]int32, len(d.States))
	var sum []float64
	for variable, unary := range d.Unary {
		sum = append(sum[:0], unary...)
		for _, port := range d.Ports[variable] {
			row := clique.Entry(d.States, d.Factors[port.Factor].Scope[:port.Place], labels)
			part := port.Stride * len(sum)
			best := d.receivedAt(variable, 0)
			maxOut(best, d.total(port.Factor, port.Place)[row*part:][:part], port.Stride)
			floats.Add(sum, best)
		}
		labels[variable] = int32(floats.MaxIdx(sum))
	}
	return labels
}
