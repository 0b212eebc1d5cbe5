package inference

import "math"

// Coupling returns Delta, the largest of W_ab + W_cd - W_ad - W_cb over the
// states of a square table W. A message changes by at most tanh(Delta / 4)
// times the change in what it is made from, in Hilbert's projective metric.
func Coupling(table []float64, states int) float64 {
	delta := 0.0
	for a := range states {
		for c := range a {
			low, high := math.Inf(1), math.Inf(-1)
			for b, value := range table[a*states:][:states] {
				// Two forbidden pairs give NaN, which fails both tests.
				difference := value - table[c*states+b]
				if difference < low {
					low = difference
				}
				if difference > high {
					high = difference
				}
			}
			if high-low > delta {
				delta = high - low
			}
		}
	}
	return delta
}
