package input

// This file holds all the guessing of encodings. It is here because files that
// were readable once must stay so, and it never grows: any other encoding is
// named with --encoding, which bypasses it.

import (
	"bufio"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// guessDecoder recognises UTF-16 and UTF-32 by the byte-order mark, and UTF-16
// also by the zero in every second byte of Latin text. All else is UTF-8 or
// Windows-1252.
func (j *Job) guessDecoder(path string, content *bufio.Reader) transform.Transformer {
	head, _ := content.Peek(512)
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case StartsWith(content, "\xff\xfe\x00\x00"), StartsWith(content, "\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder()
	case StartsWith(content, "\xff\xfe"), StartsWith(content, "\xfe\xff"), zeros[1] > len(head)/4+4*zeros[0]:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder()
	case zeros[0] > len(head)/4+4*zeros[1]:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder()
	case StartsWith(content, "\ufeff"):
		_, _ = content.Discard(len("\ufeff")) // already buffered
	}
	return &legacyDecoder{found: sync.OnceFunc(func() {
		j.Note("%s is not UTF-8, and was read as Windows-1252; --encoding names another", path)
	})}
}

// legacyDecoder passes UTF-8 through, and reads every other byte as
// Windows-1252, so that the first accent may come anywhere in the file.
type legacyDecoder struct {
	transform.NopResetter
	found func() // called at each such byte
}

func (d *legacyDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if len(src) <= len(dst) && utf8.Valid(src) {
		return copy(dst, src), len(src), nil
	}
	for read < len(src) {
		if !atEOF && !utf8.FullRune(src[read:]) {
			return written, read, transform.ErrShortSrc
		}
		r, size := utf8.DecodeRune(src[read:])
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(src[read])
			d.found()
		}
		if written+utf8.RuneLen(r) > len(dst) {
			return written, read, transform.ErrShortDst
		}
		written += utf8.EncodeRune(dst[written:], r)
		read += size
	}
	return written, read, nil
}
