package page

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/feature"
)

// classFeatures are the features with the largest weights for a class, then those against it.
type classFeatures struct {
	Class    string
	Features []featureBar
}

type featureBar struct {
	Name  string
	Lead  float64 // its weight for the class, less the mean of those for the others
	Share float64 // of the largest lead on the page, in size

	hop, index int
}

// featuresOf lists a linear model's largest weights, or the features that matter most to learned scores.
func featuresOf(p *model.Prediction, shown classList) (lists []classFeatures, err error) {
	const most = 8
	terms, err := p.ScoreTerms()
	if terms == nil {
		return withShares(strongestFeatures(p.Model, shown)), err
	}
	for at, class := range shown.indices {
		list := classFeatures{Class: shown.Names[at].Full}
		for _, term := range terms[class] {
			if term.LogOdds > 0 && len(list.Features) < most {
				list.Features = append(list.Features, featureBar{Name: text.Feature(label(term.Name)), Lead: term.LogOdds})
			}
		}
		lists = append(lists, list)
	}
	return withShares(lists), nil
}

func withShares(lists []classFeatures) []classFeatures {
	largest := 0.0
	for _, list := range lists {
		for _, f := range list.Features {
			largest = max(largest, math.Abs(f.Lead))
		}
	}
	for _, list := range lists {
		for at, f := range list.Features {
			list.Features[at].Share = math.Abs(f.Lead) / largest
		}
	}
	return lists
}

func strongestFeatures(m *model.Model, shown classList) (lists []classFeatures) {
	template := m.Template()
	classes := len(template.Classes)
	names, weights := userFeatures(m)
	if len(names) == 0 {
		return nil
	}
	favouring, opposing := 5, 1
	if classes == 2 { // what opposes one class favours the other
		favouring, opposing = 8, 0
	} else if classes > 12 {
		favouring = 3
	}
	for at, class := range shown.indices {
		var best, worst []featureBar
		for hop := range weights {
			for index := range names {
				row := weights[hop][index*classes:][:classes]
				f := featureBar{Lead: row[class] - (floats.Sum(row)-row[class])/float64(classes-1), hop: hop, index: index}
				if f.Lead > 0 {
					best = admit(best, f, favouring)
				} else if f.Lead < 0 {
					worst = admit(worst, f, opposing)
				}
			}
		}
		kept := append(best, worst...)
		for at, f := range kept {
			kept[at].Name = feature.NameAtHop(text.Feature(label(names[f.index])), f.hop)
		}
		lists = append(lists, classFeatures{shown.Names[at].Full, kept})
	}
	return lists
}

// userFeatures returns the names and weights of the features that the user
// knows. A principal component is linear in the counts, so its weight passes to
// them exactly.
func userFeatures(m *model.Model) (names []string, weights [][]float64) {
	template := m.Template()
	recipe := template.Recipe
	classes := len(template.Classes)
	first, end := len(recipe.Counts), len(recipe.Counts)+len(recipe.Components)
	for _, all := range template.Weights(m.Omega()).Features {
		for at, component := range recipe.Components {
			for count, loading := range component.Loadings {
				floats.AddScaled(all[count*classes:][:classes], float64(loading), all[(first+at)*classes:][:classes])
			}
		}
		weights = append(weights, slices.Delete(all, first*classes, end*classes))
	}
	return slices.Delete(recipe.Names(), first, end), weights
}

// admit adds a feature to a list of bounded length, if it is among the largest.
func admit(list []featureBar, f featureBar, length int) []featureBar {
	place, _ := slices.BinarySearchFunc(list, f, func(a, b featureBar) int { return cmp.Compare(math.Abs(b.Lead), math.Abs(a.Lead)) })
	if place >= length {
		return list
	}
	list = slices.Insert(list, place, f)
	return list[:min(len(list), length)]
}
