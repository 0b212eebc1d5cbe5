package words

import (
	"math"
	"testing"
)

func TestBoundsRoundToTheSafeSide(t *testing.T) {
	for _, c := range [][2]string{
		{PercentUp(0.19901), "20.0%"}, {PercentUp(0.2), "20.0%"}, {PercentUp(1e-9), "0.1%"}, {PercentUp(0), "0.0%"},
		{PercentDown(0.19999), "19.9%"}, {PercentDown(0), "0.0%"}, {Percent(math.NaN()), "-"}, {Rate(0.0125), "1.25%"},
		{FigureUp(1), "1"}, {FigureUp(1.001), "1.01"}, {FigureUp(50101), "5.02e4"}, {Figure(1.234e-7), "1.23e-7"},
		{Confidence(0.05), "95%"}, {Confidence(0.07), "93%"}, {Confidence(0.0004), "99.96%"}, {Confidence(1e-20), "99.99999999%"},
		{Count(1, "node"), "1 node"}, {Count(999, "node"), "999 nodes"}, {Count(1234567, "node"), "1,234,567 nodes"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
