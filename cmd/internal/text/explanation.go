package text

import (
	"fmt"
	"math"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/model"
)

// Explanation shows the largest terms of a node's log-odds, and the sum of the rest.
func (p *Page) Explanation(e *model.Explanation, terms int) {
	p.Gap()
	p.Paragraph("Node %q is predicted to be %q, with a probability of %s.", e.Node, e.Predicted, chance(e.Confidence))
	if e.Likeliest != "" {
		p.Paragraph("%q is more probable, but balanced weights decide as if the classes were equally common.", e.Likeliest)
	}
	if e.For == e.Predicted {
		p.Paragraph("It is ahead of %q by log-odds of %+.2f before calibration.", e.Against, e.LogOdds)
	} else {
		p.Paragraph("The probability of %q is %s. Its log-odds against %q are %+.2f before calibration.", e.For, chance(e.Probability), e.Against, e.LogOdds)
	}
	if e.Known {
		p.Paragraph("Its label is evidence, which settles its class. These are the terms that it would have without its own label.")
	}
	shown := e.Contributions[:min(terms, len(e.Contributions))]
	var rows [][]string
	for _, term := range shown {
		rows = append(rows, []string{fmt.Sprintf("%+.2f", term.LogOdds), bar(term.LogOdds, shown[0].LogOdds), describe(term)})
	}
	if others := e.Contributions[len(shown):]; len(others) > 0 {
		rest := 0.0
		for _, term := range others {
			rest += term.LogOdds
		}
		rows = append(rows, []string{fmt.Sprintf("%+.2f", rest), "", words.Count(len(others), "smaller term")})
	}
	p.Heading("For %q (+) and for %q (-)", shorten(e.For, 28), shorten(e.Against, 28))
	p.table("rll", append(rows, []string{fmt.Sprintf("%+.2f", e.LogOdds), "", "in all"}))
}

func describe(term model.Contribution) string {
	const room = 56
	if term.Value != "" && !term.Implied {
		value := " (value: " + shorten(term.Value, 20) + ")"
		return shorten(Feature(term.Name), room-uniseg.StringWidth(value)) + value
	}
	if term.Kind != model.KindNeighbour {
		return shorten(Feature(term.Name), room)
	}
	text := fmt.Sprintf("neighbour %s, predicted %s", term.Neighbour, term.Class)
	if edge := strings.TrimSpace(term.EdgeType + " " + term.Direction); edge != "" {
		text += " (edge: " + edge + ")"
	}
	return shorten(text, room)
}

// chance writes a probability, without rounding it to a certainty.
func chance(probability float64) string {
	switch {
	case probability > 0.999 && probability < 1:
		return "over 99.9%"
	case probability < 0.001 && probability > 0:
		return "under 0.1%"
	}
	return words.Percent(probability)
}

// Feature keeps a feature's name from being read as a figure.
func Feature(name string) string {
	if strings.IndexAny(name, "0123456789") == 0 {
		return "feature " + name
	}
	return name
}

// bar draws a value in proportion to the largest.
func bar(value, largest float64) string {
	const longest = 10
	if value == 0 {
		return ""
	}
	marks := int(math.Round(longest * (value / math.Abs(largest))))
	return strings.Repeat("+", max(marks, 0)) + strings.Repeat("-", max(-marks, 0))
}
