package factor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference/internal/clique"
)

// propagation is convex belief propagation. Its network's tables are divided by rho.
type propagation struct {
	*messages
	rho     []float64   // for each factor
	tau     []float64   // for each variable
	beliefs [][]float64 // b, at the start of the messages' values
	anchors [][]float64 // the b on the right of (3): the beliefs, but in the double loop
	floor   float64     // of a centred logarithm; with zeros, a message can fall without end

	sum, before, after []float64 // by state
}

// newPropagation takes over a network.
func newPropagation(n *clique.Network, rho []float64) *propagation {
	const underflow = 1000
	states, most := 0, 0
	for _, own := range n.States {
		states += own
		most = max(most, own)
	}
	p := &propagation{
		messages: newMessages(n, states), rho: rho, tau: make([]float64, len(n.States)), floor: -underflow,
		sum: make([]float64, most), before: make([]float64, most), after: make([]float64, most),
	}
	rest := p.values
	for variable, unary := range n.Unary {
		belief := rest[:copy(rest, unary)]
		rest = rest[len(belief):]
		centre(belief)
		p.beliefs = append(p.beliefs, belief)
		p.floor += slices.Min(belief)
		for _, port := range n.Ports[variable] {
			copy(p.sentBy(port), belief)
		}
	}
	p.anchors = p.beliefs
	for index, f := range n.Factors {
		floats.Scale(1/rho[index], f.Scores)
		low, high := clique.FiniteRange(f.Scores)
		p.floor -= high - low
	}
	return p
}

// update is the update of package inference, with a sum over a factor's other variables.
// At variable i, with K = exp(score / rho) for each factor f:
//
//	M_fi = sum over x_f of K prod_{j != i} q_jf   (1) the message from the factor
//	s_i  = theta_i + sum_f rho_f ln M_fi          (2) the undamped log-belief
//	b_i  = (s_i + tau_i b_i) / (1 + tau_i)        (3) damping
//	q_if = exp(b_i) / M_fi, up to a factor        (4) what i sends to the factor
//
// It returns the residual: how far the marginal softmax(b_i) was from softmax(s_i),
// or from a factor's own view of it, which is proportional to q_if M_fi.
func (p *propagation) update(variable int) (residual float64) {
	belief, tau := p.beliefs[variable], p.tau[variable]
	sum := p.receive(variable) // (1), (2)
	before, after := p.before[:len(sum)], p.after[:len(sum)]
	softmax(before, belief)
	softmax(after, sum)
	residual = floats.Distance(before, after, math.Inf(1))
	for state, anchor := range p.anchors[variable] {
		belief[state] = (sum[state] + tau*anchor) / (1 + tau) // (3)
	}
	p.normalise(belief)
	for nth, port := range p.Ports[variable] {
		logQ, logM := p.sentBy(port), p.receivedAt(variable, nth)
		softmax(after, floats.AddTo(after, logQ, logM))
		residual = max(residual, floats.Distance(before, after, math.Inf(1)))
		p.normalise(floats.SubTo(logQ, belief, logM)) // (4)
	}
	return residual
}

// receive computes a variable's M, and returns its s.
func (p *propagation) receive(variable int) []float64 {
	sum := p.sum[:p.States[variable]]
	copy(sum, p.Unary[variable])
	for nth, port := range p.Ports[variable] {
		logM := p.receivedAt(variable, nth)
		sumOut(logM, p.total(port.Factor, port.Place), port.Stride)
		for state, value := range logM {
			sum[state] += p.rho[port.Factor] * value
		}
	}
	return sum
}

func (p *propagation) normalise(logs []float64) {
	largest := slices.Max(logs)
	for state, value := range logs {
		logs[state] = max(value-largest, p.floor)
	}
}

// logPartition returns sum_i ln Z_i - sum_f rho_f (|f| - 1) ln Z_f, where Z_i sums exp(s_i),
// and Z_f sums K prod_i q_if. At a fixed point it is the objective's value, and
// stationary in the messages.
func (p *propagation) logPartition() float64 {
	total := p.Constant
	for variable := range p.States {
		total += floats.LogSumExp(p.receive(variable))
	}
	for index, f := range p.Factors {
		total -= p.rho[index] * float64(len(f.Scope)-1) * floats.LogSumExp(p.total(int32(index), nowhere))
	}
	return total
}
