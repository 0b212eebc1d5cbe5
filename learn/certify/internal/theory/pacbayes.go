package theory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/internal/graphs"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// PACBayes bounds the error of the Gibbs predictor, from the training labels. It is slow.
var PACBayes = Proof{prove: (*Analysis).pacBayes}

// PACBayesInputs are those of the Gibbs predictor's bound.
type PACBayesInputs struct {
	Sample     int `json:"m"`          // training nodes, or graphs
	Population int `json:"population"` // nodes that the bound is over; 0 for a new graph
	Weights    int `json:"d"`

	OmegaLength float64 `json:"omega_2"`
	Sigma       float64 `json:"sigma"`     // the certified predictor is the Gibbs decoder with this sigma
	Tolerance   float64 `json:"tolerance"` // and this tolerance
	PriorSigma  float64 `json:"prior_sigma"`
	Priors      int     `json:"priors"` // that could have been chosen
	KL          float64 `json:"kl"`

	// CodeLength is added to KL. It pays, in nats, for preprocessing that may
	// depend on the training sample, and is 0 if that was fitted on every node.
	CodeLength float64 `json:"code_length,omitempty"`

	Draws      int     `json:"draws"`
	Seed       uint64  `json:"seed"`
	DrawsDelta float64 `json:"draws_delta"` // the part of delta spent on the draws
	GibbsError float64 `json:"gibbs_error"` // the mean training error of the draws

	// OthersBound is for the population's nodes outside the training split, and is
	// a statement apart, with its own delta. It is 0 if there are none.
	OthersBound float64 `json:"others_bound,omitempty"`
}

const (
	// The priors have the deviations 2^(j / 2), for j from firstPrior on.
	priors, firstPrior = 24, -12

	// drawsShare is the part of delta that the draws get. It is the larger part,
	// since ln(1 / delta) is all of their term, and small beside a divergence.
	drawsShare = 0.8

	pilotDraws = 12

	// drawTolerance makes the draws on one graph many times quicker. The bound is
	// about the decoder that stops there. New graphs need a tight tolerance, or
	// each one's classes would depend on when the others let inference stop.
	drawTolerance = 0.01
)

// pacBayes certifies the Gibbs predictor from the training labels.
func (s *Analysis) pacBayes(ctx context.Context) (Result, error) {
	train := s.Labelled(data.Train)
	if len(train) == 0 {
		return refuse(claim.Check("there are training labels", false, "no labelled node is in the training split")), nil
	}
	in := &PACBayesInputs{
		Sample: len(train), Weights: len(s.omega), OmegaLength: floats.Norm(s.omega, 2), Priors: priors * s.training.Structures,
		Sigma: s.options.Sigma, Draws: s.options.Draws, Seed: s.options.Seed, DrawsDelta: drawsShare * s.options.Delta,
	}
	var weights []float64
	whole, premises := s.trainingGraphs(train)
	if whole {
		weights, in.Sample = graphs.Weights(s.Graph, train)
		in.Tolerance = tolerance
	} else {
		in.Population = s.Graph.Nodes() - occurrences(s.Splits, data.Validation) - occurrences(s.Splits, data.Copy)
		in.Tolerance = cmp.Or(s.Options.Tolerance, drawTolerance)
	}
	premises = append(premises, s.pacBayesPremises(in, train)...)
	if claim.AnyViolated(premises) {
		return refuse(premises...), nil
	}
	g, err := s.newGibbs(train, weights, in.Tolerance)
	if err == nil && in.Sigma == 0 {
		in.Sigma, err = s.chooseSigma(ctx, g, *in)
	}
	if err != nil {
		return Result{}, err
	}
	progress := func(fraction float64) { s.options.Progress(fraction, "drawing weights") }
	in.GibbsError, err = g.meanError(ctx, in.Sigma, in.Draws, countedStream, progress)
	if err != nil {
		return Result{}, err
	}
	risk, err := in.bound(s.options.Delta)
	if err != nil {
		return Result{}, err
	}
	if in.Population > in.Sample {
		in.OthersBound, err = in.others(s.options.Delta)
		if err != nil {
			return Result{}, err
		}
	}
	return s.claimPACBayes(risk, in, premises), nil
}

// claimPACBayes names the predictor by its flags, and the nodes that the bound is over.
func (s *Analysis) claimPACBayes(risk float64, in *PACBayesInputs, premises []claim.Premise) Result {
	flags := fmt.Sprintf("--decoder gibbs --sigma %s --tolerance %s --evidence none", words.Exact(in.Sigma), words.Exact(in.Tolerance))
	if s.plain.Predictor.Linear {
		flags = "--linear " + flags
	}
	predictor := "the Gibbs predictor (" + flags + "), averaged over its draws,"
	b := claim.Bound{Risk: risk, Delta: s.options.Delta, Inputs: in, Premises: premises}
	if in.Population == 0 {
		b.Quantity = "the expected error of " + predictor + " on a new graph from the same source"
		b.Condition = "If the training graphs were picked at random"
		b.Assumes = "the training graphs and the new one are independent draws from one source."
		return Result{Statement: b.Statement()}
	}
	b.Quantity = "the error of " + predictor + " on the " + words.Count(in.Population, "node") + " outside the validation split, training nodes included,"
	if slices.Contains(s.Splits, data.Copy) {
		b.Quantity += " with copies counted once,"
	}
	b.Condition = "If the training nodes were picked at random"
	b.Assumes = "the training nodes were picked at random from those nodes; a split by time or by class, or labels that someone chose to collect, would break it."
	return Result{Statement: b.Statement()}
}

