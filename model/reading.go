package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/internal/readcheck"
	"github.com/ballast-ml/ballast/model/scores"
)

// ErrReading means that a graph was read or built otherwise than the model needs, so
// that its predictions would be wrong. [Model.Reading] says how to read it.
var ErrReading = errors.New("the data was not read as the model needs")

// Reading returns how to read data for this model: as its training data was
// read, with the kind of each feature column fixed. Give it to format.Read, with Predicting
// set, or to a [data.Builder]. A column's name may be changed first, to suit the new data.
func (m *Model) Reading() data.Reading {
	recipe := m.parts.columnsRead()
	reading := m.Training().Reading
	reading.Numeric, reading.Categorical = nil, nil
	reading.Inherited = true
	reading.Spellings = data.Spellings{Classes: m.Classes(), Levels: map[string][]string{}}
	for _, kind := range m.parts.Template.EdgeTypes {
		reading.Spellings.EdgeTypes = append(reading.Spellings.EdgeTypes, kind.Name)
	}
	for _, count := range recipe.Counts {
		if count.Column && !reading.IsDerived(count.Name) {
			reading.Numeric = append(reading.Numeric, count.Name)
		}
	}
	for _, number := range recipe.Numbers {
		if !reading.IsDerived(number.Name) {
			reading.Numeric = append(reading.Numeric, number.Name)
		}
	}
	for _, category := range recipe.Categories {
		if !reading.IsDerived(category.Name) {
			reading.Categorical = append(reading.Categorical, category.Name)
			reading.Spellings.Levels[category.Name] = slices.Clone(category.Levels)
		}
	}
	return reading
}

func (m *Model) checkReading(g *data.Graph, edges readcheck.Edges) error {
	c := readcheck.Check{Graph: g, Present: edges, Trained: m.Reading(), Template: m.parts.Template, ReadAggregates: m.parts.columnsRead().Aggregates}
	if err := c.Run(); err != nil {
		return fmt.Errorf("%w: %w", ErrReading, err)
	}
	return nil
}

// inputs returns the recipe that encodes the data's columns: that of the learned scores, if there are any.
func (p Parts) inputs() feature.Recipe {
	if sc := scores.Of(p.Template.Recipe); sc != nil {
		return sc.Inputs()
	}
	return p.Template.Recipe
}

// columnsRead returns the recipe that names the columns of a model, and of any linear model that it carries.
func (p Parts) columnsRead() feature.Recipe {
	if p.Linear == nil {
		return p.inputs()
	}
	linear := p.Linear.Template.Recipe
	linear.Aggregates = p.inputs().Aggregates
	return linear
}
