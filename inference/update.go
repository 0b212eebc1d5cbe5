package inference

import (
	"math"
	"slices"
)

// update is one step of convex belief propagation: the tree-reweighted update of
// Wainwright, Jaakkola and Willsky, with counting numbers rho and with damping.
// At node i, with potential theta_i, and with K = exp(W) for each edge's table W:
//
//	M_ji = K q_ji                                 (1) the message from neighbour j
//	s_i  = theta_i + sum_j rho_ij ln M_ji         (2) the undamped log-belief
//	b_i  = (s_i + tau_i b_i) / (1 + tau_i)        (3) damping
//	mu_i = softmax(b_i)                           (4) the marginal
//	q_ij = exp(b_i) / M_ji, up to a factor        (5) what i sends to j
//
// With rho = 1 and tau = 0 this is loopy belief propagation. A fixed point is a
// stationary point of the objective of [Marginals], whatever tau is. The residual
// is the most that an update with tau = 0 would change a marginal; but see
// Settings.Damped.
//
// Every vector is over the states, and q and M are kept as logarithms. Node i has
// a seat in the arrays and a port for each edge. The edge's cell holds q_ji before
// the update and q_ij after it. Package kernel does the same in single precision.
func (d *double) update(w *doubleWorker, seat int, ports portRange) {
	copy(w.sum, d.row(d.forward.potential, seat))
	for j, port := range ports.all {
		e := d.endIn[port]
		logQ, logM := d.row(d.forward.cells, d.cellAt(port)), d.row(w.messages, j)
		d.logProduct(logM, d.viewFrom(e), logQ, w.spare) // (1)
		for state, value := range logM {
			w.sum[state] += d.Rho[e.edge()] * value // (2)
		}
		if d.pass == recordPass {
			copy(d.row(d.incoming, port), logQ)
			copy(d.row(d.message, port), logM)
		}
	}

	belief, marginal, tau := d.row(d.forward.belief, seat), d.row(d.marginal, seat), d.tau[seat]
	previous := belief
	if d.anchor != nil { // the double loop holds b_i on the right of (3) fixed
		previous = d.row(d.anchor, seat)
	}
	undamped := w.spare
	softmax(undamped, w.sum)
	for state, value := range w.sum {
		w.residual = max(w.residual, math.Abs(undamped[state]-marginal[state])*d.residualWeight(seat))
		// A b_i of -Inf, left by earlier potentials, would stay so for ever.
		if !math.IsInf(previous[state], -1) {
			value = (value + tau*previous[state]) / (1 + tau) // (3)
		}
		belief[state] = value
	}
	softmax(marginal, belief) // (4)

	for j, port := range ports.all {
		logQuotient(d.row(d.forward.cells, d.cellAt(port)), belief, d.row(w.messages, j)) // (5)
	}
}

// damping returns the factor 0.6 tanh^2(Delta / 4) of
//
//	tau_i = factor * sum_j rho_ij (1 - rho_ij),
//
// where Delta is the largest [Coupling] of any table. With tau = 0 the update
// diverges at moderate coupling. This tau has no proof; see converge.Run.Solve.
func damping(tables []float64, states int) float64 {
	const mostPairs = 1 << 12 // of rows; beyond them, an upper bound on Delta will do
	delta := 0.0
	for table := range slices.Chunk(tables, states*states) {
		delta = max(delta, boundCoupling(table, states, mostPairs))
	}
	t := math.Tanh(delta / 4)
	return 0.6 * t * t
}
