package page

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// theorem is Theorem 6, term by term. It has no terms if it could not be computed.
type theorem struct {
	*certify.Certificate
	Rows   []term
	Figure figure
}

type term struct {
	Name              string
	Published, Proved float64
}

func newTheorem(c *certify.Certificate) *theorem {
	t := &theorem{Certificate: c}
	if c.Terms == nil || !c.RiskBound.Defined() {
		return t
	}
	published, proved := c.Terms.AsPublished, c.Terms.Proved
	t.Rows = []term{
		{"margin loss", published.MarginLoss, proved.MarginLoss},
		{"+ derandomisation", published.Derandomisation, proved.Derandomisation},
		{"+ rate", published.Rate, proved.Rate},
		{"× stability", published.Stability, proved.Stability},
		{"× complexity", published.Complexity, proved.Complexity},
		{"= bound", float64(c.AsPublished), float64(c.RiskBound)},
	}
	t.Figure = newFigure("The terms, to scale", termsPicture(t.Rows), "A bound on an error rate says something only if it lies to the left of 1.")
	return t
}

// termsPicture has log10 of each term across. A term of 0 has no place on it.
func termsPicture(terms []term) picture {
	c := newChart("value (log scale)", "")
	c.height = 230
	var published, proved plotter.XYs
	var names plot.ConstantTicks
	for at, t := range terms {
		y := -float64(at)
		names = append(names, plot.Tick{Value: y, Label: t.Name})
		if t.Published > 0 && t.Proved > 0 {
			published = append(published, plotter.XY{X: math.Log10(t.Published), Y: y})
			proved = append(proved, plotter.XY{X: math.Log10(t.Proved), Y: y})
		}
	}
	c.line("", plotter.XYs{{Y: 0.5}, {Y: 0.5 - float64(len(terms))}}, dashed(ink))
	c.marks("as published", published, draw.GlyphStyle{Color: amber, Radius: 6, Shape: draw.CircleGlyph{}})
	c.marks("repaired", proved, draw.GlyphStyle{Color: blue, Radius: 3.5, Shape: draw.CircleGlyph{}})
	c.X.Min, c.X.Max = math.Floor(c.X.Min-0.5), max(3, math.Ceil(c.X.Max+0.5))
	c.X.Tick.Marker = roundTicks(func(power float64) string { return words.Figure(math.Pow(10, power)) })
	c.Y.Tick.Marker = names
	return c.picture()
}
