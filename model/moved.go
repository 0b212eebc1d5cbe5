package model

import (
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/provenance"
	"github.com/ballast-ml/ballast/model/template"
)

// Names that have moved to the building blocks.
type (
	Account   = feature.Guarantees
	Block     = feature.Block
	Component = feature.Component
	Count     = feature.Count
	Number    = feature.Number
	Recipe    = feature.Recipe
	Template  = template.Template
	Grounding = template.Grounding
	Draw      = provenance.TestSetChange
	Repeats   = provenance.Repeats
	Roster    = provenance.Roster
)

// StopReason says why training stopped.
type StopReason = string

// FitRecipe is [feature.Fit].
func FitRecipe(g *data.Graph) feature.Recipe { return feature.Fit(g) }

// NewRoster is [provenance.NewRoster].
func NewRoster(g *data.Graph) provenance.Roster { return provenance.NewRoster(g) }
