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

// Relabel applies --same-class and --unlabelled to a label, and returns "" for none. They apply to any spelling
// of its value, unless the label is one of the classes as it stands. It reports whether a flag or a class settled the matter.
func Relabel(label string, renames map[string]string, unlabelled, classes []string) (name string, isSettled bool) {
	old := slices.Sorted(maps.Keys(renames))
	if slices.Contains(classes, label) && !slices.Contains(old, label) && !slices.Contains(unlabelled, label) {
		return label, true
	}
	if at := FindValue(old, label); at >= 0 {
		label, isSettled = renames[old[at]], true
	}
	if FindValue(unlabelled, label) >= 0 {
		return "", true
	}
	return label, isSettled
}

// Speller gives each value one spelling: a known one if there is any, and otherwise the [Plain] one.
type Speller map[string]string

// NewSpeller keeps the known spellings. Two of one value stay apart, and the first stands for any third.
func NewSpeller(known []string) Speller {
	if !slices.ContainsFunc(known, func(name string) bool { return Plain(name) != name }) {
		return nil
	}
	s := Speller{}
	for _, name := range slices.Backward(known) {
		s[Plain(name)] = name
	}
	for _, name := range known {
		s[name] = name
	}
	return s
}

// of returns the spelling of a value.
func (s Speller) of(value string) string {
	if known, found := s[value]; found {
		return known
	}
	plain := Plain(value)
	if known, found := s[plain]; found {
		return known
	}
	return plain
}

// Value is [Index.Code] for the value that a cell stands for, under the name that x.Speller gives it.
func (x *Index) Value(cell []byte) int32 {
	if code := x.Find(cell); code >= 0 {
		return code
	}
	spelling := string(cell)
	name := x.Speller.of(spelling)
	if name == spelling {
		return x.add(name)
	}
	code := x.Code([]byte(name))
	x.set(spelling, code)
	return code
}
