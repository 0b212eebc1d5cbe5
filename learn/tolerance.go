package learn

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/internal/marginal"
)

// How inference is run to compare settings, and for a figure that is reported.
var (
	brisk    = inference.Settings{Tolerance: 3e-3, MaxSweeps: 300, Stragglers: 0.02, Damped: true}
	thorough = inference.Settings{Tolerance: 5e-4, MaxSweeps: 1000, Damped: true}
)

// toleranceScale scales the tolerances of training, given some nodes' marginals. When
// those are nearly uniform, as with many classes, the usual ones are met at once.
func toleranceScale(marginals []float64, classes int, nodes []int32) float64 {
	const least, sharpLead, mostNodes = 0.01, 0.3, 1000
	var leads, count float64
	for at := 0; at < len(nodes); at += 1 + len(nodes)/mostNodes {
		row := marginals[int(nodes[at])*classes:][:classes]
		leads += marginal.Margin(row, int32(floats.MaxIdx(row)))
		count++
	}
	return max(least, min(1, leads/max(1, count)/sharpLead))
}

// ownTolerance returns the residual at which a model's predictions are to stop. A
// residual says little of the error, which on a long chain is hundreds of times more.
// So it predicts, runs 50% more sweeps, and tightens the tolerance while those change the prediction much.
func (f *fit) ownTolerance(ctx context.Context, v validation) (float64, error) {
	const fewestSweeps, mostChanged, tightest = 10, 0.002, 1e-5
	r, with := f.risk, f.foldOf(v.evidence)
	r.begin(f.omega)
	r.potentials.Evidence = with.evidence
	later := r.total.Node
	sweeps := 0
	for _, tolerance := range []float64{1e-3, 1e-4} {
		status, err := with.solver.Solve(ctx, r.marginals, r.potentials, inference.Settings{Tolerance: tolerance, Cold: sweeps == 0, Damped: true})
		if err != nil || !status.Converged {
			return tolerance, err
		}
		sweeps += status.Sweeps
		status, err = with.solver.Solve(ctx, later, r.potentials, inference.Settings{MaxSweeps: max(fewestSweeps, sweeps/2), Damped: true})
		if err != nil || changedShare(r.marginals, later, len(f.base.Classes), v.temperature) <= mostChanged {
			return tolerance, err
		}
		sweeps += status.Sweeps
	}
	return tightest, nil
}

// changedShare returns the share of the nodes that change class, or of whose calibrated
// probabilities one moves by much. The root makes small ones count, for a rare class.
func changedShare(before, after []float64, classes int, temperature float64) float64 {
	const much, mostNodes = 0.025, 20_000
	roots := func(row []float64) []float64 {
		result, largest := make([]float64, classes), slices.Max(row)
		for class, value := range row {
			result[class] = math.Pow(value/largest, 0.5/temperature)
		}
		floats.Scale(1/floats.Norm(result, 2), result)
		return result
	}
	nodes := len(before) / classes
	var changed, count float64
	for node := 0; node < nodes; node += 1 + nodes/mostNodes {
		first, second := before[node*classes:][:classes], after[node*classes:][:classes]
		if floats.MaxIdx(first) != floats.MaxIdx(second) || floats.Distance(roots(first), roots(second), math.Inf(1)) > much {
			changed++
		}
		count++
	}
	return changed / count
}
