package theory

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/internal/graphs"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/learn/internal/marginal"
	"github.com/ballast-ml/ballast/model"
)

// Stability bounds beta: the most that the marginals of all nodes together can
// move, in the 1-norm, when one node's features change. The proved bounds hold
// with or without evidence. A bound whose proof does not apply is undefined.
type Stability struct {
	Theorem4    eval.Number `json:"theorem4"`    // with the modulus that holds, a / n
	DegreeFree  eval.Number `json:"degree_free"` // sqrt(n Oscillation / a)
	Contraction eval.Number `json:"contraction"` // free of n, if the coupling is weak enough

	// Measured is the largest change that was found by really replacing a
	// node's features, under the prediction's own decoder and evidence: a lower
	// bound on beta. MeasuredAt is that node's id.
	Measured     eval.Number `json:"measured"`
	MeasuredAt   string      `json:"measured_at,omitempty"`
	Replacements int         `json:"replacements"`

	// Oscillation bounds max - min of the change in one node's potential.
	Oscillation eval.Number `json:"oscillation"`

	Note string `json:"note,omitempty"` // one sentence on why a value is undefined, or what it is about
}

// NoStability has every value undefined.
var NoStability = Stability{Theorem4: claim.Undefined, DegreeFree: claim.Undefined, Contraction: claim.Undefined, Measured: claim.Undefined, Oscillation: claim.Undefined}

// findStability fills in s.Stability.
func (s *Analysis) findStability(ctx context.Context, p *model.Prediction) error {
	st := NoStability
	reasons, err := s.proveStability(ctx, &st)
	if err == nil {
		err = s.measure(ctx, p, &st)
	}
	if err != nil {
		return err
	}
	switch {
	case !st.Measured.Defined() && !slices.Contains(s.Evidence, inference.Free):
		reasons = append(reasons, "nothing was measured, because every node is evidence")
	case !st.Measured.Defined():
		reasons = append(reasons, "nothing was measured, because inference did not converge")
	case s.Options.Decoder != model.Marginal:
		reasons = append(reasons, "the measurement is of --decoder "+string(s.Options.Decoder)+", and any proved bound of the marginal decoder")
	}
	if note := strings.Join(reasons, "; "); note != "" {
		st.Note = strings.ToUpper(note[:1]) + note[1:] + "."
	}
	s.Stability = st
	return nil
}

// measure gives some nodes, in turn, the features of another, and keeps the
// largest change in the prediction.
func (s *Analysis) measure(ctx context.Context, p *model.Prediction, st *Stability) error {
	if s.template.Recipe.Size() == 0 || s.Graph.Nodes() < 2 {
		st.Measured = 0
		return nil
	}
	found, err := marginal.Measure(ctx, p, marginal.Replacements(p))
	if found.Replacements > 0 {
		st.Measured, st.MeasuredAt = eval.Number(found.Largest), s.Graph.IDs[found.Node]
		st.Replacements = found.Replacements
	}
	return err
}

// proveStability fills in the bounds that apply, and says why the others do not.
func (s *Analysis) proveStability(ctx context.Context, st *Stability) (reasons []string, err error) {
	switch {
	case s.Grounding.Structure.SpansTimes():
		return []string{"Theorem 4, the degree-free bound and the contraction bound do not cover inference in time order"}, nil
	case s.template.Recipe.Scores != nil:
		return []string{"the proved bounds do not cover learned scores, and what is measured is a change of one node's scores; --linear measures a change of its columns"}, nil
	case !s.template.Local():
		return []string{"the proved bounds do not cover a model that uses its neighbours' features"}, nil
	}
	structure := s.Grounding.Structure
	structure.Times = nil // no edge joins two, so they change nothing
	beta, err := bound.Contraction(ctx, structure, s.template.Tables(s.omega))
	switch {
	case errors.Is(err, bound.ErrNoContraction):
		reasons = append(reasons, err.Error())
	case err != nil:
		return nil, err
	default:
		st.Contraction = eval.Number(beta)
	}
	oscillation := s.oscillation()
	st.Oscillation = eval.Number(oscillation)
	modulus := s.template.Modulus
	if modulus == 0 {
		return append(reasons, "Theorem 4 and the degree-free bound need a modulus, which the plain Bethe entropy lacks"), nil
	}
	// A change cannot leave the graph in which it is made.
	nodes := max(1, slices.Max(graphs.Sizes(s.Graph)))
	weightNorm := s.template.Recipe.NormBound() * floats.Norm(s.omega, math.Inf(1))
	theorem4, err := bound.Theorem4(weightNorm, s.Graph.MaxDegree()+1, modulus/float64(nodes))
	degreeFree, degreeFreeErr := bound.DegreeFree(nodes, oscillation, modulus)
	st.Theorem4, st.DegreeFree = eval.Number(theorem4), eval.Number(degreeFree)
	return reasons, cmp.Or(err, degreeFreeErr)
}

// oscillation returns the most that new features can change the difference
// between a node's potentials for two classes.
func (s *Analysis) oscillation() float64 {
	classes := len(s.template.Classes)
	weights := s.template.Weights(s.omega).Features[0]
	widest := make([]float64, classes)
	s.team.Run(classes, func(_, class int) {
		direction := make([]float64, len(weights)/classes)
		for other := range class {
			for feature := range direction {
				direction[feature] = weights[feature*classes+class] - weights[feature*classes+other]
			}
			widest[class] = max(widest[class], s.template.Recipe.Range(direction))
		}
	})
	return slices.Max(widest)
}
