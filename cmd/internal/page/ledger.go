package page

import (
	"html/template"
	"io"
	"math"
	"strings"

	"gonum.org/v1/plot/plotter"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/learn/certify/stream"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// Ledger is the page about a stream. It names no row.
type Ledger struct {
	Title   string
	Status  stream.Status
	History []stream.Totals
}

// Write writes the page.
func (l Ledger) Write(w io.Writer) error {
	page, err := template.New("ledger.html").Funcs(functions).ParseFS(files, "*")
	if err != nil {
		return err
	}
	var written strings.Builder
	err = page.Execute(&written, struct {
		Ledger
		Summary summary
		Figures []figure
		Facts   []fact
	}{l, l.summary(), []figure{l.boundFigure(), l.shareFigure(), l.checksFigure(), l.errorsFigure()}, l.facts()})
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, isolate(written.String()))
	return err
}

func (l Ledger) forRecall() bool { return l.Status.Settings.MinRecall > 0 }

func (l Ledger) summary() summary {
	t := l.Status
	s := summary{Before: "No accepted row is certified yet.", Detail: []string{t.Claim}}
	opening := "With " + words.Confidence(t.Settings.Delta) + " confidence, "
	switch {
	case t.Accepted == 0:
	case l.forRecall():
		s.Before, s.Figure = opening+"reviews caught at least ", words.PercentDown(t.RecallBound())
		s.After = " of “" + label(t.Settings.Positive) + "”."
	default:
		s.Before, s.Figure = opening+"at most ", words.PercentUp(t.ErrorBound())
		s.After = " of the accepted rows are wrong."
	}
	if t.Settings.Mode == stream.NoHold {
		s.Condition = "In the settled batches only"
	} else {
		s.Detail = append(s.Detail, "The promise is for all rows together, however the data changes. A single batch may be worse.")
	}
	if t.Alarm {
		s.Warnings = []string{text.StreamAlarm(t)}
	}
	taken := t.Accepted + t.Uncovered
	part := func(kind, name string, rows int) bar {
		share := float64(rows) / float64(max(1, t.Rows))
		return bar{kind, name, words.Percent(share), share}
	}
	s.Bars = []bar{part("certified", "Accepted", taken), part("measured", "Waiting", t.Waiting), part("baseline", "Sent to review, with the checks", t.Rows-taken-t.Waiting)}
	s.Tiles = []fact{
		{"batches", words.Whole(t.Batches)}, {"rows", words.Whole(t.Rows)}, {"accepted", words.Whole(taken)},
		{"waiting", words.Whole(t.Waiting)}, {"checks", words.Whole(t.Checks)}, {"counted as errors", words.Whole(t.Charged)},
	}
	return s
}

func (l Ledger) facts() []fact {
	s := l.Status.Settings
	rate := fact{"Error", "at most " + words.Rate(s.MaxError)}
	if l.forRecall() {
		rate = fact{"Recall", "at least " + words.Rate(s.MinRecall) + " of “" + label(s.Positive) + "”"}
	}
	hold := "rows wait until the bound meets the rate"
	if s.Mode == stream.NoHold {
		hold = "none, so the rate is an alarm and no promise"
	}
	return []fact{
		rate, {"Hold", hold}, {"Confidence", words.Confidence(s.Delta)},
		{"Checks", words.Rate(s.Check) + " of the rows that might be accepted, and more when the balance is low"},
		{"Deadline", words.Exact(s.Deadline) + " days for a check"},
	}
}

// series gives a value at each point of the history, from the totals there and at the point before. It skips a NaN.
func (l Ledger) series(value func(now, before stream.Totals) float64) (points plotter.XYs) {
	var before stream.Totals
	for _, now := range l.History {
		if y := value(now, before); !math.IsNaN(y) && !math.IsInf(y, 0) {
			points = append(points, plotter.XY{X: float64(now.Batches), Y: y})
		}
		before = now
	}
	return points
}

// overBatches draws a series as the first line of a chart.
func overBatches(up, name string, points plotter.XYs) *chart {
	c := newChart("batch", up)
	c.height = 240
	if len(points) > 0 {
		c.line(name, points, solid(blue))
		c.marks("", points[len(points)-1:], dot(blue))
	}
	return c
}

// framed gives every chart the same batches, and a scale from low to a little above its data.
func (l Ledger) framed(c *chart, low, leastHigh, mostHigh float64, tick func(float64) string) picture {
	c.X.Min, c.X.Max = 0, float64(max(l.Status.Batches, 5))
	c.X.Tick.Marker = roundTicks(wholeTick)
	c.Y.Min, c.Y.Max = low, min(mostHigh, max(leastHigh, c.Y.Max+0.15*(c.Y.Max-low)))
	if math.IsNaN(c.Y.Max) { // no data
		c.Y.Max = leastHigh
	}
	c.Y.Tick.Marker = roundTicks(tick)
	return c.picture()
}

func wholeTick(value float64) string { return words.Whole(int(math.Round(value))) }

func (l Ledger) boundFigure() figure {
	s := l.Status.Settings
	up, bound, rate := "error, at most", stream.Totals.ErrorBound, s.MaxError
	if l.forRecall() {
		up, bound, rate = "recall, at least", stream.Totals.RecallBound, s.MinRecall
	}
	c := overBatches(up, "certified", l.series(func(now, _ stream.Totals) float64 {
		if now.Accepted == 0 {
			return math.NaN()
		}
		return bound(now)
	}))
	c.line("the limit of "+words.Rate(rate), plotter.XYs{{X: 0, Y: rate}, {X: float64(max(l.Status.Batches, 5)), Y: rate}}, dashed(amber))
	low := 0.0
	if l.forRecall() {
		low = max(0, math.Floor(10*c.Y.Min-0.5)/10)
	}
	return newFigure("The bound", l.framed(c, low, rate, 1, words.Rate),
		"Each point is about all the rows up to it. The points hold together, with %s confidence.", words.Confidence(s.Delta))
}

func (l Ledger) shareFigure() figure {
	c := overBatches("share of all rows so far", "accepted", l.series(func(now, _ stream.Totals) float64 {
		return float64(now.Accepted+now.Uncovered) / float64(now.Rows)
	}))
	if waiting := l.series(func(now, _ stream.Totals) float64 { return float64(now.Waiting) / float64(now.Rows) }); waiting != nil {
		c.line("waiting", waiting, solid(amber))
	}
	return newFigure("The share accepted", l.framed(c, 0, 1, 1, words.Rate), "The other rows went to review.")
}

func (l Ledger) checksFigure() figure {
	c := overBatches("share of the new rows", "", l.series(func(now, before stream.Totals) float64 {
		return float64(now.Checks-before.Checks) / float64(now.Rows-before.Rows)
	}))
	return newFigure("The checks", l.framed(c, 0, 0.01, 1, words.Rate),
		"Checks rise when the balance is low, and fall when few rows are confident enough to be accepted.")
}

func (l Ledger) errorsFigure() figure {
	c := overBatches("checks so far", "", l.series(func(now, _ stream.Totals) float64 { return float64(now.Charged) }))
	return newFigure("Checks that counted as errors", l.framed(c, 0, 5, math.Inf(1), wholeTick),
		"A check counts as an error if its answer shows one, or if it is unanswered at its deadline.")
}
