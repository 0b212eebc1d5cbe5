// Package words writes bounds and rates for people to read, always rounding to the safe side.
// It is a building block; may change.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/ballast-ml/ballast/learn/certify/bound"
)

// Percent returns a share such as "83.2%", or "-" if it is undefined.
func Percent[Share ~float64](share Share) string {
	percent := 100 * float64(share)
	if math.IsNaN(percent) || math.IsInf(percent, 0) {
		return "-"
	}
	return strconv.FormatFloat(percent+0, 'f', 1, 64) + "%" // adding 0 drops the sign of -0
}

// PercentUp is Percent for an upper bound, which must be rounded up.
func PercentUp(share float64) string { return Percent(bound.RoundUp(share, 3)) }

// PercentDown is Percent for a lower bound, which must be rounded down.
func PercentDown(share float64) string { return Percent(-bound.RoundUp(-share, 3)) }

// Rate returns a share that the user chose, with all of its digits.
func Rate(share float64) string { return fmt.Sprintf("%.12g%%", 100*share) }

// Confidence returns 1 - delta as a percentage, with the digits that delta needs. It is never 100%.
func Confidence(delta float64) string {
	const steps = 1e10
	return strconv.FormatFloat(min(math.Floor((1-delta)*steps+1e-3), steps-1)/(steps/100), 'f', -1, 64) + "%"
}

var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

// Figure returns a value to three significant digits, such as "0.0123" or "3.1e10".
func Figure(value float64) string {
	return shortExponent.Replace(strconv.FormatFloat(value, 'g', 3, 64))
}

// FigureUp is Figure for an upper bound, which must be rounded up.
func FigureUp(value float64) string {
	if !(value > 0) || math.IsInf(value, 0) {
		return Figure(value)
	}
	return Figure(bound.RoundUp(value, 2-int(math.Floor(math.Log10(value)))))
}

// Exact returns a value with all of its digits, as a flag would take it.
func Exact(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }

// Whole returns a count such as "2,708".
func Whole(count int) string { return humanize.Comma(int64(count)) }

// Count returns "1 node", "2,708 nodes" or "7 classes".
func Count(count int, noun string) string { return english.Plural(count, noun, "") }
