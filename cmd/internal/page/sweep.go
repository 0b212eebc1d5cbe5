package page

import (
	"io"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/compare"
)

const sweepTitle = "From MAP to uniform, across kappa"

// WriteSweepSVG draws a comparison's sweep of kappa.
func WriteSweepSVG(w io.Writer, c *compare.Comparison) error {
	_, err := io.WriteString(w, string(sweepPicture(c).svg(sweepTitle))+"\n")
	return err
}

// WriteSweepPNG is like WriteSweepSVG.
func WriteSweepPNG(w io.Writer, c *compare.Comparison) error {
	const dotsPerInch = 200
	p := sweepPicture(c)
	canvas := vgimg.NewWith(vgimg.UseWH(p.width, p.height), vgimg.UseDPI(dotsPerInch))
	p.paint(draw.New(canvas))
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

// sweepPicture has log2 of kappa's factor across. MAP, which lies infinitely far
// to the left, stands a little apart from the rest.
func sweepPicture(c *compare.Comparison) picture {
	const apart, mostTicks = 2, 7
	left, right := math.Log2(c.Sweep[1].Factor)-apart, math.Log2(c.Sweep[len(c.Sweep)-1].Factor)
	stride := 2 * math.Ceil((right-left)/2/mostTicks)
	var accuracy, confidence, unconverged plotter.XYs
	ticks := plot.ConstantTicks{{Value: left, Label: "MAP"}}
	low := 1.0
	for _, point := range c.Sweep {
		x := max(left, math.Log2(point.Factor))
		if x >= left+stride && math.Mod(x, stride) == 0 {
			ticks = append(ticks, plot.Tick{Value: x, Label: words.Figure(point.Kappa)})
		}
		shown := plotter.XY{X: x, Y: point.Confidence}
		confidence = append(confidence, shown)
		if point.Accuracy.Defined() {
			shown.Y = float64(point.Accuracy)
			accuracy = append(accuracy, shown)
		}
		low = min(low, shown.Y, point.Confidence)
		if !point.Converged {
			unconverged = append(unconverged, shown)
		}
	}
	ch := newChart("kappa (log scale)", "")
	series := func(name string, points plotter.XYs, line draw.LineStyle) {
		ch.line("", points[:2], dashed(line.Color))
		ch.line(name, points[1:], line)
		ch.marks("", points, dot(line.Color))
	}
	ch.line("as trained", plotter.XYs{{X: 0, Y: 0}, {X: 0, Y: 1}}, dashed(muted))
	series("mean confidence", confidence, solid(amber))
	if accuracy != nil {
		series("test accuracy", accuracy, solid(blue))
	}
	ch.marks("not converged", unconverged, draw.GlyphStyle{Color: ink, Radius: 6.5, Shape: draw.RingGlyph{}})
	ch.X.Tick.Marker = ticks
	percentAxis(&ch.Y, low)
	return ch.picture()
}
