package text

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/eval"
)

// BestGuess returns the commonest class of the test nodes, and its share. The
// commonest in training is too easy to beat where the proportions there differ.
func BestGuess(e *learn.Evaluation) (class string, accuracy float64) {
	commonest := slices.MaxFunc(e.PerClass, func(a, b eval.ClassMetrics) int { return a.Support - b.Support })
	return commonest.Class, float64(commonest.Support) / float64(e.Nodes)
}

// Scores gives the test figures in a few lines.
func (p *Page) Scores(e *learn.Evaluation) {
	class, accuracy := BestGuess(e)
	p.Entry("Accuracy", "%s on %s. Always guessing their commonest class, %q, gets %s.",
		words.Percent(e.Accuracy), words.Count(e.Nodes, "test node"), Short(class), words.Percent(accuracy))
	if e.ROCAUC.Defined() {
		p.Entry("Ranking", "ROC AUC %s and PR AUC %s for %q", Decimal(e.ROCAUC), Decimal(e.PRAUC), Short(e.Positive))
	}
}

// Evaluation gives the test figures in full.
func (p *Page) Evaluation(e *learn.Evaluation) {
	p.Scores(e)
	p.Entry("Macro F1", "%s", Decimal(e.MacroF1))
	p.Entry("Log loss", "%s", Decimal(e.LogLoss))
	p.Entry("Calibration", "confidence is off by %s on average (ECE)", words.Percent(e.ECE))

	rows := [][]string{{"class", "nodes", "predicted", "precision", "recall", "F1"}}
	for _, class := range e.PerClass[:min(len(e.PerClass), mostClasses)] {
		rows = append(rows, []string{Short(class.Class), words.Whole(class.Support), words.Whole(class.Predicted),
			words.Percent(class.Precision), words.Percent(class.Recall), Decimal(class.F1)})
	}
	unseen := e.UnseenClasses[:min(len(e.UnseenClasses), mostClasses)]
	for _, class := range unseen {
		rows = append(rows, []string{Short(class.Class), words.Whole(class.Nodes), "0", "-", words.Percent(0.0), "-"})
	}
	p.Heading("By class")
	p.table("lrrrrr", rows)
	p.omitted(len(e.PerClass))
	p.confusion(e, unseen)
}

// confusion shows the matrix if it fits the page.
func (p *Page) confusion(e *learn.Evaluation, unseen []learn.UnseenClass) {
	rows := [][]string{{""}}
	for truth, counts := range e.Confusion {
		rows[0] = append(rows[0], "("+strconv.Itoa(truth+1)+")")
		row := []string{fmt.Sprintf("(%d) %s", truth+1, Shorten(e.PerClass[truth].Class, 22))}
		for _, count := range counts {
			row = append(row, words.Whole(count))
		}
		rows = append(rows, row)
	}
	for _, class := range unseen {
		row := []string{"(new) " + Shorten(class.Class, 20)}
		for _, count := range class.Predicted {
			row = append(row, words.Whole(count))
		}
		rows = append(rows, row)
	}
	var matrix Page
	layout := "l" + strings.Repeat("r", len(e.Confusion))
	matrix.table(layout, rows)
	if strings.Index(matrix.String(), "\n") > Width {
		p.Gap()
		p.Line("The confusion matrix is too wide to show; --json has it.")
		return
	}
	p.Heading("Confusion: a row for each true class, a column for each predicted one")
	p.table(layout, rows)
}
