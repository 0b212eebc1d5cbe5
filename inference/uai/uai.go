// Package uai reads Markov and Bayesian networks and evidence, and writes results,
// in the text formats of the UAI inference competitions.
//
// A file may have up to 2^24 variables of up to 65,536 states, and 2^26 factors. Its
// tables and states may come to 2^27 numbers (1 GiB). [ReadNetwork] reads any such
// file, and [Read] those that make a pairwise field.
package uai

import "github.com/ballast-ml/ballast/inference/factor"

// Network is a file's factors, with any evidence that has been read for it. A
// labelling's score is the natural logarithm of the product of all the factors.
type Network struct {
	factor.Graph
	Warnings []string // what suggests that the file means something else
}
