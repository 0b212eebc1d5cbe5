package learn

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/ballast-ml/ballast/model"
)

// Warning is something that flatters or undermines an [Evaluation].
type Warning struct {
	Code    WarningCode
	Nodes   int      // the test nodes that it concerns
	Classes []string // for NeverPredicted
	Minor   bool     // it is usual in real data, and moves the figures little
	Text    string
}

// WarningCode tells the kinds of [Warning] apart.
type WarningCode string

// The kinds of warning.
const (
	ReusedLabels   WarningCode = "reused-labels"   // test labels helped to make the model
	CopiedRows     WarningCode = "copied-rows"     // test rows repeat other rows
	UnseenLabels   WarningCode = "unseen-labels"   // test nodes have a class that the model lacks
	NeverPredicted WarningCode = "never-predicted" // test nodes have a class that none is predicted to have
)

func (e *Evaluation) warnings(remedy string) (warnings []Warning) {
	add := func(w Warning, format string, values ...any) {
		if w.Nodes > 0 {
			w.Text = fmt.Sprintf(format, values...)
			warnings = append(warnings, w)
		}
	}
	tests := english.Plural(e.Nodes, "test node", "")
	add(Warning{Code: ReusedLabels, Nodes: e.Reused},
		"the model was trained or tuned on the labels of %s of the %s, which flatters it; if these are other nodes with the same ids, pass --new-graph",
		humanize.Comma(int64(e.Reused)), tests)
	add(Warning{Code: CopiedRows, Nodes: e.Copied, Minor: 50*e.Copied < e.Nodes},
		"the rows of %s of the %s are copies of other test rows, or of rows that made the model, which flatters the test figures; remove the copies, or leave the split to train",
		humanize.Comma(int64(e.Copied)), tests)
	add(Warning{Code: UnseenLabels, Nodes: e.Unseen},
		"training never saw the class of %s; each counts as an error", english.Plural(e.Unseen, "test node", ""))
	missed := Warning{Code: NeverPredicted}
	for _, class := range e.PerClass {
		if class.Predicted == 0 && class.Support > 0 {
			missed.Classes = append(missed.Classes, class.Class)
			missed.Nodes += class.Support
		}
	}
	add(missed, "never predicted for any test node: %s; %s", quoteFew(missed.Classes), remedy)
	return warnings
}

func missedClassRemedy(p *model.Prediction) string {
	switch {
	case p.LacksEvidence():
		return "the model relies on evidence, and has none"
	case p.Model.Training().Balanced:
		return "more labels would help, and predict --top ranks the nodes"
	}
	return "train with --class-weight balanced, or rank the nodes with predict --top"
}

// quoteFew quotes the first few names, and counts the rest.
func quoteFew(names []string) string {
	const most = 4
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.32q", name))
	}
	if len(names) > most {
		quoted = append(quoted, humanize.Comma(int64(len(names)-most))+" more")
	}
	return english.WordSeries(quoted, "and")
}
