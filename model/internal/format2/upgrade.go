package format2

import (
	"strings"

	"github.com/ballast-ml/ballast/model/internal/format1"
)

// Upgrade returns a model of format 1 as one of format 2. The zero value of each
// new field means what format 1 did.
func Upgrade(m format1.Model) Model {
	t := m.Training
	var trials []Trial
	for _, trial := range t.Trials {
		trials = append(trials, Trial{Trial: trial})
	}
	f, r := m.Template, m.Template.Recipe
	recipe := Recipe{Counts: r.Counts, Components: r.Components, NumberScale: r.NumberScale, Categories: r.Categories, Inductive: r.Inductive}
	for _, number := range r.Numbers {
		recipe.Numbers = append(recipe.Numbers, Number{Number: number})
	}
	t.Reading.SameClass = keepSpellings(f.Classes, t.Reading.SameClass)
	return Model{Used: Used{Used: m.Used}, Fit: Fit{
		Template: Template{Classes: f.Classes, EdgeTypes: f.EdgeTypes, Weighted: f.Weighted, Recipe: recipe, Hops: f.Hops, Modulus: f.Modulus},
		Omega:    m.Omega, Kappa: m.Kappa, Temperature: m.Temperature, Evidence: m.Evidence,
		Training: Training{
			t.Loss, t.Penalty, t.Lambda, t.Gamma, t.Radius, t.Balanced, t.Seed, t.ClassCounts, Trial{Trial: t.Chosen}, trials, t.Metric,
			t.Structures, t.MarginLoss, t.Objective, t.StopReason, t.Converged, t.Curve, t.Warnings, Reading{Reading: t.Reading},
		},
	}}
}

// keepSpellings keeps a class such as 1.0 as it is written. The readers of format 2 take it for 1.
func keepSpellings(classes []string, same map[string]string) map[string]string {
	for _, class := range classes {
		if strings.HasSuffix(class, ".0") && same[class] == "" {
			if same == nil {
				same = map[string]string{}
			}
			same[class] = class
		}
	}
	return same
}
