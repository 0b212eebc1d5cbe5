package page

import (
	"context"
	"strings"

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
	Name, Detail, With string
	Share              float64 // of the largest in its list
}

// featuresOf returns nil if no column speaks for any class.
func featuresOf(ctx context.Context, p *model.Prediction, shown classList) (lists []classFeatures, err error) {
	overview, err := p.Overview(ctx)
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
			list.Features = append(list.Features, featureBar{termName(term.Name), typically(term), nearCopies(term.With), term.LogOdds / terms[0].LogOdds})
		}
		lists = append(lists, list)
	}
	return lists, nil
}

func termName(name string) string { return text.Feature(text.Shorten(name, 64)) }

// nearCopies names the first columns whose terms are added to another's.
func nearCopies(copies []model.NearCopy) string {
	const most = 2
	var named []string
	for _, near := range copies[:min(most, len(copies))] {
		if near.Value == "" {
			named = append(named, termName(near.Name))
		} else {
			named = append(named, termName(near.Name)+" ("+label(near.Value)+")")
		}
	}
	if len(copies) > most {
		named = append(named, words.Whole(len(copies)-most)+" more")
	}
	return strings.Join(named, "; ")
}

func typically(term model.ClassTerm) string {
	switch {
	case term.Value == "blank":
		return "typically it has no value"
	case term.Overall == "blank":
		return "typically " + term.Value + ", where most nodes have no value"
	case term.Overall != "":
		return "typically " + term.Value + ", against " + term.Overall + " overall"
	case term.Value != "":
		return "especially when it is “" + label(term.Value) + "”"
	}
	return ""
}
