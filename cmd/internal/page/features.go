package page

import (
	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/model"
)

// classFeatures are the columns that speak most for a class.
type classFeatures struct {
	Class    string
	Features []featureBar
}

type featureBar struct {
	Name, Detail string
	Share        float64 // of the largest in its list
}

// featuresOf returns nil if no column speaks for any class.
func featuresOf(p *model.Prediction, shown classList) (lists []classFeatures, err error) {
	overview, err := p.Overview()
	if err != nil || len(overview.Importances) == 0 {
		return nil, err
	}
	most := 6
	if len(shown.indices) > 12 {
		most = 3
	}
	for at, class := range shown.indices {
		list, terms := classFeatures{Class: shown.Names[at].Full}, overview.ByClass[class]
		for _, term := range terms[:min(most, len(terms))] {
			list.Features = append(list.Features, featureBar{termName(term.Contribution), typically(term), term.LogOdds / terms[0].LogOdds})
		}
		lists = append(lists, list)
	}
	return lists, nil
}

func termName(term model.Contribution) string {
	name := text.Feature(text.Shorten(term.Name, 64))
	if term.With != nil {
		name += " (and " + words.Count(len(term.With), "near copy") + ")"
	}
	return name
}

func typically(term model.ClassTerm) string {
	switch {
	case term.Overall != "":
		return "typically " + term.Value + ", against " + term.Overall + " overall"
	case term.Value != "":
		return "above all “" + label(term.Value) + "”"
	}
	return ""
}
