package bound

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// Class describes the pairwise models of Theorems 5 and 6. These take features
// of 1-norm at most 1, and an entropy that is 1-strongly concave in the 1-norm of
// all the marginals: scale the weights to suit.
type Class struct {
	Weights   int     // d
	MaxDegree int     // of the graph
	Gamma     float64 // the margin
}

// Terms are the parts of Theorem 5 or 6.
type Terms struct {
	Derandomisation float64 // 2 / sqrt(mn) + 2 d / (mn); 0 in Theorem 5
	Rate            float64 // 2 dependence / sqrt(2 mn)
	Stability       float64 // 1 + 3 beta / gamma
	Complexity      float64 // sqrt(KL + ln(2 / delta))
}

// Gap bounds the risk less the empirical margin loss.
func (t Terms) Gap() float64 { return up(t.Derandomisation + t.Rate*t.Stability*t.Complexity) }

// Theorem5 is the bound for the models with ||w||_inf / kappa <= radius, a value
// fixed beforehand.
func Theorem5(s Sample, c Class, radius float64) (Terms, error) {
	if err := cmp.Or(s.check(), c.check(), positive("the radius", radius)); err != nil {
		return Terms{}, err
	}
	// The posterior is a cube cut down to the prior's, so the divergence is never negative.
	return c.terms(s, radius, float64(c.Weights)*max(0, c.logPrecision(s, 2*radius))), nil
}

// Theorem6 is the bound for learned w and kappa as the paper prints it, given
// the maximum norm and the Euclidean norm of w / kappa. Its proof has two gaps:
// see [Theorem6Repaired].
func Theorem6(s Sample, c Class, ratioMax, ratioLength float64) (Terms, error) {
	if err := c.checkLearned(s, ratioMax, ratioLength); err != nil {
		return Terms{}, err
	}
	return c.published(s, ratioMax, ratioLength*ratioLength), nil
}

func (c Class) published(s Sample, ratioMax, ratioSquared float64) Terms {
	return c.learned(s, ratioMax, ratioSquared/2, math.Log(s.size()))
}

// Theorem6Repaired is what the proof of [Theorem6] supports. Lemma 17 needs every
// drawn weight near its mean, which turns ln(mn) into ln(4 d² mn). Theorem 2 needs
// a beta fixed beforehand, so ratioMax is rounded up to a whole j >= 1, which gets
// the share 1 / (j (j + 1)) of delta.
func Theorem6Repaired(s Sample, c Class, ratioMax, ratioLength float64) (Terms, error) {
	if err := c.checkLearned(s, ratioMax, ratioLength); err != nil {
		return Terms{}, err
	}
	j := max(1, math.Ceil(ratioMax))
	d := float64(c.Weights)
	return c.learned(s, j, ratioLength*ratioLength/2+math.Log(j*(j+1)), math.Log(4*d*d*s.size())), nil
}

// logPrecision is ln(width / step), where step = gamma² / (9 n (D + 2)) is the
// change in the weights that can move the marginals by gamma / 3.
func (c Class) logPrecision(s Sample, width float64) float64 {
	return math.Log(9 * float64(s.Nodes) * float64(c.MaxDegree+2) * width / (c.Gamma * c.Gamma))
}

// learned is Theorem 6 for a posterior of variance step² / tail, whose mean and
// share of delta cost so many nats.
func (c Class) learned(s Sample, ratioMax, nats, tail float64) Terms {
	d := float64(c.Weights)
	t := c.terms(s, ratioMax+1, d*c.logPrecision(s, math.Sqrt(tail))+nats)
	t.Derandomisation = 2/math.Sqrt(s.size()) + 2*d/s.size()
	return t
}

func (c Class) terms(s Sample, radius, kl float64) Terms {
	return Terms{
		Rate:       s.rate(),
		Stability:  1 + 6/c.Gamma*c.halfBeta(radius),
		Complexity: math.Sqrt(kl + (math.Ln2 - math.Log(s.Delta))),
	}
}

// halfBeta is half of Corollary 1's bound on stability, for weights within a radius.
func (c Class) halfBeta(radius float64) float64 { return math.Sqrt(radius * float64(c.MaxDegree+1)) }

func (c Class) check() error {
	return cmp.Or(atLeast(1, "the number of weights", c.Weights), atLeast(0, "the largest degree", c.MaxDegree), positive("gamma", c.Gamma))
}

func (c Class) checkLearned(s Sample, ratioMax, ratioLength float64) error {
	err := cmp.Or(s.check(), c.check(), atLeast(2, "the number of nodes", s.Nodes),
		atLeast(0, "the maximum norm", ratioMax), atLeast(0, "the Euclidean norm", ratioLength))
	if err == nil && c.Gamma*c.Gamma > float64(s.Nodes) {
		return fmt.Errorf("gamma is %g, above the root of the number of nodes", c.Gamma)
	}
	return err
}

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
