package page

import (
	"regexp"
	"strings"
	"unicode"
)

const rightToLeft = `[\x{0590}-\x{08ff}\x{fb1d}-\x{fdff}\x{fe70}-\x{fefc}\x{10800}-\x{10fff}\x{1e800}-\x{1efff}]`

// rightToLeftRun matches a phrase in Hebrew, Arabic or the like. It never spans markup, or the commas and quotes between names.
var rightToLeftRun = regexp.MustCompile(rightToLeft + `(?:[ \d\pM_./'\x{200c}\x{200d}-]*` + rightToLeft + `)*`)

// isolate keeps the user's text in a page from reordering its neighbours. It blanks the
// controls of direction, and puts each right-to-left phrase between the isolates FSI and PDI,
// which unlike <bdi> also work in attributes and in SVG.
func isolate(page string) string {
	blanked := strings.Map(func(character rune) rune {
		if character != '\n' && unicode.In(character, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return character
	}, page)
	return rightToLeftRun.ReplaceAllString(blanked, "&#x2068;$0&#x2069;")
}
