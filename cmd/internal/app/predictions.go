package app

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	"github.com/ballast-ml/ballast/learn/certify/fromtable"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/model"
)

// tableAsModel ends the description of each command that takes one.
const tableAsModel = `

	MODEL may also be a table of another program's predictions, with the columns id and p_CLASS for each class.`

// predictions are what MODEL says of DATA.
type predictions struct {
	*sample.Predictions
	own *model.Prediction // nil if MODEL is a table
}

func predictionsOf(p *model.Prediction) predictions { return predictions{frommodel.Prediction(p), p} }

// apply is predict for the commands in which a table may stand for MODEL.
func (f *modelFlags) apply(s *state) (predictions, error) {
	path := s.argument(0)
	info, absent := os.Stat(path)
	if absent == nil && info.IsDir() && filepath.Ext(path) == ".parquet" { // in parts, as Spark writes it
		return f.applyTable(s, path)
	}
	p, err := f.predict(s)
	if errors.Is(err, model.ErrNotModel) && absent == nil && info.Mode().IsRegular() { // a pipe can be read only once
		return f.applyTable(s, path)
	} else if err != nil {
		return predictions{}, err
	}
	return predictionsOf(p), nil
}

func (f *modelFlags) applyTable(s *state, path string) (predictions, error) {
	if err := s.protect(path); err != nil {
		return predictions{}, err
	}
	table, err := f.ReadPredictions(s.ctx, path)
	if errors.Is(err, format.ErrNotPredictions) {
		return predictions{}, fmt.Errorf("%s: %w, nor another model's predictions (%w)", path, model.ErrNotModel, err)
	} else if err != nil {
		return predictions{}, err
	}
	if name := s.firstGiven("decoder", "sigma", "evidence", "linear", "tolerance"); name != "" {
		return predictions{}, usage("--%s is for a model that train wrote, and %s has predictions that are made already", name, path)
	}
	f.OtherModel = true
	graph, _, err := f.read(s, s.argument(1))
	if err != nil {
		return predictions{}, err
	}
	options := fromtable.Options{NewGraph: f.options.NewGraph}
	if among, err := f.population(s, graph); err != nil {
		return predictions{}, err
	} else if among != nil {
		options.Among = sample.Population(*among)
	}
	p, err := fromtable.Predictions(table, graph, options)
	if err != nil {
		return predictions{}, err
	}
	if _, err := p.PositiveClass(f.positive); err != nil {
		return predictions{}, usage("--positive: %v", err)
	}
	return predictions{Predictions: p}, nil
}
