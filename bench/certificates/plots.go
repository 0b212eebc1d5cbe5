package main

import (
	"bytes"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/ballast-ml/ballast/bench/internal/lab"
)

// The colours are Okabe and Ito's, which readers with colour blindness can tell
// apart, and a grey. A figure has the same one in every panel.
var (
	blue, vermilion = color.RGBA{0, 114, 178, 255}, color.RGBA{213, 94, 0, 255}

	colours = [figures]color.RGBA{
		kappa: {110, 110, 110, 255}, measured: {86, 180, 233, 255}, contraction: {0, 0, 0, 255}, risk: {204, 121, 167, 255},
		gap: {230, 159, 0, 255}, oneGraph: {0, 158, 115, 255}, published: vermilion, repaired: blue,
	}
)

func newPanel(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	return p
}

// slackPanel is a histogram of the bound less the risk, with a line at 0.
func slackPanel(title string, slack []float64) *plot.Plot {
	p := newPanel(title, "bound less true risk (fails below 0)", "trials")
	p.Add(&plotter.Histogram{Bins: bins(slack), FillColor: blue, LineStyle: draw.LineStyle{Color: blue, Width: 0.5}})
	p.Y.Tick.Marker = plot.TickerFunc(wholeTicks)
	zero := lab.Must(plotter.NewLine(plotter.XYs{{}, {Y: p.Y.Max}}))
	zero.Color, zero.Width = vermilion, 1.5
	p.Add(zero)
	p.X.Min -= (p.X.Max - p.X.Min) / 20
	return p
}

// bins counts values between multiples of one width, so that no bin straddles 0.
func bins(values []float64) []plotter.HistogramBin {
	const about, narrowest = 20, 1e-3
	least, most := slices.Min(values), slices.Max(values)
	width := max(narrowest, (most-least)/about)
	first := math.Floor(least / width)
	counted := make([]plotter.HistogramBin, int(math.Floor(most/width)-first)+1)
	for at := range counted {
		counted[at].Min, counted[at].Max = (first+float64(at))*width, (first+float64(at+1))*width
	}
	for _, value := range values {
		counted[int(math.Floor(value/width)-first)].Weight++
	}
	return counted
}

// wholeTicks marks an axis of counts at multiples of 1, 2 or 5 times a power of ten.
func wholeTicks(_, most float64) (ticks []plot.Tick) {
	step := 1
	for turn := 0; float64(6*step) < most; turn++ {
		step = step * []int{4, 5, 4}[turn%3] / 2
	}
	for count := 0; float64(count) <= most; count += step {
		ticks = append(ticks, plot.Tick{Value: float64(count), Label: strconv.Itoa(count)})
	}
	return ticks
}

// linePanel draws some figures on logarithmic axes, with a dashed line at 1.
func linePanel(title, setting string, rows []row, columns ...int) *plot.Plot {
	const floor = 1e-6 // a gap can be 0
	p := newPanel(title, setting, "")
	one := plotter.NewFunction(func(float64) float64 { return 1 })
	one.Color, one.Dashes = color.Gray{150}, plotutil.Dashes(1)
	p.Add(one)
	for _, column := range columns {
		var points plotter.XYs
		for _, r := range rows {
			points = append(points, plotter.XY{X: r.setting, Y: max(floor, r.figures[column])})
		}
		line, marks, err := plotter.NewLinePoints(points)
		lab.Check(err)
		line.Color, line.Width = colours[column], 1.5
		marks.Color, marks.Shape = colours[column], plotutil.Shape(column)
		p.Add(line, marks)
		p.Legend.Add(figureNames[column], line, marks)
	}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: 3}
		axis.Min, axis.Max = axis.Min/1.2, axis.Max*1.2
	}
	// Extend the axis, so that the legend covers no line.
	p.Legend.Top = true
	p.Y.Max = p.Y.Max * math.Pow(p.Y.Max/p.Y.Min, 0.08*float64(len(columns)))
	return p
}

// save draws panels side by side.
func (e experiment) save(name string, panels ...*plot.Plot) {
	count := vg.Length(len(panels))
	canvas := vgimg.New((3+2.4*count)*vg.Inch, (5.2-0.7*count)*vg.Inch)
	tiles := draw.Tiles{Rows: 1, Cols: len(panels), PadX: 16, PadTop: 6, PadBottom: 6, PadLeft: 6, PadRight: 12}
	for at, cell := range plot.Align([][]*plot.Plot{panels}, tiles, draw.New(canvas))[0] {
		panels[at].Draw(cell)
	}
	var picture bytes.Buffer
	lab.Must(vgimg.PngCanvas{Canvas: canvas}.WriteTo(&picture))
	lab.Check(os.MkdirAll(e.images, 0o777))
	lab.Check(os.WriteFile(filepath.Join(e.images, name), picture.Bytes(), 0o666))
}
