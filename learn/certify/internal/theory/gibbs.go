package theory

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/ballast-ml/ballast/model/template"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/learn/certify/internal/graphs"
)

// The pilot draws and those that count take their seeds from separate streams.
const pilotStream, countedStream = 0x70696c6f74, 0x6769626273

// gibbs scores draws of the Gibbs decoder, without evidence, on some nodes.
type gibbs struct {
	*Analysis
	nodes, labels []int32   // that are scored
	weights       []float64 // of the scored nodes; nil if they are equal
	settings      inference.Settings
	across        *parallel.Team // shares out the draws
	workspaces    []workspace    // by worker
}

// workspace is one worker's memory for an inference.
type workspace struct {
	grounding  *template.Grounding
	solver     *inference.Solver
	potentials inference.Potentials
	marginals  []float64
}

// newGibbs gives each worker its own draws, except on a graph so large that they
// had better share one set of messages.
func (s *Analysis) newGibbs(nodes []int32, weights []float64, tolerance float64) (*gibbs, error) {
	const large = 1 << 22 // entries of the messages
	structure := s.Grounding.Structure
	solver, err := inference.NewSolver(structure, nil)
	if err != nil {
		return nil, err
	}
	g := &gibbs{Analysis: s, nodes: nodes, weights: weights, settings: s.Model.InferenceSettings(tolerance), across: s.team}
	g.settings.Cold = true
	for _, node := range nodes {
		g.labels = append(g.labels, s.Labels[node])
	}
	var within *parallel.Team
	if (structure.Nodes+2*len(structure.Source))*structure.States > large {
		g.across, within = nil, s.team
	}
	for range g.across.Workers() {
		marginals := make([]float64, structure.Nodes*structure.States)
		g.workspaces = append(g.workspaces, workspace{grounding: s.Grounding.Fork(within), solver: solver.Fork(within), marginals: marginals})
	}
	return g, nil
}

// meanError averages the error of independent draws. Each has its own seed, and
// they are summed in order, so the number of workers changes nothing.
func (g *gibbs) meanError(ctx context.Context, sigma float64, draws int, stream uint64, progress func(fraction float64)) (float64, error) {
	source := rand.NewPCG(g.options.Seed, stream)
	batch := 4 * g.across.Workers()
	total := 0.0
	for done := 0; done < draws; done += batch {
		progress(float64(done) / float64(draws))
		seeds := make([]uint64, min(batch, draws-done))
		for at := range seeds {
			seeds[at] = source.Uint64()
		}
		rates, failures := make([]float64, len(seeds)), make([]error, len(seeds))
		g.across.Run(len(seeds), func(worker, at int) {
			rates[at], failures[at] = g.draw(ctx, &g.workspaces[worker], sigma, seeds[at])
		})
		if err := cmp.Or(failures...); err != nil {
			return 0, err
		}
		for _, rate := range rates {
			total += rate
		}
	}
	progress(1)
	return min(1, total/float64(draws)), nil
}

// draw returns the error of the Gibbs decoder with one seed. Like the decoder it
// starts cold, so its classes depend on the drawn weights alone, converged or not.
func (g *gibbs) draw(ctx context.Context, w *workspace, sigma float64, seed uint64) (float64, error) {
	w.grounding.Potentials(&w.potentials, g.Model.DrawOmega(sigma, seed))
	if _, err := w.solver.Solve(ctx, w.marginals, w.potentials, g.settings); err != nil {
		return 0, err
	}
	classes := len(g.template.Classes)
	_, rate := graphs.ErrorRate(g.nodes, g.labels, g.weights, func(node int32) int32 { return int32(floats.MaxIdx(w.marginals[int(node)*classes:][:classes])) })
	return rate, nil
}
