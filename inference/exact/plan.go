package exact

import (
	"cmp"
	"context"
	"math"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/factor"
	"github.com/ballast-ml/ballast/inference/internal/clique"
	"github.com/ballast-ml/ballast/inference/internal/eliminate"
)

// Plan is an order of elimination for a factor graph, which fits the memory limit.
type Plan struct {
	model clique.Model
	order eliminate.Plan
	score func(labels []int32) float64
}

// NewPlan chooses an order, and makes no table. The error is a [TooWideError] if
// none fits, or [inference.ErrImpossible] if arc consistency rules out every labelling.
func NewPlan(ctx context.Context, g factor.Graph, settings Settings) (*Plan, error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	model := clique.Of(g.States, g.Factors)
	domains, err := model.Consistent(ctx, g.Evidence)
	if err != nil {
		return nil, err
	}
	limit := cmp.Or(settings.MaxMemory, defaultMemory)
	order, err := eliminate.Best(ctx, model, domains, float64(limit))
	if err != nil {
		return nil, err
	}
	if order.Bytes > float64(limit) {
		return nil, &TooWideError{Width: order.Width, Bytes: min(order.Bytes, math.MaxFloat64), AtLeast: order.Abandoned, Limit: limit}
	}
	return &Plan{model, order, g.Score}, nil
}

// Width returns the most neighbours that a variable has when it is eliminated.
func (p *Plan) Width() int { return p.order.Width }

// Work returns how many sums of table entries one pass makes. Time is about proportional to it.
func (p *Plan) Work() float64 { return p.order.Work }

// Marginals returns every variable's marginal and ln Z, in two passes. The error is
// [inference.ErrImpossible] if every labelling is forbidden.
func (p *Plan) Marginals(ctx context.Context) (factor.Result, error) {
	marginals, logPartition, err := p.order.Marginals(ctx, p.model)
	if err != nil {
		return factor.Result{}, err
	}
	return factor.Result{Status: inference.Status{Converged: true}, Marginals: marginals, LogPartition: logPartition}, nil
}

// MAP returns a labelling with the highest score. Among equals, each variable in
// the reverse order of elimination takes its lowest state. The error is
// [inference.ErrImpossible] if every labelling is forbidden.
func (p *Plan) MAP(ctx context.Context) (inference.Labelling, error) {
	states, err := p.order.Maximise(ctx, p.model)
	if err != nil {
		return inference.Labelling{}, err
	}
	score := p.score(states)
	return inference.Labelling{States: states, Score: score, UpperBound: score, Converged: true, Optimal: true}, nil
}
