package inference

import (
	"context"

	"gonum.org/v1/gonum/floats"
)

// LogPartition returns the objective's value at the last solution. Like the
// methods below, it panics unless the last Solve succeeded. It and TableCounts
// are of one field, so they also panic if the structure has Times.
//
// It is sum_i ln Z_i + sum_e rho ln Z_e, where Z_i normalises a node's belief
// and Z_e = (mu_i / M_ji)' K (mu_j / M_ij). That is stationary in the messages,
// so its error is of the order of the residual squared.
func (s *Solver) LogPartition() float64 {
	e := s.record(context.Background())
	l := s.layout
	portOf := l.portOf()
	totals := make([]float64, len(l.blocks))
	s.team.Run(len(l.blocks), func(_, task int) {
		sum, zeros, logQ := make([]float64, l.States), make([]float64, l.States), make([]float64, l.States)
		messages := make([]float64, l.blocks[task].slots*l.States)
		l.eachNode(l.blocks[task], func(seat int, ports portRange) {
			for state := range sum {
				sum[state] = s.field.allowed(int(l.nodeIn[seat]), state)
			}
			for nth, port := range ports.all {
				message := messages[nth*l.States:][:l.States]
				e.recorded(port, nil, message)
				for state, value := range message {
					sum[state] += l.Rho[l.endIn[port].edge()] * value
				}
			}
			totals[task] += logDot(sum, zeros)
			// The end visited first sent q = (mu / M) / Z_e, which the other recorded.
			for nth, port := range ports.all {
				if other := int(portOf[l.endIn[port].opposite()]); other > port {
					e.recorded(other, logQ, nil)
					totals[task] -= l.Rho[l.endIn[port].edge()] * logDot(logQ, messages[nth*l.States:])
				}
			}
		})
	})
	total := 0.0
	for _, part := range totals {
		total += part
	}
	return total
}

// TableCounts writes to dst, for each table, the sum of rho mu_e over its
// edges: the derivative of LogPartition with respect to the tables.
func (s *Solver) TableCounts(dst []float64) {
	clear(dst)
	s.record(context.Background()).tableSums(dst, recordPass, false)
}

// Message returns rho ln M: what an edge adds to the log-belief of one of its
// two nodes, up to a constant.
func (s *Solver) Message(edge, node int) []float64 {
	if s.ordered != nil {
		return s.ordered.message(edge, node)
	}
	return s.layout.message(s.record(context.Background()), edge, node)
}

func (l *layout) message(e engine, edge, node int) []float64 {
	at := 2 * edge
	if int(l.Target[edge]) == node {
		at++
	}
	message := make([]float64, l.States)
	e.recorded(int(l.portOf()[at]), nil, message)
	floats.Scale(l.Rho[edge], message)
	return message
}

// Conditioned writes to dst the node potentials with the messages from earlier times
// added. The structure must have Times.
func (s *Solver) Conditioned(dst []float64) { s.ordered.byNode(dst, s.ordered.theta) }
