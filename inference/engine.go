package inference

import (
	"context"

	"github.com/ballast-ml/ballast/inference/parallel"
)

// pass is a kind of sweep, which updates every node once.
type pass int

const (
	forwardPass pass = iota
	recordPass       // a forward pass that keeps each port's q and M
	linearPass       // the derivative of the last recorded pass
)

// Sizes of parallel tasks.
const (
	nodesPerTask   = 1024
	tasksPerColour = 64
)

// engine is belief propagation in one precision. Arrays are by node, then state.
type engine interface {
	begin(ctx context.Context, leastStep float64)
	sweep(p pass) (residual float64)
	marginals(dst []float64)
	recorded(port int, logIncoming, logMessage []float64) // either may be nil

	loadDirection(direction []float64) (scale float64)
	resetLinear()
	changes(dst []float64)

	// tableSums adds to each table the sum over its edges of rho mu_e, after a
	// recordPass; or of rho dmu_e, during one more linearPass. It may leave out the
	// entries off the diagonals, if those are all that is wanted.
	//
	// Each end adds half of dmu_e = mu_e (dlnq_ij + dlnq_ji), by its own view of mu_e.
	// The two dlnq can be large and opposite, and short of a fixed point the two views
	// differ; so to give each end one dlnq would leave a large error.
	tableSums(dst []float64, p pass, diagonals bool)
}

// sweeper shares a sweep among the workers, one colour at a time.
type sweeper struct {
	*layout
	team   *parallel.Team
	visit  func(worker, task int) // bound once, so that sweeps allocate nothing
	pass   pass
	colour []block

	ctx       context.Context // which can end a sweep midway
	leastStep float64         // a node's residual is weighted by max(1 / (1 + tau), leastStep)
}

// begin sets the terms of the sweeps that follow.
func (s *sweeper) begin(ctx context.Context, leastStep float64) { s.ctx, s.leastStep = ctx, leastStep }

func (s *sweeper) cancelled() bool { return s.ctx.Err() != nil }

func (s *sweeper) visitColours(p pass) {
	s.pass = p
	for _, colour := range s.colours {
		s.colour = colour
		s.team.Run(min(len(colour), tasksPerColour), s.visit)
	}
}

// share cuts the blocks into at most that many parts, and returns a task's part.
func share(blocks []block, task, parts int) []block {
	parts = min(parts, len(blocks))
	return blocks[task*len(blocks)/parts : (task+1)*len(blocks)/parts]
}