// trainingGraphs reports whether the training sample is one of graphs, and if so
// checks that they are whole. The test nodes decide, if there are any, since a
// bound by node leaves the validation nodes out.
func (s *Analysis) trainingGraphs(train []int32) (bool, []claim.Premise) {
	held := graphs.MixingOf(s.Graph, train, func(node int) bool { return s.Splits[node] == data.Validation || s.Splits[node] == data.Test })
	deciding := held
	if slices.Contains(s.Splits, data.Test) {
		deciding = graphs.MixingOf(s.Graph, train, func(node int) bool { return s.Splits[node] == data.Test })
	}
	if s.Graph.ExampleOf == nil || (held.Mixed != nil && !deciding.NearlyByGraph()) {
		return false, nil
	}
	return true, []claim.Premise{held.Premise("training", "validation or test")}
}

// pacBayesPremises also charges for the recipe, if the choice of the training
// sample may have had a part in it. One that was fitted on every node is free.
func (s *Analysis) pacBayesPremises(in *PACBayesInputs, train []int32) (premises []claim.Premise) {
	uniform := sample.UniformTraining(s.plain, train, in.Population > 0)
	if in.Population == 0 {
		premises = append(premises, uniform, graphs.FullyLabelled(s.Graph, train))
	} else {
		each := s.quota(train)
		premises = append(premises, uniform.Unless(each > 0 && in.Sample < in.Population,
			"every class has exactly %s, which marks a sample that was drawn class by class", words.Count(each, "training label")))
	}
	if in.Population > 0 && s.fittedOnEveryNode() {
		premises = append(premises, s.independentOfSample())
	} else {
		length, paid := s.codeLength()
		in.CodeLength = length
		premises = append(premises, paid)
	}
	return append(premises, claim.Assume("the columns, the edge types, the classes and the training options were fixed beforehand",
		"keeping the best of several runs with different options or seeds would break it"))
}

// quota returns the number of the nodes in each class that has any, if there are
// several such classes and it is the same for all; otherwise 0.
func (s *Analysis) quota(nodes []int32) int {
	counts := make([]int, len(s.Graph.Classes))
	for _, node := range nodes {
		counts[s.Graph.Labels[node]]++
	}
	counts = slices.DeleteFunc(counts, func(count int) bool { return count == 0 })
	if len(counts) < 2 || slices.Min(counts) != slices.Max(counts) {
		return 0
	}
	return counts[0]
}

func occurrences(splits []data.Split, wanted data.Split) (found int) {
	for _, split := range splits {
		if split == wanted {
			found++
		}
	}
	return found
}

// chooseSigma tries rising deviations until the bound from a few pilot draws has
// twice failed to improve. Maurer's bound holds for all posteriors at once, so the
// choice is free, provided that the draws which count are fresh.
func (s *Analysis) chooseSigma(ctx context.Context, g *gibbs, in PACBayesInputs) (best float64, err error) {
	sigmas := []float64{0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2}
	least := math.Inf(1)
	setbacks := 0
	for at := 0; at < len(sigmas) && setbacks < 2; at++ {
		s.options.Progress(float64(at)/float64(len(sigmas)), "choosing sigma")
		in.Sigma = sigmas[at]
		in.GibbsError, err = g.meanError(ctx, in.Sigma, min(pilotDraws, in.Draws), pilotStream, func(float64) {})
		if err != nil {
			return 0, err
		}
		risk, err := in.bound(s.options.Delta)
		if err != nil {
			return 0, err
		}
		if risk < least {
			best, least = in.Sigma, risk
			setbacks = 0
		} else if least < 1 {
			setbacks++
		}
	}
	return best, nil
}

// bound picks the nearest prior, and returns the risk bound.
func (in *PACBayesInputs) bound(delta float64) (float64, error) {
	in.KL = math.Inf(1)
	for j := range priors {
		deviation := math.Exp2(float64(firstPrior+j) / 2)
		kl, err := bound.GaussianKL(in.Weights, in.OmegaLength, in.Sigma, deviation)
		if err != nil {
			return 0, err
		}
		if kl < in.KL {
			in.KL, in.PriorSigma = kl, deviation
		}
	}
	training, err := in.trainingError()
	if err != nil {
		return 0, err
	}
	return bound.Maurer(in.Sample, training, in.KL+in.CodeLength, in.priorDelta(delta))
}

// others bounds the error outside the training split, once bound has picked the prior.
func (in *PACBayesInputs) others(delta float64) (float64, error) {
	training, err := in.trainingError()
	if err != nil {
		return 0, err
	}
	return bound.Others(in.Population, in.Sample, training, in.KL+in.CodeLength, in.priorDelta(delta))
}

// trainingError bounds the Gibbs predictor's training error from that of the draws.
func (in *PACBayesInputs) trainingError() (float64, error) {
	return bound.InverseKL(in.GibbsError, -math.Log(in.DrawsDelta)/float64(in.Draws))
}

func (in *PACBayesInputs) priorDelta(delta float64) float64 {
	return (delta - in.DrawsDelta) / float64(in.Priors)
}
