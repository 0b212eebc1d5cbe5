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
	p.Paragraph("Node %q is predicted to be %q, with a probability of %s.", e.Node, e.Predicted, Chance(e.Confidence))
	if e.Likeliest != "" {
		p.Paragraph("%q is more probable, but balanced weights decide as if the classes were equally common.", e.Likeliest)
	}
	if e.For != e.Predicted {
		p.Paragraph("The probability of %q is %s.", e.For, Chance(e.Probability))
	}
	if e.Known {
		p.Paragraph("Its label is evidence, which settles its class. These are the terms that it would have without its own label.")
	}
	shown := e.Contributions[:min(terms, len(e.Contributions))]
	var rows [][]string
	for _, term := range shown {
		rows = append(rows, termRows(fmt.Sprintf("%+.2f", term.LogOdds), bar(term.LogOdds, shown[0].LogOdds), term)...)
	}
	if others := e.Contributions[len(shown):]; len(others) > 0 {
		rest := 0.0
		for _, term := range others {
			rest += term.LogOdds
		}
		rows = append(rows, []string{fmt.Sprintf("%+.2f", rest), "", words.Count(len(others), "smaller term")})
	}
	p.Heading("For %q (+) and for %q (-)", Shorten(e.For, 28), Shorten(e.Against, 28))
	p.table("rll", append(rows, []string{fmt.Sprintf("%+.2f", e.LogOdds), "", "in all"}))
	p.Hanging("", 2, "The figures are log-odds before calibration: +0.7 doubles the odds.")
}

// Importances shows the terms that do most to set the classes apart.
func (p *Page) Importances(importances []model.Importance, terms int) {
	if len(importances) == 0 {
		p.Paragraph("No column sets the classes apart.")
		return
	}
	var rows [][]string
	for _, term := range importances[:min(terms, len(importances))] {
		named := model.Contribution{Name: term.Name, With: term.With}
		rows = append(rows, termRows(words.Percent(term.Share), bar(term.Share, importances[0].Share), named)...)
	}
	p.Heading("Each column's share of what sets the classes apart")
	p.table("rll", rows)
	p.Hanging("", 2, "This shows association, not cause. --node explains one node.")
}

// termRows gives a term its row, and further rows for its near copies.
func termRows(figure, bar string, term model.Contribution) (rows [][]string) {
	const mostCopies = 2
	lines := withValue(describe(term), term.Value)
	for _, near := range term.With[:min(mostCopies, len(term.With))] {
		lines = append(lines, withValue("  with "+Feature(near.Name), near.Value)...)
	}
	if more := len(term.With) - mostCopies; more > 0 {
		lines = append(lines, "  with "+words.Count(more, "more near copy"))
	}
	for _, line := range lines {
		rows = append(rows, []string{"", "", line})
	}
	rows[0][0], rows[0][1] = figure, bar
	return rows
}

// withValue moves the value to a second line if it does not fit after the name.
func withValue(name, value string) []string {
	const room = 58
	name, value = Shorten(name, room), Shorten(value, room/2)
	if value == "" {
		return []string{name}
	} else if line := name + " = " + value; uniseg.StringWidth(line) <= room {
		return []string{line}
	}
	return []string{name, "    = " + value}
}

func describe(term model.Contribution) string {
	switch term.Kind {
	case model.KindBias:
		return strings.Replace(term.Name, "bias", "where every node starts (bias)", 1)
	case model.KindNeighbour:
		return neighbour(term)
	}
	return Feature(term.Name)
}

func neighbour(term model.Contribution) string {
	text := fmt.Sprintf("neighbour %s, predicted %s", term.Neighbour, term.Class)
	if edge := strings.TrimSpace(term.EdgeType + " " + term.Direction); edge != "" {
		text += " (edge: " + edge + ")"
	}
	return text
}

// Chance writes a probability, without rounding it to a certainty.
func Chance(probability float64) string {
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
