package bound

import (
	"cmp"
	"fmt"
)

// Group is a part of a population that was chosen without regard to the sample.
type Group struct {
	Size, Sampled int

	// Doubtful counts further nodes, none of them sampled, that may belong to it.
	Doubtful int
}

// Evenness tests whether a sample is uniform. It returns the index of the group whose
// share of the sample is least likely, and the p-value 2 G min(lower tail, upper tail),
// at most 1, for G groups. Doubtful nodes count in the sample's favour.
func Evenness(population, sample int, groups []Group) (p float64, worst int, err error) {
	if err := cmp.Or(atLeast(0, "the sample", sample), atLeast(sample, "the population", population)); err != nil {
		return 0, 0, err
	}
	least := 1.0
	for at, g := range groups {
		if min(g.Sampled, g.Doubtful) < 0 || g.Sampled > min(g.Size, sample) || sample-g.Sampled > population-g.Size-g.Doubtful {
			return 0, 0, fmt.Errorf("a group of %d cannot hold %d of a sample of %d from %d", g.Size, g.Sampled, sample, population)
		}
		tooFew := hypergeometric(population, g.Size, sample).tail(g.Sampled)
		tooMany := hypergeometric(population, population-g.Size-g.Doubtful, sample).tail(sample - g.Sampled)
		if tail := min(tooFew, tooMany); tail < least {
			least, worst = tail, at
		}
	}
	return min(1, 2*float64(max(1, len(groups)))*least), worst, nil
}
