package text

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/rivo/uniseg"
)

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{words.Percent(0.8324), "83.2%"}, {words.Percent(math.NaN()), "-"},
		{words.PercentUp(0.1991), "20.0%"}, {words.PercentUp(0.199), "19.9%"},
		{words.PercentDown(0.1999), "19.9%"}, {words.PercentDown(0), "0.0%"},
		{words.Figure(3.14e10), "3.14e10"}, {words.FigureUp(3.141e10), "3.15e10"},
		{words.Whole(1234567), "1,234,567"}, {words.Whole(-123), "-123"},
		{words.Count(1, "class"), "1 class"}, {words.Count(7, "class"), "7 classes"},
		{Seconds(125), "2 min 5 s"},
		{words.Confidence(0.05), "95%"}, {words.Confidence(0.07), "93%"}, {words.Confidence(1e-4), "99.99%"}, {words.Confidence(1e-300), "99.99999999%"},
		{Few(strings.Fields("a b c d e f")), `"a", "b", "c", "d" and 2 more`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestBoundsAreRoundedOutward(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parse := func(text string) float64 {
		value, err := strconv.ParseFloat(strings.Replace(text, "%", "e-2", 1), 64)
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	for range 10000 {
		share := random.Float64()
		if low, high := parse(words.PercentDown(share)), parse(words.PercentUp(share)); low > share || high < share || high-low > 0.0011 {
			t.Fatalf("%v is shown between %v and %v", share, low, high)
		}
		bound := math.Exp(10 * random.NormFloat64())
		if high := parse(words.FigureUp(bound)); high < bound || high > 1.011*bound {
			t.Fatalf("%v is shown as at most %v", bound, high)
		}
	}
}

func TestTextWrapsByWidthOnScreen(t *testing.T) {
	var page Page
	page.Entry("Label", "%s", strings.Repeat("分類 café ", 40))
	for line := range strings.Lines(page.String()) {
		if uniseg.StringWidth(line) > Width {
			t.Errorf("too wide: %q", line)
		}
	}
	if kept := strings.Count(page.String(), "分類"); kept != 40 {
		t.Errorf("%d of 40 words were kept", kept)
	}
}

func TestUsersTextCannotSteerTheTerminal(t *testing.T) {
	const hostile = "a\x1b[2J\rb\u009b"
	var page Page
	page.Heading("%s", hostile)
	page.Line("%s", hostile)
	page.Entry("Label", "%s", hostile)
	page.table("l", [][]string{{hostile}})
	var stream strings.Builder
	console := Console{Stream: &stream}
	console.Warn("%s", hostile)
	console.Fail(hostile, hostile)
	if all := page.String() + stream.String(); strings.ContainsAny(all, "\x1b\r\u009b") || strings.Count(all, `a\x1b[2J\rb`) != 7 {
		t.Errorf("printed %q", all)
	}
}

func TestQuietKeepsOnlyWarnings(t *testing.T) {
	var stream strings.Builder
	console := Console{Stream: &stream, Quiet: true}
	task := console.Begin("working")
	task.Report(0.5, "")
	console.Note("a note")
	console.Warn("a warning")
	task.End()
	if got := stream.String(); got != "warning: a warning\n" {
		t.Errorf("printed %q", got)
	}
}

func TestQuotedAdviceIsNotBroken(t *testing.T) {
	const advice = `--ignore 'the bank'"'"'s  cost $US'`
	for padding := range Width {
		var p Page
		p.Paragraph("%s so use %s.", strings.Repeat("x", padding), advice)
		if !strings.Contains(p.String(), advice) {
			t.Fatalf("got %s", p.String())
		}
	}
}
