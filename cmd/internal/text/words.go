package text

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/rivo/uniseg"

	"github.com/ballast-ml/ballast/learn/certify/words"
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
		quoted = append(quoted, words.Whole(len(names)-most)+" more")
	}
	return english.WordSeries(quoted, "and")
}

// Short cuts a user's name down to what a table has room for.
func Short(name string) string { return Shorten(name, 32) }

// Shorten cuts a name down to so many columns.
func Shorten(name string, limit int) string {
	if uniseg.StringWidth(name) <= limit {
		return name
	}
	kept := ""
	for characters := uniseg.NewGraphemes(name); characters.Next() && uniseg.StringWidth(kept)+characters.Width() <= limit-3; {
		kept += characters.Str()
	}
	return kept + "..."
}

// Decimal returns a score such as "0.832", or "-" if it is undefined.
func Decimal[Score ~float64](score Score) string { return fixed(float64(score), 3, "") }

func fixed(value float64, places int, unit string) string {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return "-"
	}
	return strconv.FormatFloat(value+0, 'f', places, 64) + unit
}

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
