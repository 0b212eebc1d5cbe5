package page

import (
	"cmp"
	"context"
	"slices"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// hunt is the section on the class of interest.
type hunt struct {
	Class     string
	Suspects  []suspect
	Workloads []workload
}

func (r Report) hunt(ctx context.Context, class int) (h hunt, err error) {
	h.Class = label(r.Prediction.Model.Classes()[class])
	if e := r.Evaluation; e != nil {
		h.Workloads = workloads(e.Input, class, e.PerClass[class].Support)
	}
	h.Suspects, err = topSuspects(ctx, r.Prediction, class)
	return h, err
}

// suspect is an unlabelled node that is likely to be of the class of interest.
type suspect struct {
	ID, Chance string
	Reasons    []reason
}

// reason is a column with its value and its near copies, or some neighbours.
type reason struct{ Name, Value, With string }

// topSuspects returns the unlabelled nodes that are likeliest to be of a class.
func topSuspects(ctx context.Context, p *model.Prediction, class int) (suspects []suspect, err error) {
	const most = 10
	name := p.Model.Classes()[class]
	top, err := p.Top(name, most)
	if len(top) == 0 {
		return nil, err
	}
	var ids []string
	for _, result := range top {
		ids = append(ids, result.ID)
	}
	explanations, err := p.ExplainNodes(ctx, ids, name)
	for at, e := range explanations {
		suspects = append(suspects, suspect{e.Node, text.Chance(top[at].Probabilities[class]), reasons(e)})
	}
	return suspects, err
}

// reasons returns the largest terms for the class, unless the first dwarfs them. The neighbours of each class count as one.
func reasons(e *model.Explanation) (listed []reason) {
	const most = 3
	var terms []model.Contribution
	neighbours := map[string]int{}
	for _, term := range e.Contributions {
		if term.Kind == model.KindNeighbour {
			neighbours[term.Class]++
		}
		earlier := slices.IndexFunc(terms, func(t model.Contribution) bool { return t.Kind == model.KindNeighbour && t.Class == term.Class })
		if term.Kind == model.KindNeighbour && earlier >= 0 {
			terms[earlier].LogOdds += term.LogOdds
		} else if term.Kind != model.KindBias {
			terms = append(terms, term)
		}
	}
	terms = slices.DeleteFunc(terms, func(t model.Contribution) bool { return t.LogOdds <= 0 })
	slices.SortStableFunc(terms, func(a, b model.Contribution) int { return cmp.Compare(b.LogOdds, a.LogOdds) })
	for _, term := range terms[:min(most, len(terms))] {
		if term.LogOdds < terms[0].LogOdds/10 {
			break
		}
		next := reason{termName(term.Name), label(term.Value), nearCopies(term.With)}
		if term.Kind == model.KindNeighbour {
			next.Name = "linked to " + words.Count(neighbours[term.Class], "node") + " known or predicted as “" + label(term.Class) + "”"
		}
		listed = append(listed, next)
	}
	return listed
}

// workload is what a review of the likeliest test nodes would have found.
type workload struct{ Caught, Reviewed, Right float64 }

// workloads goes down the ranking of the test nodes, and stops at a few shares of the class.
func workloads(in eval.Input, class, members int) (rows []workload) {
	in.Positive = class
	curve := eval.PrecisionRecall(in)
	for _, target := range []float64{0.25, 0.5, 0.75, 0.9} {
		at := slices.IndexFunc(curve, func(point eval.CurvePoint) bool { return point.Recall >= target })
		if at < 0 {
			break
		}
		point := curve[at]
		reviewed := point.Recall * float64(members) / point.Precision
		rows = append(rows, workload{point.Recall, reviewed / float64(len(in.Scored)), point.Precision})
	}
	return slices.Compact(rows)
}
