// Package words cuts text of any script into words.
package words

import (
	"bytes"
	"iter"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// unspaced holds the scripts that are written without spaces, where only a dictionary could find
// the words. Unicode's rules cut all but Katakana after every character.
var unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan}

func isUnspaced(r rune) bool { return r >= 0xe00 && unicode.In(r, unspaced...) }

func isKatakana(r rune) bool { return r >= 0x30a0 && (r == 'ー' || unicode.Is(unicode.Katakana, r)) }

// Of yields the words of a text by Unicode's rules (UAX 29), in compatibility
// form (NFKC) and with case folded. In a script without spaces it yields each
// character and each pair of neighbours. Punctuation is left out. Older models need runs of Katakana whole.
func Of(text []byte, wholeKatakana bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		folded := norm.NFKC.Bytes(cases.Fold().Bytes(norm.NFKC.Bytes(text)))
		for field := range bytes.FieldsSeq(bytes.ReplaceAll(folded, []byte("’"), []byte("'"))) {
			if !segment(field, wholeKatakana, yield) {
				return
			}
		}
	}
}

// segment yields the words of a text without spaces.
func segment(field []byte, wholeKatakana bool, yield func([]byte) bool) bool {
	if !bytes.ContainsFunc(field, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return yield(field) // most words, and many times as fast
	}
	previous := 0 // the length of the last segment, if it was an unspaced character
	for at, state := 0, -1; at < len(field); {
		var word []byte
		first, _ := utf8.DecodeRune(field[at:])
		isCut := isKatakana(first) && !wholeKatakana
		if isCut {
			word, _, _, _ = uniseg.FirstGraphemeCluster(field[at:], -1)
			state = -1
		} else {
			word, _, state = uniseg.FirstWord(field[at:], state)
		}
		isWord := bytes.ContainsFunc(word, func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number, unicode.So) })
		if isWord && !yield(word) {
			return false
		}
		length := 0
		if isWord && (isUnspaced(first) || isCut) {
			length = len(word)
		}
		if previous > 0 && length > 0 && !yield(field[at-previous:at+length]) {
			return false
		}
		previous = length
		at += len(word)
	}
	return true
}

// Prose estimates how many words of a language a cell has. Codes with digits,
// addresses and paths count for none, and two characters of a script without
// spaces for one.
func Prose(cell []byte) (words int) {
	for field := range bytes.FieldsSeq(cell) {
		characters := 0
		for _, r := range string(field) {
			if isUnspaced(r) || isKatakana(r) {
				characters++
			}
		}
		switch {
		case bytes.Contains(field, []byte("://")):
		case characters > 1:
			words += characters / 2
		case bytes.ContainsFunc(field, unicode.IsLetter) && !bytes.ContainsAny(field, `0123456789/\@_`):
			words++
		}
	}
	return words
}
