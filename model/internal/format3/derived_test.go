package format3

import (
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/model/internal/format2"
)

func TestTheNamesOfFormat2BecomeSpecifications(t *testing.T) {
	want := []Derived{
		{Name: "edges: count", Over: "undirected", Op: "count"},
		{Name: "incoming edges: mean paid", Over: "incoming", Op: "mean", Column: "paid", Weight: true},
		{Name: `outgoing "a: \"b\"" edges: total mean fee`, Over: "outgoing", Key: `a: "b"`, OneType: true, Op: "total", Column: "mean fee"},
		{Name: "card: time since the third last", Over: "group", Key: "card", Op: "since_third_last"},
		{Name: "card: mean price less the mean", Over: "group", Key: "card", Op: "less_mean", Column: "mean price"},
		{Name: "card: share with the same shop", Over: "group", Key: "card", Op: "share_same", Column: "shop"},
		{Name: "opened: on: day of the month", Over: "date", Key: "opened: on", Op: "day_of_month"},
	}
	var f format2.Fit
	r := &f.Training.Reading
	r.Link, r.EdgeWeight = []string{"card"}, "paid"
	for _, d := range want {
		r.Derived = append(r.Derived, d.Name)
	}
	if got := upgradeDerived(f); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
