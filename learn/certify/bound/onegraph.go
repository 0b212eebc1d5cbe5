package bound

import (
	"cmp"
	"fmt"
	"math"
)

// Quantum is what the weights of [CodeLength] are multiples of.
const Quantum = 0x1p-10

// CodeLength returns the nats that name a model: its weights under a N(0, 4²)
// prior on the multiples of [Quantum], its fitted constants at 64 bits each, and
// one of so many structures.
func CodeLength(omega []float64, constants, structures int) (float64, error) {
	const deviation = 4
	if err := cmp.Or(atLeast(0, "the number of constants", constants), atLeast(1, "the number of structures", structures)); err != nil {
		return 0, err
	}
	squares := 0.0
	for _, weight := range omega {
		if math.Mod(weight, Quantum) != 0 {
			return 0, fmt.Errorf("the weight %g is not a multiple of 1/%g", weight, 1/Quantum)
		}
		squares += weight * weight
	}
	weights := squares/(2*deviation*deviation) + float64(len(omega))*math.Log(deviation*math.Sqrt(2*math.Pi)/Quantum)
	return up(weights + 64*math.Ln2*float64(constants) + math.Log(float64(structures))), nil
}

// OneGraph bounds the risk of a predictor with collective stability beta, by
// [Corollary3] and a union bound over models and margins. Given the empirical
// ramp loss at each margin gamma = 0.1, 0.2, ..., 1, it returns the least of
//
//	ramp + (1 + beta / gamma) dependence sqrt((codeLength + ln(10 / delta)) / (2 mn))
//
// and the margin that gives it.
func OneGraph(s Sample, beta, codeLength float64, ramp [10]float64) (risk, gamma float64, err error) {
	if err := cmp.Or(s.check(), atLeast(0, "beta", beta), atLeast(0, "the code length", codeLength)); err != nil {
		return 0, 0, err
	}
	margins := float64(len(ramp))
	width := s.Dependence * math.Sqrt((codeLength+math.Log(margins)-math.Log(s.Delta))/(2*s.size()))
	risk = math.Inf(1)
	for at, loss := range ramp {
		if err := probability("a ramp loss", loss); err != nil {
			return 0, 0, err
		}
		margin := float64(at+1) / margins
		if value := up(loss + (1+beta/margin)*width); value < risk {
			risk, gamma = value, margin
		}
	}
	return risk, gamma, nil
}
