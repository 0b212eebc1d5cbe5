package inference

import (
	"math"
	"slices"
)

// centre moves the largest logarithm to 0. If all are -Inf they become NaN,
// which is how an impossible field shows.
func centre(logs []float64) {
	largest := slices.Max(logs)
	for state := range logs {
		logs[state] -= largest
	}
}

// softmax sets dst = exp(logits) / sum of exp(logits), and centres the logits.
func softmax(dst, logits []float64) {
	centre(logits)
	total := 0.0
	for state, value := range logits {
		dst[state] = math.Exp(value)
		total += dst[state]
	}
	for state := range dst {
		dst[state] /= total
	}
}

// logQuotient sets dst to ln(p / m), centred, with 0 / 0 taken as 0.
func logQuotient(dst, logP, logM []float64) {
	for state, value := range logP {
		dst[state] = value
		if !math.IsInf(value, -1) {
			dst[state] -= logM[state]
		}
	}
	centre(dst)
}

// logDot returns ln of the sum of exp(a + b).
func logDot(a, b []float64) float64 {
	largest, total := math.Inf(-1), 0.0
	for at, value := range a {
		largest = max(largest, value+b[at])
	}
	if math.IsInf(largest, -1) {
		return largest
	}
	for at, value := range a {
		total += math.Exp(value + b[at] - largest)
	}
	return largest + math.Log(total)
}

// dot adds in order, so that its bits do not depend on the slices' alignment.
func dot(a, b []float64) float64 {
	total := 0.0
	for at, value := range a {
		total += value * b[at]
	}
	return total
}

func finite(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }
