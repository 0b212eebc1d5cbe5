package solve

import (
	"context"
	"errors"

	"github.com/ballast-ml/ballast/inference/exact"
	"github.com/ballast-ml/ballast/inference/factor"
)

const (
	cheapWork     = 1 << 28 // table entries, of an elimination or of all sweeps; about ten seconds
	nearlySettled = 1e-3    // the residual up to which Auto keeps Bethe's marginals
)

func (o Options) auto() bool { return o.Method == Auto || o.Method == "" }

// CheapPlan returns the elimination that Auto would run, or nil if it would take
// too much memory or time.
func CheapPlan(ctx context.Context, g factor.Graph, maxMemory int64) (*exact.Plan, error) {
	plan, err := exact.NewPlan(ctx, g, exact.Settings{MaxMemory: maxMemory})
	if errors.As(err, new(*exact.TooWideError)) || err == nil && plan.Work() > cheapWork {
		return nil, nil
	}
	return plan, err
}

// cheapSweeps returns how many sweeps Auto gives an entropy. A sweep reads each table
// once for each of its variables.
func cheapSweeps(g factor.Graph) int {
	const least, most = 150, 5000
	work := 1
	for _, f := range g.Factors {
		work += len(f.Scores) * len(f.Scope)
	}
	return min(most, max(least, cheapWork/work))
}
