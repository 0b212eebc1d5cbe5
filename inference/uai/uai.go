// Package uai reads Markov and Bayesian networks and evidence, and writes results,
// in the text formats of the UAI inference competitions.
//
// A file may have up to 2^24 variables of up to 65,536 states, and 2^26 factors. Its
// tables and states may come to 2^27 numbers (1 GiB). [ReadNetwork] reads any such
// file, and [Read] those that make a pairwise field.
package uai

import (
	"fmt"
	"io"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/factor"
)

// Network is a file's factors, with any evidence that has been read for it. A
// labelling's score is the natural logarithm of the product of all the factors.
type Network struct {
	factor.Graph
	Warnings []string // what suggests that the file means something else
}

// Model is a pairwise network. Every variable is padded to the largest number of
// states, and the padded model too may hold up to 2^27 numbers.
type Model struct {
	network *Network
	field   inference.Field // with rho = 1, and an edge for each pair that has a factor
}

// ReadEvidence is [Network.ReadEvidence], for fields made afterwards.
func (m *Model) ReadEvidence(r io.Reader) error {
	err := m.network.ReadEvidence(r)
	m.field.Evidence = m.network.Evidence
	return err
}

// Variables returns the number of variables.
func (m *Model) Variables() int { return len(m.network.States) }

// BetheField returns the model as a field with rho = 1. A labelling's score is
// the natural logarithm of the product of all the factors. The field shares
// memory with the model, so treat it as read-only.
func (m *Model) BetheField() inference.Field { return m.field }

// Field returns the model with the counting numbers of a modulus in (0, 1].
// Each table is divided by its rho, so scores are those of [Model.BetheField].
func (m *Model) Field(modulus float64) (inference.Field, error) {
	if !(modulus > 0 && modulus <= 1) {
		return inference.Field{}, fmt.Errorf("the modulus must be above 0 and at most 1, not %g", modulus)
	}
	return m.network.Field(modulus)
}

// Trim cuts a field's marginals, nodes by states, into a slice for each
// variable without its padding.
func (m *Model) Trim(marginals []float64) [][]float64 {
	trimmed := make([][]float64, len(m.network.States))
	for variable, states := range m.network.States {
		trimmed[variable] = marginals[variable*m.field.States:][:states:states]
	}
	return trimmed
}
