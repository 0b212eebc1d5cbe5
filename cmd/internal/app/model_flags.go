package app

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model"
)

// modelFlags holds the flags of a command that applies MODEL to DATA, and does its first steps.
type modelFlags struct {
	dataFlags
	options  model.Options
	positive string
	linear   bool
	among    []string

	testEvidence bool // test labels may be evidence, since the command scores none
	usesSigma    bool // --sigma has a use whatever the decoder

	// For the estimate of memory:
	heldRuns     int64 // the runs of inference that the command holds beside its prediction
	provesLinear bool  // a certificate of the linear model is asked for, which may have to be fitted
	trainsAgain  bool
}

// flags returns those that all such commands have. The others are listed under Predicting.
func (f *modelFlags) flags(s *state, others ...cli.Flag) []cli.Flag {
	all := "here all means every label outside the test split"
	if f.testEvidence {
		all = "untested is every label outside the test split"
	}
	predicting := append(others,
		choiceFlag(&f.options.Evidence, "evidence WHICH", "the labels to treat as known: none, train, earlier, untested or all; with --time, earlier gives a new row every earlier label; "+all+" (default as chosen in training)",
			model.EvidenceNone, model.EvidenceTrain, model.EvidenceEarlier, model.EvidenceUntested, model.EvidenceAll),
		boolFlag(&f.linear, "linear", "use the linear model in place of learned scores; unless the file has it, it is fitted now to the training labels"),
		boolFlag(&f.options.NewGraph, "new-graph", "ids that also occurred in training are a coincidence"),
		floatFlag(&f.options.Tolerance, "tolerance X", "the residual at which inference stops (default the model's own)", probability),
	)
	return slices.Concat(category("Predicting", predicting...), f.dataFlags.flags("Reading (by default as in training)"),
		s.generalFlags(s.seedFlag("for every random draw"), s.workersFlag()))
}

// decoderFlags returns --decoder and --sigma, followed by any others.
func (f *modelFlags) decoderFlags(others ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		choiceFlag(&f.options.Decoder, "decoder NAME", "marginal (each node's likeliest class; the default), map (the likeliest joint labelling), "+
			"gibbs or gibbs-map (those with random weights), or perturb (map with random potentials)",
			model.Marginal, model.MAP, model.Gibbs, model.GibbsMAP, model.Perturb),
		f.sigmaFlag(),
	}, others...)
}

func (f *modelFlags) sigmaFlag() cli.Flag {
	return floatFlag(&f.options.Sigma, "sigma X", fmt.Sprintf("the spread of the random weights (default %g)", model.DefaultSigma), above(0, 1e6))
}

func (f *modelFlags) amongFlag() cli.Flag {
	return listFlag(&f.among, "among CONDITION", "cover only some nodes: COLUMN=VALUE, COLUMN>=VALUE and the like, or a table of ids")
}

// population returns the nodes that --among names, or nil for all.
func (f *modelFlags) population(s *state, graph *data.Graph) (*model.Population, error) {
	if f.among == nil {
		return nil, nil
	}
	if err := s.protect(f.among...); err != nil {
		return nil, err
	}
	nodes, warnings, err := f.Select(s.ctx, s.argument(1), graph, f.among...)
	for _, warning := range warnings {
		s.Warn("%s", warning)
	}
	var names []string
	for _, condition := range f.among {
		if _, absent := os.Stat(condition); absent == nil {
			condition = "those in " + nameOf(condition)
		}
		names = append(names, condition)
	}
	return &model.Population{Name: strings.Join(names, " and "), Nodes: nodes}, err
}

func positiveFlag(dst *string) cli.Flag {
	return stringFlag(dst, "positive CLASS", "the class of interest (default the rarest)")
}

// bind loads MODEL, reads DATA as its training data was read, and joins the two.
func (f *modelFlags) bind(s *state) (*model.Binding, error) {
	modelPath, dataPath := s.argument(0), s.argument(1)
	if f.options.Sigma != 0 && !f.usesSigma && f.options.Decoder != model.Gibbs && f.options.Decoder != model.GibbsMAP {
		return nil, usage("--sigma is for --decoder gibbs or gibbs-map")
	}
	if info, err := os.Stat(modelPath); err == nil && info.IsDir() {
		return nil, usage("%s is a folder, but the first argument is the model file that train wrote", modelPath)
	}
	if err := f.check(s, dataPath); err != nil {
		return nil, err
	}
	m, err := f.loadFile(s, modelPath)
	if err != nil {
		return nil, err
	}
	f.inherit(s.parsed, m.Reading())
	graph, _, err := f.read(s, dataPath)
	if err != nil {
		return nil, err
	}
	f.trainsAgain = f.trainsAgain || (f.linear || f.provesLinear) && m.Linear() == nil
	if err := f.checkMemory(m, graph); err != nil {
		return nil, err
	}
	if f.options.Evidence == model.EvidenceAll && !f.testEvidence {
		f.options.Evidence = model.EvidenceUntested
	}
	f.options.Among, err = f.population(s, graph)
	if err != nil {
		return nil, err
	}
	if f.linear {
		m, err = s.linear(m, graph, f.options)
		if err != nil {
			return nil, err
		}
	}
	binding, err := s.bind(m, graph, f.options)
	if err == nil && binding.Draw != nil {
		s.noteLaterLabels(binding)
	}
	return binding, err
}

// loadModel is loadFile for a graph in shards, where --linear needs a file that has the linear model.
func (f *modelFlags) loadModel(s *state, path string) (*model.Model, error) {
	m, err := f.loadFile(s, path)
	if err == nil && f.linear && m.Linear() == nil {
		return nil, model.ErrNoLinear
	}
	return m, err
}

// loadFile returns the model of a file, or under --linear any linear model that it carries.
func (f *modelFlags) loadFile(s *state, path string) (*model.Model, error) {
	m, err := load(s, path, f.loadWithin)
	switch {
	case errors.Is(err, model.ErrNotModel):
		return nil, fmt.Errorf("%w; the first argument is the file that 'ballast train -o' wrote, and only evaluate, certify, predict and stream take a file of predictions instead", err)
	case errors.Is(err, os.ErrNotExist):
		return nil, fmt.Errorf("%w; the first argument is the file that 'ballast train -o' wrote", err)
	case errors.Is(err, model.ErrDamaged):
		return nil, fmt.Errorf("%w; copy it afresh, or train again", err)
	case err != nil:
		return nil, err
	}
	if f.linear && m.Linear() != nil {
		m = m.Linear()
	}
	if _, err := m.PositiveClass(f.positive); err != nil {
		return nil, usage("--positive: %v", err)
	}
	return m, nil
}

// predict is bind followed by the prediction.
func (f *modelFlags) predict(s *state) (*model.Prediction, error) {
	binding, err := f.bind(s)
	if err != nil {
		return nil, err
	}
	if binding.LacksEvidence() && f.options.Evidence != model.EvidenceNone {
		s.Warn("the model relies on known labels as evidence, and no node here is evidence, so its predictions may be poor; " +
			"put some labelled nodes in the train split, or give predict --evidence all")
	}
	return s.predict(binding)
}
