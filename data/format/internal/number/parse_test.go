package number

import (
	"math"
	"regexp"
	"strconv"
	"testing"
)

var plainNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

// FuzzNumber compares the fast parser with strconv.
func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"0", "-12.50", "1e-7", ".5", "123456789012345.6", "1,234.5", "(€3)", "15%", "1_0", "0x1p2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := ParsePlain([]byte(text), '.')
		if want, _ := strconv.ParseFloat(text, 64); ok != plainNumber.MatchString(text) || ok && got != want {
			t.Fatalf("%q is %v (%v), want %v", text, got, ok, want)
		}
		for _, mark := range []byte(".,") {
			if value, ok := parse([]byte(text), mark); ok && math.IsNaN(value) {
				t.Fatalf("%q is NaN", text)
			}
		}
	})
}
