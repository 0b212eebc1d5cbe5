package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// mostPoints limits a curve, and so the size of the page.
const mostPoints = 100

func calibrationFigure(e *learn.Evaluation) figure {
	bins := eval.Reliability(e.Input)
	largest := 0
	var points plotter.XYs
	for _, bin := range bins {
		points = append(points, plotter.XY{X: bin.Confidence, Y: bin.Accuracy})
		largest = max(largest, bin.Nodes)
	}
	c := newChart("stated confidence", "share that is right")
	c.line("perfect calibration", plotter.XYs{{X: 0, Y: 0}, {X: 1, Y: 1}}, dashed(muted))
	c.line("", points, draw.LineStyle{Color: blue, Width: 1})
	c.marks("test nodes; a larger dot has more", points, dot(blue)).GlyphStyleFunc = func(at int) draw.GlyphStyle {
		style := dot(blue)
		style.Radius = vg.Length(2 + 5*math.Sqrt(float64(bins[at].Nodes)/float64(largest)))
		return style
	}
	percentAxis(&c.X, 0)
	percentAxis(&c.Y, 0)
	return newFigure("Calibration", c.picture(),
		"Stated confidence is off by %.1f percentage points on average. A dot below the diagonal means too much confidence.", 100*e.ECE)
}

// ranking is how well one class's probability finds its members.
type ranking struct {
	class  string
	points plotter.XYs
	area   float64 // the average precision
}

func rank(in eval.Input, class int) ranking {
	in.Positive = class
	r := ranking{class: in.Classes[class]}
	recall := 0.0
	for _, point := range eval.PrecisionRecall(in) {
		r.area = r.area + (point.Recall-recall)*point.Precision
		recall = point.Recall
		if r.points == nil {
			r.points = plotter.XYs{{X: 0, Y: point.Precision}}
		}
		// One point for each step of recall: the first to reach it.
		if math.Floor(recall*mostPoints) > math.Floor(r.points[len(r.points)-1].X*mostPoints) {
			r.points = append(r.points, plotter.XY{X: recall, Y: point.Precision})
		}
	}
	return r
}

// rankingFigure draws the positive class of two, and otherwise every class
// shown. If they outnumber the colours, it names only the hardest.
func rankingFigure(e *learn.Evaluation, classes []int) figure {
	const hardest = 4
	caption := "Each curve takes the test nodes in order of one class’s probability. Nearer the top right is better."
	if e.ROCAUC.Defined() {
		classes = []int{e.Input.Positive}
		caption = fmt.Sprintf("The test nodes in order of their probability of “%s”: PR AUC %s, ROC AUC %s.",
			label(e.Positive), text.Decimal(e.PRAUC), text.Decimal(e.ROCAUC))
	}
	var rankings []ranking
	for _, class := range classes {
		if r := rank(e.Input, class); r.points != nil {
			rankings = append(rankings, r)
		}
	}
	c := newChart("recall", "precision")
	if len(rankings) > len(distinct) {
		slices.SortStableFunc(rankings, func(a, b ranking) int { return cmp.Compare(a.area, b.area) })
		for _, r := range rankings[hardest:] {
			c.line("", r.points, draw.LineStyle{Color: faint, Width: 0.6})
		}
		rankings = rankings[:hardest]
		caption = caption + " The hardest classes are named, and the others are grey."
	}
	for at, r := range rankings {
		c.line(label(r.class), r.points, draw.LineStyle{Color: distinct[at], Width: 1.6})
	}
	if e.ROCAUC.Defined() {
		chance := float64(e.PerClass[e.Input.Positive].Support) / float64(e.Nodes)
		c.line("guessing", plotter.XYs{{X: 0, Y: chance}, {X: 1, Y: chance}}, dashed(muted))
	}
	percentAxis(&c.X, 0)
	percentAxis(&c.Y, 0)
	return newFigure("Precision against recall", c.picture(), "%s", caption)
}

func trainingFigures(m *model.Model) []figure {
	curve := m.Training().Curve
	if len(curve) < 2 {
		return nil
	}
	return []figure{
		newFigure("Training objective", stages(curve, "objective", func(step model.Step) float64 { return step.Objective }),
			"Each stage starts where the last one ended and has an objective of its own, so only the fall within a stage counts."),
		newFigure("Kappa during training", stages(curve, "kappa", func(step model.Step) float64 { return step.Kappa }),
			"Kappa is how much the model hedges; it ends at %s. Only w / kappa affects a prediction, and the weights w have length %s.",
			words.Figure(m.Kappa()), words.Figure(m.WeightNorm())),
	}
}

// stages draws a value along the training curve, in a colour for each stage.
func stages(curve []model.Step, name string, value func(model.Step) float64) picture {
	c := newChart("step", name)
	c.height = 220
	var points plotter.XYs
	for at, step := range curve {
		points = append(points, plotter.XY{X: float64(at + 1), Y: value(step)})
		if at+1 < len(curve) && curve[at+1].Stage == step.Stage {
			continue
		}
		colour := distinct[len(c.legend)%len(distinct)]
		c.line(fmt.Sprintf("stage %d", step.Stage), points, solid(colour))
		c.marks("", points[len(points)-1:], dot(colour))
		points = nil
	}
	c.X.Min, c.X.Max = 0, max(c.X.Max, 5)
	c.Y.Min, c.Y.Max = min(c.Y.Min, 0), c.Y.Max+0.15*math.Abs(c.Y.Max)
	return c.picture()
}
