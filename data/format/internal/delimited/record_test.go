package delimited

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// FuzzRecord checks that cells come back from encoding/csv and Guard as they were.
func FuzzRecord(f *testing.F) {
	f.Add("a,b", `say "hello"`)
	f.Add("=1+2", "'-x")
	f.Add(`C:\`, "two\nlines")
	f.Fuzz(func(t *testing.T, first, second string) {
		want := []string{"id", first, second}
		if string(table.Trim([]byte(first))) != first || string(table.Trim([]byte(second))) != second || strings.Contains(first+second, "\r") {
			t.Skip("padding is not kept")
		}
		var text bytes.Buffer
		if err := csv.NewWriter(&text).WriteAll([][]string{{"id", Guard(first), Guard(second)}}); err != nil {
			t.Fatal(err)
		}
		records := recordReader{lines: input.NewLines(bufio.NewReader(&text)), separator: ','}
		if got, err := records.next(); err != nil || !slices.EqualFunc(got, want, func(cell []byte, text string) bool { return string(cell) == text }) {
			t.Fatalf("read %q, %v; want %q", got, err, want)
		}
	})
}
