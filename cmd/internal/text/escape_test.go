package text

import (
	"encoding/json"
	"strings"
	"testing"
)

// unsafe has overrides, isolates, marks, separators, hidden characters and controls.
const unsafe = "\u202e\u202d\u202a\u202b\u202c\u2066\u2067\u2068\u2069\u200e\u200f\u061c\u2028\u2029\u200b\ufeff\u00ad\U000e0041\x1b\r\x7f\u009b"

func TestNoUnsafeCharacterIsShown(t *testing.T) {
	name := "a" + unsafe + "z"
	var stream strings.Builder
	console := Console{Stream: &stream}
	console.Note("%s", name)
	console.Warn("%s", name)
	console.Fail(name, name)
	var page Page
	page.Heading("%s", name)
	page.Line("%s", name)
	page.Paragraph("%s", name)
	page.Entry(name, "%s", name)
	page.Hanging(name, 4, name)
	page.table("l", [][]string{{name}})
	if shown := stream.String() + page.String(); strings.ContainsAny(shown, unsafe) || strings.Count(shown, `a\u202e`) != 12 {
		t.Errorf("the terminal gets %+q", shown)
	}
}

func TestOrdinaryWritingIsKept(t *testing.T) {
	for _, name := range []string{"cafe\u0301", "שלום", "می\u200cخواهم", "👩\u200d💻", "東京"} {
		if shown := printable(name); shown != name {
			t.Errorf("%+q is shown as %+q", name, shown)
		}
	}
}

func TestEscapedJSONKeepsItsValue(t *testing.T) {
	name := "é" + unsafe
	encoded, _ := json.Marshal(name)
	var terminal strings.Builder
	w := escaper{stream: &terminal}
	for _, b := range encoded { // so that writes end inside characters
		if _, err := w.Write([]byte{b}); err != nil {
			t.Fatal(err)
		}
	}
	var decoded string
	err := json.Unmarshal([]byte(terminal.String()), &decoded)
	if err != nil || decoded != name || strings.ContainsAny(terminal.String(), unsafe) {
		t.Errorf("the terminal gets %+q, with error %v", terminal.String(), err)
	}
}
