package learn

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/learn/internal/marginal"
	"github.com/ballast-ml/ballast/model/template"
)

// hingeTemperature smooths the hinge loss: its maxima become T ln sum exp(. / T).
const hingeTemperature = 0.5

// risk is the weighted mean loss of the training labels, as a function of omega.
type risk struct {
	grounding *template.Grounding
	team      *parallel.Team
	settings  inference.Settings
	labels    []int32   // by node
	weights   []float64 // by node; those of the training labels sum to 1
	folds     []fold
	diagonal  bool // whether only the diagonals of the tables are learned
	clamped   fold // every training label as evidence, for the joint losses

	// With times, the joint losses also need the folds on the edges within each time, the clamped one first.
	within []fold

	potentials     inference.Potentials
	marginals      []float64
	total          inference.Gradient // with respect to the potentials
	part           inference.Gradient // one fold's, if there are several
	unsettled      bool               // whether some inference in the last evaluation did not converge
	toleranceScale float64            // of the last scored marginals; 0 before the first
	accuracy       float64            // on the labels that the last evaluation scored, weighted; 0 under a joint loss
	inferences     int                // so far
}

// fold scores some labels with others, never the same, as evidence.
type fold struct {
	solver   *inference.Solver
	scored   []int32
	evidence []int32 // by node, or nil
}

// solve leaves a fold's marginals in r.marginals.
func (r *risk) solve(ctx context.Context, f fold) error {
	r.potentials.Evidence = f.evidence
	settings := r.settings
	if settings.Damped {
		settings.Tolerance *= cmp.Or(r.toleranceScale, 1)
	}
	status, err := f.solver.Solve(ctx, r.marginals, r.potentials, settings)
	// From a warm start, a hub's heavily damped belief can need thousands of sweeps
	// to change class, and the optimiser would learn to rely on that error.
	const stuck, coldSweeps = 0.1, 300
	if err == nil && !status.Converged && status.Residual > stuck && !r.settings.Cold {
		cold := settings
		cold.Cold = true
		cold.MaxSweeps = max(cold.MaxSweeps, coldSweeps)
		status, err = f.solver.Solve(ctx, r.marginals, r.potentials, cold)
	}
	r.unsettled = r.unsettled || !status.Converged
	if len(f.scored) > 0 && f.solver != r.clamped.solver {
		r.toleranceScale = toleranceScale(r.marginals, r.grounding.Structure.States, f.scored)
	}
	r.inferences++
	return err
}

// require sets how inference runs. The plain Bethe entropy has many fixed points
// and long plateaus, so only a long, cold run finds what prediction will.
func (r *risk) require(settings inference.Settings) {
	r.settings = settings
	if r.grounding.Template.Modulus == 0 {
		r.settings = inference.Settings{Tolerance: 1e-5, MaxSweeps: thorough.MaxSweeps, Cold: true}
	}
}

// begin sets the potentials for the inferences that follow.
func (r *risk) begin(omega []float64) {
	r.grounding.Potentials(&r.potentials, omega)
	r.unsettled, r.accuracy = false, 0
	if r.total.Node == nil {
		r.marginals = make([]float64, len(r.potentials.Node))
		r.total = r.newGradient()
	}
}

func (r *risk) newGradient() inference.Gradient {
	return inference.Gradient{Node: make([]float64, len(r.potentials.Node)), Tables: make([]float64, len(r.potentials.Tables)), Diagonal: r.diagonal}
}

// marginal is the risk under a loss of the node marginals. Unless gradient is nil,
// it sets that, by the chain rule through omega -> potentials -> marginals -> loss.
func (r *risk) marginal(ctx context.Context, gradient, omega []float64, loss nodeLoss) (value float64, err error) {
	// The optimiser needs the value to three digits, and the gradient to two.
	rough := r.settings
	rough.Tolerance = min(10*rough.Tolerance, 0.03)
	r.begin(omega)
	for at, f := range r.folds {
		part := r.total
		if at > 0 {
			if r.part.Node == nil {
				r.part = r.newGradient()
			}
			part = r.part
		}
		if err := r.solve(ctx, f); err != nil {
			return 0, err
		}
		value += r.score(part.Node, f.scored, loss)
		if gradient == nil {
			continue
		}
		if _, err := f.solver.Differentiate(ctx, part, part.Node, rough); err != nil {
			return 0, err
		}
		if at > 0 {
			floats.Add(r.total.Node, part.Node)
			floats.Add(r.total.Tables, part.Tables)
		}
	}
	if gradient != nil {
		r.grounding.Backward(gradient, r.total)
	}
	return value, nil
}

