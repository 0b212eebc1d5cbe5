package page

import (
	"image/color"
	"math"
	"strconv"

	"github.com/ballast-ml/ballast/learn/certify/words"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The colours are those of style.css.
var (
	ink   = rgb(0x1b2733)
	muted = rgb(0x5b6875)
	faint = rgb(0xb9c2cb)
	rule  = rgb(0xe6eaee)
	white = rgb(0xffffff)
	blue  = rgb(0x17608f)
	amber = rgb(0xc2611a)

	// distinct colours stay apart for the common kinds of colour blindness.
	distinct = []color.RGBA{blue, amber, rgb(0x009e73), rgb(0xcc79a7), rgb(0x56b4e9), rgb(0xe6b400), ink}
)

func rgb(code uint32) color.RGBA {
	return color.RGBA{R: uint8(code >> 16), G: uint8(code >> 8), B: uint8(code), A: 255}
}

// A chart's size in points. It is a little wider than a phone, so that its text stays legible there.
const chartWidth, chartHeight = 420, 290

func solid(colour color.Color) draw.LineStyle { return draw.LineStyle{Color: colour, Width: 2} }

func dashed(colour color.Color) draw.LineStyle {
	return draw.LineStyle{Color: colour, Width: 1.2, Dashes: []vg.Length{4, 3}}
}

func dot(colour color.Color) draw.GlyphStyle {
	return draw.GlyphStyle{Color: colour, Radius: 3, Shape: draw.CircleGlyph{}}
}

// chart is a plot with its legend above it, where it can hide no data.
type chart struct {
	*plot.Plot
	height vg.Length // without the legend
	legend []key
}

type key struct {
	label string
	mark  plot.Thumbnailer
}

func newChart(across, up string) *chart {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = across, up
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		for _, style := range []*draw.TextStyle{&axis.Label.TextStyle, &axis.Tick.Label} {
			style.Font, style.Color = typeface, muted
		}
		axis.Label.Padding, axis.Padding, axis.Tick.Length = 6, 4, 0
		axis.Width, axis.Tick.Width = 0, 0
		axis.Tick.Marker = roundTicks(words.Figure)
	}
	grid := draw.LineStyle{Color: rule, Width: 1}
	p.Add(&plotter.Grid{Vertical: grid, Horizontal: grid})
	return &chart{Plot: p, height: chartHeight}
}

// line joins points. It enters the legend unless its label is empty.
func (c *chart) line(label string, points plotter.XYs, style draw.LineStyle) {
	line := &plotter.Line{XYs: points, LineStyle: style}
	c.Add(line)
	c.addToLegend(label, line)
}

// marks is like line, with a mark on each point.
func (c *chart) marks(label string, points plotter.XYs, style draw.GlyphStyle) *plotter.Scatter {
	marks := &plotter.Scatter{XYs: points, GlyphStyle: style}
	if len(points) > 0 {
		c.Add(marks)
		c.addToLegend(label, marks)
	}
	return marks
}

func (c *chart) addToLegend(label string, mark plot.Thumbnailer) {
	if label != "" {
		c.legend = append(c.legend, key{label, mark})
	}
}

// percentAxis makes an axis run from a round percentage, at or below low, to 100%.
func percentAxis(axis *plot.Axis, low float64) {
	axis.Min, axis.Max = max(0, min(0.8, math.Floor(5*low)/5)), 1
	axis.Tick.Marker = roundTicks(func(share float64) string { return strconv.Itoa(int(math.Round(100*share))) + "%" })
}

// roundTicks marks up to seven multiples of 1, 2 or 5 times a power of ten.
func roundTicks(label func(float64) string) plot.TickerFunc {
	return func(low, high float64) (ticks []plot.Tick) {
		const mostGaps, slack = 6, 1e-9
		step := math.Pow(10, math.Floor(math.Log10((high-low)/mostGaps)))
		for _, factor := range []float64{2, 2.5, 2} {
			if (high-low)/step > mostGaps {
				step *= factor
			}
		}
		first := math.Ceil(low/step - slack)
		for at := range mostGaps + 1 {
			if value := (first + float64(at)) * step; value <= high+slack*step {
				ticks = append(ticks, plot.Tick{Value: max(low, min(high, value)), Label: label(value)})
			}
		}
		return ticks
	}
}

// picture lays the legend out in rows, and the plot below them.
func (c *chart) picture() picture {
	const swatch, gap, row, margin = 16, 5, 17, 4
	places := make([]vg.Point, len(c.legend))
	next := vg.Point{}
	for at, k := range c.legend {
		width := swatch + gap + labelWidth(k.label)
		if at == 0 || next.X+width > chartWidth-margin {
			next = vg.Point{X: margin, Y: next.Y - row}
		}
		places[at] = next
		next.X = next.X + width + 3*gap
	}
	top := 2*margin - next.Y
	return picture{chartWidth, c.height + top, func(canvas draw.Canvas) {
		c.Draw(draw.Crop(canvas, margin, -2*margin, margin, -top))
		for at, k := range c.legend {
			corner := places[at].Add(vg.Point{Y: canvas.Max.Y})
			box := canvas
			box.Rectangle = vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: swatch, Y: row})}
			k.mark.Thumbnail(&box)
			writeLabel(canvas, corner.Add(vg.Point{X: swatch + gap, Y: row/2 + 1}), draw.XLeft, ink, k.label)
		}
	}}
}
