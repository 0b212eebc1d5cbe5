package text

import (
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/rivo/uniseg"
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
