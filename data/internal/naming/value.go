package naming

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	zeroFraction = regexp.MustCompile(`^(-?(?:0|[1-9]\d*))[.,]0+$`)
	thousands    = regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]000$`)
	roundNumber  = regexp.MustCompile(`^[1-9]e\+(0[5-9]|1[0-4])$`) // as R writes 100000
)

// Plain returns the one spelling of a value that programs spell in several ways: 5411 for 5411.0, true for
// True, and an accent as one character (NFC) where macOS writes two. 1.000 stays, as it may be a thousand.
func Plain(value string) string {
	switch value {
	case "True", "TRUE", "False", "FALSE":
		return strings.ToLower(value)
	}
	if strings.HasSuffix(value, "0") && strings.ContainsAny(value, ".,") {
		if parts := zeroFraction.FindStringSubmatch(value); parts != nil && !thousands.MatchString(value) {
			return parts[1]
		}
	}
	if len(value) == len("1e+05") && value[1] == 'e' && roundNumber.MatchString(value) {
		zeros, _ := strconv.Atoi(value[2:])
		return value[:1] + strings.Repeat("0", zeros)
	}
	return norm.NFC.String(value)
}

// FindValue returns the place of a value among names, or -1. Its own spelling comes before any other.
func FindValue(names []string, value string) int {
	if at := slices.Index(names, value); at >= 0 {
		return at
	}
	plain := Plain(value)
	return slices.IndexFunc(names, func(name string) bool { return Plain(name) == plain })
}

// Renamed returns what a map makes of a value in any spelling, or else the value.
func Renamed(renames map[string]string, value string) (name string, isRenamed bool) {
	old := slices.Sorted(maps.Keys(renames))
	if at := FindValue(old, value); at >= 0 {
		return renames[old[at]], true
	}
	return value, false
}

// Spellings gives each value one spelling: a known one if there is any, and otherwise the [Plain] one.
type Spellings map[string]string

// NewSpellings keeps the known spellings. Two of one value stay apart, and the first stands for any third.
func NewSpellings(known []string) Spellings {
	if !slices.ContainsFunc(known, func(name string) bool { return Plain(name) != name }) {
		return nil
	}
	s := Spellings{}
	for _, name := range slices.Backward(known) {
		s[Plain(name)] = name
	}
	for _, name := range known {
		s[name] = name
	}
	return s
}

// Of returns the spelling of a value.
func (s Spellings) Of(value string) string {
	if known, found := s[value]; found {
		return known
	}
	plain := Plain(value)
	if known, found := s[plain]; found {
		return known
	}
	return plain
}

// Value is [Index.Code] for the value that a cell stands for, under the name that x.Spellings gives it.
func (x *Index) Value(cell []byte) int32 {
	if code := x.Find(cell); code >= 0 {
		return code
	}
	spelling := string(cell)
	name := x.Spellings.Of(spelling)
	if name == spelling {
		return x.add(name)
	}
	code := x.Code([]byte(name))
	x.set(spelling, code)
	return code
}