// score returns the weighted loss of some nodes, and sets direction to its
// derivative with respect to the marginals. It adds to r.accuracy.
func (r *risk) score(direction []float64, nodes []int32, loss nodeLoss) (value float64) {
	const nodesPerTask = 512
	classes := r.grounding.Structure.States
	r.team.Ranges(len(direction), 64*nodesPerTask, func(from, to int) { clear(direction[from:to]) })
	parts := make([]struct{ loss, right float64 }, len(nodes)/nodesPerTask+1)
	r.team.Ranges(len(nodes), nodesPerTask, func(from, to int) {
		part := &parts[from/nodesPerTask]
		for _, node := range nodes[from:to] {
			row := direction[int(node)*classes:][:classes]
			mu := r.marginals[int(node)*classes:][:classes]
			part.loss += r.weights[node] * loss(row, mu, r.labels[node])
			if floats.MaxIdx(mu) == int(r.labels[node]) {
				part.right += r.weights[node]
			}
			for class := range row {
				row[class] *= r.weights[node]
			}
		}
	})
	for _, part := range parts {
		value += part.loss
		r.accuracy += part.right
	}
	return value
}

// joint is the risk under a loss of whole labellings, summed over the folds:
//
//	T ln Z((theta + cost) / T) - T ln Z(theta / T, given the labels)
//
// where cost is added to each wrong class of a scored node, and the sums run
// over the unlabelled nodes too. The likelihood has T = 1 and no cost.
//
// With times it is the sum of that over the times, each given the labels before it.
func (r *risk) joint(ctx context.Context, gradient, omega []float64, temperature, cost float64) (value float64, err error) {
	floats.ScaleTo(gradient, 1/temperature, omega)
	r.begin(gradient)
	clamped, folds, err := r.conditionOnPast(ctx)
	if err != nil {
		return 0, err
	}
	clear(r.total.Node)
	clear(r.total.Tables)
	counts := make([]float64, len(r.total.Tables))
	classes := r.grounding.Structure.States
	add := func(f fold, weight float64) error {
		if err := r.solve(ctx, f); err != nil {
			return err
		}
		value += weight * temperature * f.solver.LogPartition()
		f.solver.TableCounts(counts)
		floats.AddScaled(r.total.Node, weight, r.marginals)
		floats.AddScaled(r.total.Tables, weight, counts)
		return nil
	}
	weight := 1 / float64(len(r.clamped.scored))
	if err := add(clamped, -weight*float64(len(folds))); err != nil {
		return 0, err
	}
	// An evidence node keeps its label, so the cost of its other classes has no effect.
	for _, node := range r.clamped.scored {
		for class := range classes {
			if class != int(r.labels[node]) {
				r.potentials.Node[int(node)*classes+class] += cost / temperature
			}
		}
	}
	for _, f := range folds {
		if err := add(f, weight); err != nil {
			return 0, err
		}
	}
	if r.within != nil {
		past := inference.Gradient{Node: r.total.Node, Tables: counts}
		if _, err := r.clamped.solver.DifferentiateConditioned(ctx, past, r.total.Node, r.settings); err != nil {
			return 0, err
		}
		floats.Add(r.total.Tables, past.Tables)
	}
	r.grounding.Backward(gradient, r.total)
	return value, nil
}

// conditionOnPast adds to the potentials the messages from earlier times, given the
// labels, and returns the folds on the edges that remain. Without times it changes nothing.
func (r *risk) conditionOnPast(ctx context.Context) (clamped fold, folds []fold, err error) {
	structure := r.grounding.Structure
	if structure.Times == nil {
		return r.clamped, r.folds, nil
	}
	if r.within == nil {
		solver, err := inference.NewSolver(structure.WithinTimes(), r.team)
		if err != nil {
			return fold{}, nil, err
		}
		r.within = []fold{{solver: solver, evidence: r.clamped.evidence}}
		for _, f := range r.folds {
			r.within = append(r.within, fold{solver.Fork(r.team), f.scored, f.evidence})
		}
	}
	if err := r.solve(ctx, r.clamped); err != nil {
		return fold{}, nil, err
	}
	r.clamped.solver.Conditioned(r.potentials.Node)
	return r.within[0], r.within[1:], nil
}

// marginLoss returns the share of the training labels with a margin of at most
// gamma, each as its fold sees it.
func (r *risk) marginLoss(ctx context.Context, omega []float64, gamma float64) (float64, error) {
	r.require(thorough)
	r.begin(omega)
	classes := r.grounding.Structure.States
	short := 0
	for _, f := range r.folds {
		if err := r.solve(ctx, f); err != nil {
			return 0, err
		}
		for _, node := range f.scored {
			if marginal.Margin(r.marginals[int(node)*classes:][:classes], r.labels[node]) <= gamma {
				short++
			}
		}
	}
	return float64(short) / float64(len(r.clamped.scored)), nil
}
