package text

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/rivo/uniseg"

	"github.com/ballast-ml/ballast/learn/certify/bound"
)

// Sentence gives a phrase its capital and its full stop.
func Sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	letters := []rune(strings.TrimSuffix(phrase, "."))
	return strings.ToUpper(string(letters[0])) + string(letters[1:]) + "."
}

// Few quotes the first few names, and counts the rest.
func Few(names []string) string {
	const most = 4
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, strconv.Quote(Short(name)))
	}
	if len(names) > most {
		quoted = append(quoted, Whole(len(names)-most)+" more")
	}
	return english.WordSeries(quoted, "and")
}

// Short cuts a user's name down to what a table has room for.
func Short(name string) string { return shorten(name, 32) }

func shorten(name string, limit int) string {
	if uniseg.StringWidth(name) <= limit {
		return name
	}
	kept := ""
	for characters := uniseg.NewGraphemes(name); characters.Next() && uniseg.StringWidth(kept)+characters.Width() <= limit-3; {
		kept += characters.Str()
	}
	return kept + "..."
}

// Percent returns a share such as "83.2%", or "-" if it is undefined.
func Percent[Share ~float64](share Share) string { return fixed(100*float64(share), 1, "%") }

// PercentUp is Percent for an upper bound, which must be rounded up.
func PercentUp(share float64) string { return Percent(bound.RoundUp(share, 3)) }

// PercentDown is Percent for a lower bound, which must be rounded down.
func PercentDown(share float64) string { return Percent(-bound.RoundUp(-share, 3)) }

// Rate returns a share that the user chose, with all of its digits.
func Rate(share float64) string { return fmt.Sprintf("%.12g%%", 100*share) }

// Confidence returns 1 - delta as a percentage, with the digits that delta needs.
func Confidence(delta float64) string {
	const steps = 1e10
	return strconv.FormatFloat(min(math.Floor((1-delta)*steps+1e-3), steps-1)/(steps/100), 'f', -1, 64) + "%"
}

// Decimal returns a score such as "0.832", or "-" if it is undefined.
func Decimal[Score ~float64](score Score) string { return fixed(float64(score), 3, "") }

func fixed(value float64, places int, unit string) string {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return "-"
	}
	return strconv.FormatFloat(value+0, 'f', places, 64) + unit
}

// Figure returns a value to three significant digits, such as "0.0123" or "3.1e10".
func Figure(value float64) string {
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(value, 'g', 3, 64))
}

// FigureUp is Figure for an upper bound, which must be rounded up.
func FigureUp(value float64) string {
	if !(value > 0) || math.IsInf(value, 0) {
		return Figure(value)
	}
	return Figure(bound.RoundUp(value, 2-int(math.Floor(math.Log10(value)))))
}

// Whole returns a count such as "2,708".
func Whole(count int) string { return humanize.Comma(int64(count)) }

// Count returns "1 node", "2,708 nodes" or "7 classes".
func Count(count int, noun string) string { return english.Plural(count, noun, "") }

// Seconds returns a duration such as "0.04 s", "3.1 s" or "2 min 5 s".
func Seconds(seconds float64) string {
	whole := int(math.Round(seconds))
	switch {
	case whole >= 100:
		return fmt.Sprintf("%d min %d s", whole/60, whole%60)
	case seconds >= 1:
		return fmt.Sprintf("%.1f s", seconds)
	}
	return fmt.Sprintf("%.2f s", seconds)
}
