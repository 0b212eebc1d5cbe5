package compare

import (
	"context"
	"time"

	"github.com/ballast-ml/ballast/model/template"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/learn/internal/marginal"
	"github.com/ballast-ml/ballast/model"
)

// output is what a decoder makes of the graph.
type output struct {
	inference.Status
	Classes   []int32
	Marginals []float64 // nil for MAP
}

// run decodes with each decoder in turn, and returns what the first two gave.
// Stability is measured as package certify does it.
func (s *study) run(ctx context.Context, c *Comparison) (own *model.Prediction, joint output, err error) {
	own, seconds, err := s.predict(ctx, model.Marginal, s.Grounding)
	if err != nil {
		return own, joint, err
	}
	swaps := marginal.Replacements(own)
	c.Replacements = len(swaps)
	if err := s.add(ctx, c, Decoder{Name: Marginal, Seconds: seconds}, outputOf(own), own, swaps); err != nil {
		return own, joint, err
	}
	joint, err = s.runMAP(ctx, c, swaps)
	if err != nil {
		return own, joint, err
	}
	if err := s.runGibbs(ctx, c); err != nil {
		return own, joint, err
	}
	return own, joint, s.runLocal(ctx, c, swaps)
}

// runMAP decodes with no replacement, which spares the marginals that Predict would add.
func (s *study) runMAP(ctx context.Context, c *Comparison, swaps []marginal.Replacement) (output, error) {
	start := time.Now()
	undecoded := model.Prediction{Binding: s.rebound(model.MAP, s.Grounding)}
	p, err := undecoded.Replaced(ctx, 0, 0, inference.Settings{})
	if err != nil {
		return output{}, err
	}
	d := Decoder{Name: MAP, Seconds: time.Since(start).Seconds()}
	best := p.MAP
	gap := best.UpperBound - best.Score
	c.MAP = Gap{Score: best.Score, UpperBound: best.UpperBound, Gap: gap, PerNode: gap / float64(c.Nodes), Optimal: best.Optimal}
	joint := output{Status: inference.Status{Converged: best.Converged, Sweeps: best.Sweeps}, Classes: p.Predicted}
	return joint, s.add(ctx, c, d, joint, p, swaps)
}

func (s *study) runGibbs(ctx context.Context, c *Comparison) error {
	p, seconds, err := s.predict(ctx, model.Gibbs, s.Grounding)
	if err != nil {
		return err
	}
	return s.add(ctx, c, Decoder{Name: Gibbs, Seconds: seconds}, outputOf(p), p, marginal.Replacements(p))
}

// runLocal grounds the model without the edges, and so without the neighbours' features.
func (s *study) runLocal(ctx context.Context, c *Comparison, swaps []marginal.Replacement) error {
	bare := *s.Graph
	bare.Edges = data.Edges{}
	edgeless, err := s.Grounding.Template.Ground(&bare, s.team)
	if err != nil {
		return err
	}
	p, seconds, err := s.predict(ctx, model.Marginal, edgeless)
	if err != nil {
		return err
	}
	return s.add(ctx, c, Decoder{Name: Local, Seconds: seconds}, outputOf(p), p, swaps)
}

// rebound returns the binding with another decoder or grounding.
func (s *study) rebound(decoder model.Decoder, grounding *template.Grounding) *model.Binding {
	b := *s.Binding
	b.Options.Decoder, b.Grounding = decoder, grounding
	return &b
}

func (s *study) predict(ctx context.Context, decoder model.Decoder, grounding *template.Grounding) (p *model.Prediction, seconds float64, err error) {
	start := time.Now()
	p, err = s.rebound(decoder, grounding).Predict(ctx)
	return p, time.Since(start).Seconds(), err
}

func outputOf(p *model.Prediction) output { return output{p.Status, p.Predicted, p.Marginals} }

// add scores a decoder's output, and measures the stability of its prediction.
func (s *study) add(ctx context.Context, c *Comparison, d Decoder, out output, p *model.Prediction, swaps []marginal.Replacement) error {
	stability, err := marginal.Measure(ctx, p, swaps)
	d.Stability = eval.Number(stability.Largest)
	d.Converged = out.Converged
	d.Accuracy, d.MacroF1 = s.score(out.Classes)
	c.Decoders = append(c.Decoders, d)
	s.progress(0.13*float64(len(c.Decoders)), "decoding")
	return err
}
