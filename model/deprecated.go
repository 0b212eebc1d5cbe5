package model

import (
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
)

// Deprecated: use [Component].
type Theme = Component

// Deprecated: use [Recipe.FitComponents].
func (r Recipe) FitThemes(g *data.Graph, team *parallel.Team) ([]Component, error) {
	return r.FitComponents(g, team)
}

// Deprecated: use [Grounding.Backward].
func (g *Grounding) Pull(dst []float64, gradient inference.Gradient) { g.Backward(dst, gradient) }
