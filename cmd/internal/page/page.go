// Package page writes the report on a model or a ledger as one HTML file, and draws its plots.
//
// The file has no script and loads nothing. Its size depends on the number of
// classes, up to a limit, and not on the number of nodes.
package page

import (
	"context"
	"embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/compare"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// Report is what the page is about.
type Report struct {
	Title        string
	Positive     string // the class to lead with; by default one that is rare, if any is
	Prediction   *model.Prediction
	Evaluation   *learn.Evaluation // nil if there are no test nodes
	Certificates *certify.Report   // with the holdout certificate, any decisions, and Theorem 6
	Comparison   *compare.Comparison
}

//go:embed page.html ledger.html parts.html style.css
var files embed.FS

// functions are what the templates may call.
var functions = template.FuncMap{
	"percent": words.Percent[eval.Number], "share": words.Percent[float64], "decimal": text.Decimal[eval.Number],
	"atLeast": func(bound eval.Number) string { return words.PercentDown(float64(bound)) },
	"figure":  func(value eval.Number) string { return words.Figure(float64(value)) },
	"atMost":  words.FigureUp, "kappa": words.Figure, "whole": words.Whole, "count": words.Count, "signed": signed,
	"confidence": words.Confidence, "sentence": text.Sentence,
	"remark": text.Remark, "paired": text.PairedNote, "gap": text.GapNote, "stability": text.StabilityNote,
	"decoder": func(name string) string { return text.DecoderTitles[name] },
}

// view is a report, arranged for the templates.
type view struct {
	Report
	Summary  summary
	Classes  classList
	Holdout  *certify.Certificate
	Hunt     hunt
	Review   review
	Decoders *compare.Comparison
	Scores   [][]classScore // side by side
	Matrix   [][]matrixCell
	Unseen   []unseenRow
	Mistakes []mistake
	Pairs    []pair
	Features []classFeatures
	Theorem  *theorem
	Facts    []fact

	Confidence, Tables, Training []figure
	Sweep                        figure
	OmittedTables                int
}

// figure is a picture with its words.
type figure struct {
	Title, Caption string
	SVG            template.HTML
	Wide           bool // it keeps its size, and scrolls if it must
}

func newFigure(title string, p picture, format string, args ...any) figure {
	return figure{Title: title, Caption: fmt.Sprintf(format, args...), SVG: p.svg(title)}
}

// Write writes the page. Equal reports give equal bytes, whatever their times.
func (r Report) Write(ctx context.Context, w io.Writer) error {
	page, err := template.New("page.html").Funcs(functions).ParseFS(files, "*")
	if err != nil {
		return err
	}
	class, err := r.classOfInterest()
	if err != nil {
		return err
	}
	m := r.Prediction.Model
	v := view{
		Report: r, Classes: listClasses(m), Holdout: r.Certificates.Find(certify.Holdout),
		Theorem: newTheorem(r.Certificates.Find(certify.Theorem6)), Facts: r.facts(), Training: trainingFigures(m),
		Sweep: newFigure(sweepTitle, sweepPicture(r.Comparison),
			"The same weights with less hedging (left) or more (right); at kappa = 0, marginal inference becomes MAP. The confidence is before calibration."),
	}
	v.Decoders = r.Comparison.Without(compare.Local)
	v.Review, err = r.review()
	if err != nil {
		return err
	}
	if class >= 0 {
		v.Review.Nodes = nil // the suspects matter more than the doubtful
		v.Hunt, err = r.hunt(ctx, class)
	}
	if err != nil {
		return err
	}
	v.Summary = r.summary(class, v.Hunt.Workloads)
	v.Features, err = featuresOf(ctx, r.Prediction, v.Classes)
	if err != nil {
		return err
	}
	if r.Prediction.Graph.Edges.Len() > 0 {
		const mostTables = 6
		tables := tablesOf(m, v.Classes.indices, r.Prediction.Grounding.Structure.SpansTimes())
		shown := tables[:min(len(tables), mostTables)]
		v.Tables = tableFigures(shown, v.Classes)
		v.Pairs = extremePairs(shown, v.Classes)
		v.OmittedTables = len(tables) - len(shown)
	}
	if e := r.Evaluation; e != nil {
		v.Scores = classScores(e, r.Certificates.Find(r.Certificates.Headline), v.Classes)
		v.Matrix = matrix(e, v.Classes.indices)
		v.Unseen = unseenRows(e.UnseenClasses, v.Classes.indices)
		v.Mistakes = commonestMistakes(e)
		v.Confidence = []figure{calibrationFigure(e), rankingFigure(e, v.Classes.indices)}
	}
	var written strings.Builder
	if err := page.Execute(&written, v); err != nil {
		return err
	}
	_, err = io.WriteString(w, isolate(written.String()))
	return err
}
