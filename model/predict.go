package model

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/internal/product"
)

// Prediction is a class for each node of a graph. A node that is evidence gets
// its label, with probability 1.
type Prediction struct {
	*Binding

	Predicted []int32 // indices into the model's classes

	// Marginals and their calibrated Probabilities are nodes by classes. The
	// decoders that use MAP give those of their field before any Gumbel noise,
	// so their class need not be the most probable one. Nor need it be under
	// balanced weights, which decide as if the classes were equally common.
	Marginals, Probabilities []float64

	Status inference.Status     // of marginal inference
	MAP    *inference.Labelling // nil unless the decoder uses MAP

	solver *inference.Solver // whose messages are a warm start
}

// Predict labels every node of a graph.
func (m *Model) Predict(ctx context.Context, g *data.Graph, options Options) (*Prediction, error) {
	b, err := m.Bind(g, options)
	if err != nil {
		return nil, err
	}
	return b.Predict(ctx)
}

// Predict labels every node. Inference starts cold, so the result depends on
// the model, the graph and the options alone.
func (b *Binding) Predict(ctx context.Context) (*Prediction, error) {
	field := b.decodersField(0, 0)
	solver, err := inference.NewSolver(field.Structure, b.team)
	if err != nil {
		return nil, err
	}
	p := &Prediction{Binding: b, solver: solver}
	if err := p.solve(ctx, field, b.Model.InferenceSettings(b.Options.Tolerance)); err != nil {
		return nil, err
	}
	p.Probabilities = slices.Clone(p.Marginals)
	b.team.Ranges(field.Nodes, product.RowsPerTask, func(from, to int) {
		b.Model.parts.calibrate(p.Probabilities[from*field.States : to*field.States])
	})
	if b.usesMAP() {
		if err := p.label(ctx, field); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Replaced runs the same decoder as if a node had the features of a donor, which
// may be itself. Marginal inference has the given settings, and starts from this
// prediction's messages. The result has no Probabilities; if the decoder uses MAP,
// it has no Marginals either.
func (p *Prediction) Replaced(ctx context.Context, node, donor int, settings inference.Settings) (again *Prediction, err error) {
	field := p.decodersField(node, donor)
	again = &Prediction{Binding: p.Binding}
	switch {
	case p.usesMAP():
		return again, again.label(ctx, field)
	case p.solver == nil: // it was not made by Predict
		again.solver, err = inference.NewSolver(field.Structure, p.team)
		if err != nil {
			return nil, err
		}
	default:
		again.solver = p.solver.Fork(p.team)
		again.solver.Resume(p.solver)
	}
	err = again.solve(ctx, field, settings)
	again.solver = nil // its messages take most of the memory
	return again, err
}

func (b *Binding) usesMAP() bool { return b.Options.Decoder != Marginal && b.Options.Decoder != Gibbs }

// decodersField returns the field of the decoder's weights, after a replacement.
func (b *Binding) decodersField(node, donor int) inference.Field {
	omega := b.Model.parts.Omega
	if b.Options.Decoder == Gibbs || b.Options.Decoder == GibbsMAP {
		omega = b.Model.DrawOmega(b.Options.Sigma, b.Options.Seed)
	}
	field := inference.Field{Structure: b.Grounding.Structure, Potentials: inference.Potentials{Evidence: b.Evidence, Revealed: b.Revealed}}
	b.Grounding.Replaced(&field.Potentials, omega, node, donor)
	return field
}

// solve sets the marginals, and each node's most probable class.
func (p *Prediction) solve(ctx context.Context, field inference.Field, settings inference.Settings) (err error) {
	p.Marginals = make([]float64, len(field.Node))
	p.Status, err = p.solver.Solve(ctx, p.Marginals, field.Potentials, settings)
	p.Predicted = Likeliest(p.Marginals, field.States)
	return err
}

// label sets the classes by MAP, and uses up the field.
func (p *Prediction) label(ctx context.Context, field inference.Field) error {
	if p.Options.Decoder == Perturb {
		p.perturb(field)
	}
	labelling, err := p.decodeMAP(ctx, field)
	p.Predicted, p.MAP = labelling.States, &labelling
	return err
}

// perturb adds standard Gumbel noise to the node potentials. With times each node has
// a stream of its own, so that no later node moves its draws.
func (b *Binding) perturb(field inference.Field) {
	source := rand.NewPCG(b.Options.Seed, 0)
	random := rand.New(source)
	for at := range field.Node {
		if field.Times != nil && at%field.States == 0 {
			source.Seed(b.Options.Seed, data.HashID(b.Graph.IDs[at/field.States]))
		}
		field.Node[at] -= math.Log(random.ExpFloat64())
	}
}

// DrawOmega returns the weights that the Gibbs decoders use with a seed: a draw
// from N(omega, sigma² I).
func (m *Model) DrawOmega(sigma float64, seed uint64) []float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	omega := m.Omega()
	for at := range omega {
		omega[at] += sigma * random.NormFloat64()
	}
	return omega
}

// Class returns the name of a node's predicted class.
func (p *Prediction) Class(node int) string { return p.Model.parts.Template.Classes[p.Predicted[node]] }

// Confidence returns the probability of a node's predicted class.
func (p *Prediction) Confidence(node int) float64 {
	return p.Probabilities[node*p.Grounding.Structure.States+int(p.Predicted[node])]
}

// Likeliest returns the largest entry of each row of marginals; among equals,
// the first.
func Likeliest(marginals []float64, classes int) []int32 {
	likeliest := make([]int32, len(marginals)/classes)
	for node := range likeliest {
		likeliest[node] = int32(floats.MaxIdx(marginals[node*classes:][:classes]))
	}
	return likeliest
}
