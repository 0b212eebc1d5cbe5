package bound

import (
	"cmp"
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// stakes are the shares of its wealth that each of six bettors keeps after an error.
var stakes = [...]float64{0.2, 0.4, 0.6, 0.7, 0.8, 0.9}

// Running is [Unseen] for nodes that were drawn one by one, and holds whenever the
// drawing stopped. After e errors it is the least u with W(e + u + 1) >= 1 / delta, for
// the wealth W below. By Ville's inequality, the wealth at the true total ever gets
// there with a chance of at most delta.
func Running(population int, drawn []Outcome, delta float64) (int, error) {
	if err := cmp.Or(checkDelta(delta), atLeast(len(drawn), "the population", population)); err != nil {
		return 0, err
	}
	errors := 0
	for _, outcome := range drawn {
		if outcome == Wrong {
			errors++
		}
	}
	const doubt = 1e-9
	return sort.Search(population-len(drawn), func(u int) bool {
		return logWealth(population, drawn, errors+u+1) >= doubt-math.Log(delta)
	}), nil
}

// logWealth bets against a supposed total of errors. With mu the share of errors
// that this leaves among the undrawn nodes, a stake c multiplies its wealth by c
// after an error, and otherwise by (1 - c mu) / (1 - mu). W is the mean wealth.
func logWealth(population int, drawn []Outcome, total int) float64 {
	var logs [len(stakes)]float64
	for at, outcome := range drawn {
		mu := float64(total) / float64(population-at)
		for bettor, c := range stakes {
			if outcome == Wrong {
				logs[bettor] += math.Log(c)
			} else {
				logs[bettor] += math.Log((1 - c*mu) / (1 - mu))
			}
		}
		if outcome == Wrong {
			total--
		}
	}
	return floats.LogSumExp(logs[:]) - math.Log(float64(len(stakes)))
}
