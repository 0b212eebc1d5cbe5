package show

import (
	"math"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
)

func TestValues(t *testing.T) {
	dated := data.Units{Time: 1, Durations: []string{"wait"}}
	for _, c := range []struct {
		spec  aggregate.Spec
		units data.Units
		value float64
		want  string
	}{
		{aggregate.Spec{Op: aggregate.Days}, dated, 16888.50793, "2016-03-28 12:11"},
		{aggregate.Spec{Op: aggregate.Days}, dated, -1, "1969-12-31"},
		{aggregate.Spec{Op: aggregate.Days}, dated, math.NaN(), "blank"},
		{aggregate.Spec{Op: aggregate.Weekday}, dated, 7, "Sunday"},
		{aggregate.Spec{Op: aggregate.Month}, dated, 12, "December"},
		{aggregate.Spec{Op: aggregate.Hour}, dated, 7, "07:00"},
		{aggregate.Spec{Op: aggregate.Age}, dated, 3.683206019, "3.7 days"},
		{aggregate.Spec{Op: aggregate.Gap, From: "born"}, dated, 14610, "40 years"},
		{aggregate.Spec{Op: aggregate.SinceLast}, dated, 86400, "1 day"},
		{aggregate.Spec{Op: aggregate.SinceLast}, dated, 0, "0 seconds"},
		{aggregate.Spec{Op: aggregate.SinceLast}, data.Units{Time: 1e-3}, 5_400_000, "90 minutes"},
		{aggregate.Spec{Op: aggregate.SinceLast}, data.Units{}, 28812, "28812"},
		{aggregate.Spec{Op: aggregate.LessMean, Column: "wait"}, dated, -9000, "-2.5 hours"},
		{aggregate.Spec{Op: aggregate.Mean, Column: "amount"}, dated, 123456.789, "123457"},
		{aggregate.Spec{Op: aggregate.Rate}, dated, 2.0 / 86400, "2 a day"},
	} {
		c.spec.Name = "derived"
		g := &data.Graph{Units: c.units, Reading: data.Reading{Derived: aggregate.Plan{Specs: []aggregate.Spec{c.spec}}}}
		if got := Value(g, "derived", c.value, 10); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.spec, got, c.want)
		}
	}
}
