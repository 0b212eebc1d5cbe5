package factor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference/internal/clique"
)

// nowhere stands for no place in a scope.
const nowhere = -1

// messages holds ln q_if, which each variable i sends to each of its factors f.
type messages struct {
	*clique.Network
	values   []float64     // all of them, after any room that was asked for
	sent     [][][]float64 // by factor, then place: slices of values
	received []float64     // ln M_fi, for the ports of one variable
	table    []float64
}

// newMessages leaves room for so many other values at the start.
func newMessages(n *clique.Network, room int) *messages {
	m := &messages{Network: n, sent: make([][][]float64, len(n.Factors))}
	total, widest, largest := room, 0, 1
	for variable, ports := range n.Ports {
		total += len(ports) * n.States[variable]
		widest = max(widest, len(ports)*n.States[variable])
	}
	m.values, m.received = make([]float64, total), make([]float64, widest)
	rest := m.values[room:]
	for index, f := range n.Factors {
		largest = max(largest, len(f.Scores))
		for _, variable := range f.Scope {
			m.sent[index] = append(m.sent[index], rest[:n.States[variable]])
			rest = rest[n.States[variable]:]
		}
	}
	m.table = make([]float64, largest)
	return m
}

func (m *messages) sentBy(port clique.Port) []float64 { return m.sent[port.Factor][port.Place] }

// receivedAt returns the room for what a variable receives at its nth port.
func (m *messages) receivedAt(variable, nth int) []float64 {
	return m.received[nth*m.States[variable]:][:m.States[variable]]
}

// total returns a factor's table plus the messages of all places but one, until the next call.
func (m *messages) total(factor, except int32) []float64 {
	table := m.table[:1]
	table[0] = 0
	for place, message := range m.sent[factor] {
		rows, states := len(table), len(message)
		table = table[:rows*states]
		for row := rows - 1; row >= 0; row-- { // backward, so that it can grow in place
			sum, entries := table[row], table[row*states:][:states]
			for state, value := range message {
				if int32(place) == except {
					value = 0
				}
				entries[state] = sum + value
			}
		}
	}
	floats.Add(table, m.Factors[factor].Scores)
	return table
}

// maxOut sets dst to the largest entry of a table for each state of one variable.
func maxOut(dst, table []float64, stride int) {
	for state := range dst {
		largest := math.Inf(-1)
		for start := state * stride; start < len(table); start += stride * len(dst) {
			for _, value := range table[start:][:stride] {
				if value > largest {
					largest = value
				}
			}
		}
		dst[state] = largest
	}
}

// sumOut is maxOut with ln sum exp in place of max. Each state must have a finite entry.
func sumOut(dst, table []float64, stride int) {
	const negligible = -60 // e^-60 times MaxEntries is below the rounding of 1
	maxOut(dst, table, stride)
	for state, largest := range dst {
		sum := 0.0
		for start := state * stride; start < len(table); start += stride * len(dst) {
			for _, value := range table[start:][:stride] {
				if value == largest {
					sum++
				} else if value-largest > negligible {
					sum += math.Exp(value - largest)
				}
			}
		}
		dst[state] += math.Log(sum)
	}
}

// centre moves the largest logarithm to 0.
func centre(logs []float64) { floats.AddConst(-slices.Max(logs), logs) }

// softmax sets dst = exp(logits) / sum of exp(logits). The two may be one slice.
func softmax(dst, logits []float64) {
	largest, total := slices.Max(logits), 0.0
	for state, value := range logits {
		dst[state] = math.Exp(value - largest)
		total += dst[state]
	}
	for state := range logits {
		dst[state] /= total
	}
}
