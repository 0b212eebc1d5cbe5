package bound

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Theorem6Penalty returns Rate * Stability * Complexity of [Theorem6] for the
// weights u = scale * omega, and sets gradient to its derivative in omega. The
// 16-norm stands in for the maximum norm, which it bounds smoothly from above.
// Being an optimiser's inner loop, it does not check its arguments.
func Theorem6Penalty(gradient, omega []float64, s Sample, c Class, scale float64) float64 {
	const power, tiny = 16, 1e-300
	largest := max(floats.Norm(omega, math.Inf(1)), tiny)
	sum := 0.0
	for at, value := range omega {
		gradient[at] = math.Pow(value/largest, power-1)
		sum += gradient[at] * value / largest
	}
	sum = max(sum, tiny)
	norm := largest * math.Pow(sum, 1./power)
	t := c.published(s, scale*norm, scale*scale*floats.Dot(omega, omega))

	// By the product rule: through the norm in Stability, then the length in Complexity.
	floats.Scale(t.Rate*t.Complexity*3/c.Gamma*scale*float64(c.MaxDegree+1)/c.halfBeta(scale*norm+1)*math.Pow(sum, 1./power-1), gradient)
	floats.AddScaled(gradient, t.Rate*t.Stability*scale*scale/(2*t.Complexity), omega)
	return t.Rate * t.Stability * t.Complexity
}
