package model

import (
	"errors"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/readcheck"
)

// ErrNoLinear means that a model with learned scores carries no linear model, and that none can be fitted.
var ErrNoLinear = errors.New("the file has learned scores and no linear model, and the labels that trained it are not at hand to fit one; make one with train --linear")

// Linear returns the model of plain weights: the model itself, or the one that it carries beside
// its learned scores, with the same file and hash. If it carries none, the result is nil; learn.Linear fits one.
func (m *Model) Linear() *Model {
	switch {
	case m.parts.Template.Recipe.Scores == nil:
		return m
	case m.parts.Linear == nil:
		return nil
	}
	return m.beside(*m.parts.Linear)
}

func (m *Model) beside(linear Parts) *Model {
	return &Model{parts: linear, record: m.record, notes: m.notes, profile: m.profile, content: m.content, hash: m.hash, carried: true}
}

// Carried reports whether this is the linear model of a file whose own has learned scores.
func (m *Model) Carried() bool { return m.carried }

// TrainingGraph returns the graph with the columns that the model reads, and with only the labels that made
// the model in its Train and Validation splits. It fails with [ErrNoLinear] if any of those is absent, or is now a test label.
func (m *Model) TrainingGraph(g *data.Graph, options Options) (*data.Graph, error) {
	b, err := m.bindLabels(g, options)
	if err != nil {
		return nil, err
	}
	if err := m.checkReading(g, readcheck.EdgesOf(g)); err != nil {
		return nil, err
	}
	splits, found := make([]data.Split, g.Nodes()), 0
	counts := make([]int, len(m.parts.Template.Classes))
	for node, role := range b.Used {
		switch {
		case role != data.NoSplit && b.Splits[node] == data.Test:
			return nil, ErrNoLinear
		case role != data.NoSplit && b.Labels[node] >= 0:
			splits[node] = role
			found++
			if role == data.Train {
				counts[b.Labels[node]]++
			}
		case b.Splits[node] == data.Copy:
			splits[node] = data.Copy
		}
	}
	if found < m.LabelsUsed() {
		return nil, ErrNoLinear
	}
	for class, count := range m.parts.Training.ClassCounts {
		if counts[class] < count { // a model from Spark counted only its sample
			return nil, ErrNoLinear
		}
	}
	read := m.parts.inputs().Columns()
	training := *g.WithSplits(splits)
	training.Numbers = slices.DeleteFunc(slices.Clone(g.Numbers), func(c data.NumberColumn) bool { return !read[c.Name] })
	training.Categories = slices.DeleteFunc(slices.Clone(g.Categories), func(c data.CategoryColumn) bool { return !read[c.Name] })
	return &training, nil
}

// Beside returns the linear model of some parts that were fitted to [Model.TrainingGraph].
// It shares this model's file, hash and record of the labels used.
func (m *Model) Beside(linear Parts) (*Model, error) {
	linear.Training.Reading = m.parts.Training.Reading
	linear.Training.Refit = m.parts.Training.Refit
	if !slices.Equal(linear.Template.Classes, m.parts.Template.Classes) {
		return nil, ErrNoLinear
	}
	both := m.parts
	both.Linear = &linear
	if err := both.check(); err != nil {
		return nil, err
	}
	return m.beside(linear.clone()), nil
}
