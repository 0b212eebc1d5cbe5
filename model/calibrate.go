package model

import (
	"errors"
	"math"
	"slices"
)

// calibrate turns rows of marginals mu into probabilities, in place:
//
//	p_k ∝ mu_k^(1 / Temperature) exp(Offsets_k)
//
// Without offsets, the order within a row is unchanged.
func (p Parts) calibrate(marginals []float64) {
	for row := range slices.Chunk(marginals, len(p.Template.Classes)) {
		largest := slices.Max(row)
		total := 0.0
		for class, value := range row {
			logit := math.Log(value/largest) / p.Temperature
			if p.Offsets != nil {
				logit += p.Offsets[class]
			}
			row[class] = math.Exp(logit)
			total += row[class]
		}
		for class := range row {
			row[class] /= total
		}
	}
}

func (p Parts) checkOffsets() error {
	const largest = 200 // so that a row's total is positive and finite
	huge := func(offset float64) bool { return !(math.Abs(offset) <= largest) }
	if p.Offsets != nil && (len(p.Offsets) != len(p.Template.Classes) || slices.ContainsFunc(p.Offsets, huge)) {
		return errors.New("the calibration needs a moderate offset for each class")
	}
	return nil
}
