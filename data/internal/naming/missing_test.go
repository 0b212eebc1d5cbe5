package naming

import (
	"strings"
	"testing"
)

func TestWordsCountWhereTheyCanMeanNothingElse(t *testing.T) {
	type places struct{ cell, number, class, answer bool }
	for word, want := range map[string]places{
		"":        {true, true, false, true},
		"NA":      {true, true, true, true},
		"#N/A":    {true, true, false, true},
		"<na>":    {false, false, false, true},
		`\n`:      {false, false, false, true},
		"Na":      {false, true, true, true},
		"(null)":  {false, true, false, true},
		"None":    {false, true, true, true},
		"\u2013":  {false, true, false, true},
		"???":     {false, false, false, true},
		"Unknown": {false, false, true, true},
		"-1":      {false, false, true, false},
		"fraud":   {},
	} {
		if got := (places{Missing([]byte(word)), MissingNumber([]byte(word)), MissingClass(strings.ToLower(word)), MissingAnswer(word)}); got != want {
			t.Errorf("%q: got %+v, want %+v", word, got, want)
		}
	}
}
