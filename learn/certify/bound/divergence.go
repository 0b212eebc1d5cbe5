package bound

import (
	"cmp"
	"math"
)

// InverseKL returns the largest p with kl(q || p) <= limit, for the divergence
// kl between two Bernoulli laws. If m independent losses in [0, 1] have the mean
// q, then InverseKL(q, ln(1 / delta) / m) bounds their expectation.
func InverseKL(q, limit float64) (float64, error) {
	if err := cmp.Or(probability("the mean", q), atLeast(0, "the divergence", limit)); err != nil {
		return 0, err
	}
	return largest(q, func(p float64) bool { return bernoulliKL(q, p) <= limit }), nil
}

// bernoulliKL is kl(q || p), for p in (0, 1).
func bernoulliKL(q, p float64) (kl float64) {
	if q < 1 {
		kl = (1 - q) * math.Log1p((p-q)/(1-p))
	}
	if q > 0 {
		kl -= q * math.Log1p((p-q)/q)
	}
	return kl
}

// GaussianKL returns KL(N(omega, sigma² I) || N(0, priorSigma² I)), for an omega
// of that many weights and that Euclidean length.
func GaussianKL(weights int, length, sigma, priorSigma float64) (float64, error) {
	if err := cmp.Or(atLeast(1, "the number of weights", weights), atLeast(0, "the length", length),
		positive("sigma", sigma), positive("the prior's sigma", priorSigma)); err != nil {
		return 0, err
	}
	shift, ratio := length/priorSigma, sigma/priorSigma
	return up(shift*shift/2 + float64(weights)*max(0, (ratio-1)*(ratio+1)/2-math.Log(ratio))), nil
}

// Maurer bounds the risk of a Gibbs predictor, from its mean loss on a sample
// that is independent, or uniform without replacement, and the divergence of its
// posterior from a prior: InverseKL(loss, (kl + ln(2 sqrt(m) / delta)) / m).
func Maurer(sample int, loss, kl, delta float64) (float64, error) {
	if err := cmp.Or(atLeast(1, "the sample", sample), atLeast(0, "the divergence", kl), checkDelta(delta)); err != nil {
		return 0, err
	}
	m := float64(sample)
	return InverseKL(loss, (kl+math.Log(2*math.Sqrt(m))-math.Log(delta))/m)
}

// Others is like [Maurer], for the n = N - m nodes outside a uniform sample. It is
// the largest v, with R = (m loss + n v) / N, for which
//
//	m kl(loss || R) + n kl(v || R) <= kl + ln((m + 1) (N + 1) / delta)
func Others(population, sample int, loss, kl, delta float64) (float64, error) {
	if err := cmp.Or(atLeast(1, "the sample", sample), atLeast(sample+1, "the population", population),
		probability("the loss", loss), atLeast(0, "the divergence", kl), checkDelta(delta)); err != nil {
		return 0, err
	}
	m, n := float64(sample), float64(population-sample)
	limit := kl + math.Log((m+1)*(m+n+1)) - math.Log(delta)
	return largest(loss, func(v float64) bool {
		all := (m*loss + n*v) / (m + n)
		return !(m*bernoulliKL(loss, all)+n*bernoulliKL(v, all) > limit)
	}), nil
}
