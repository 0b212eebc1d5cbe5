package format

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
)

// ForModel returns the options with which to read data for a trained model, given the
// model's Reading. What o.Reading sets takes precedence, and its lists add to the model's.
// A column that it ignores or gives a kind loses the kind that the model remembers.
//
// A zero value counts as not set. To turn off Directed, for example, do so in the result.
func (o Options) ForModel(stored data.Reading) Options {
	given, r := o.Reading, stored

	r.ID = cmp.Or(given.ID, stored.ID)
	r.Label = cmp.Or(given.Label, stored.Label)
	r.Split = cmp.Or(given.Split, stored.Split)
	r.Example = cmp.Or(given.Example, stored.Example)
	r.Source = cmp.Or(given.Source, stored.Source)
	r.Target = cmp.Or(given.Target, stored.Target)
	r.EdgeType = cmp.Or(given.EdgeType, stored.EdgeType)
	r.EdgeWeight = cmp.Or(given.EdgeWeight, stored.EdgeWeight)
	r.Time = cmp.Or(given.Time, stored.Time)
	r.UnlabelledAs = cmp.Or(given.UnlabelledAs, stored.UnlabelledAs)
	r.Decimal = cmp.Or(given.Decimal, stored.Decimal)
	r.DateOrder = cmp.Or(given.DateOrder, stored.DateOrder)
	r.Directed = cmp.Or(given.Directed, stored.Directed)
	r.AddMissingNodes = cmp.Or(given.AddMissingNodes, stored.AddMissingNodes)
	r.SplitIndex = cmp.Or(given.SplitIndex, stored.SplitIndex)

	declared := slices.Concat(given.Ignore, given.Numeric, given.Categorical, given.Counts, given.Text, given.Dates)
	isDeclared := func(column string) bool {
		return slices.ContainsFunc(declared, func(name string) bool { return strings.EqualFold(name, column) })
	}
	merge := func(given, stored []string) []string {
		return slices.Concat(given, slices.DeleteFunc(slices.Clone(stored), isDeclared))
	}
	r.Ignore = merge(given.Ignore, stored.Ignore)
	r.Numeric = merge(given.Numeric, stored.Numeric)
	r.Categorical = merge(given.Categorical, stored.Categorical)
	r.Counts = merge(given.Counts, stored.Counts)
	r.Text = merge(given.Text, stored.Text)
	r.Dates = merge(given.Dates, stored.Dates)
	if given.EdgeTime != "" || isDeclared(stored.EdgeTime) {
		r.EdgeTime = given.EdgeTime
	}

	r.Link = slices.Concat(stored.Link, given.Link)
	r.Unlabelled = slices.Concat(given.Unlabelled, stored.Unlabelled)
	if given.SameClass != nil {
		r.SameClass = map[string]string{}
		maps.Copy(r.SameClass, stored.SameClass)
		maps.Copy(r.SameClass, given.SameClass)
	}

	o.Reading, o.Predicting = r, true
	return o
}
