package text

import (
	"fmt"
	"math"
	"strings"

	"github.com/ballast-ml/ballast/model"
)

// Explanation shows the largest terms of a node's log-odds, and the sum of the rest.
func (p *Page) Explanation(e *model.Explanation, terms int) {
	p.Paragraph("Node %q is predicted to be %q, ahead of %q by log-odds of %+.2f before calibration.",
		e.Node, e.Predicted, e.RunnerUp, e.LogOdds)
	if e.Known {
		p.Paragraph("Its label is evidence, which settles its class. These are the terms that it would have without its own label.")
	}
	shown := e.Contributions[:min(terms, len(e.Contributions))]
	var rows [][]string
	for _, term := range shown {
		rows = append(rows, []string{fmt.Sprintf("%+.2f", term.LogOdds), bar(term.LogOdds, shown[0].LogOdds), shorten(describe(term), 56)})
	}
	if others := e.Contributions[len(shown):]; len(others) > 0 {
		rest := 0.0
		for _, term := range others {
			rest += term.LogOdds
		}
		rows = append(rows, []string{fmt.Sprintf("%+.2f", rest), "", Count(len(others), "smaller term")})
	}
	p.Heading("For %q (+) and for %q (-)", shorten(e.Predicted, 28), shorten(e.RunnerUp, 28))
	p.table("rll", append(rows, []string{fmt.Sprintf("%+.2f", e.LogOdds), "", "in all"}))
}

func describe(term model.Contribution) string {
	if term.Kind != "neighbour" {
		return Feature(term.Name)
	}
	text := fmt.Sprintf("neighbour %s, predicted %s", term.Neighbour, term.Class)
	if edge := strings.TrimSpace(term.EdgeType + " " + term.Direction); edge != "" {
		text += " (edge: " + edge + ")"
	}
	return text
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
