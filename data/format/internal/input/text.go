package input

import (
	"bufio"
	"bytes"
	"errors"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// OpenText returns the content of a file as UTF-8.
func (j *Job) OpenText(path string) (*bufio.Reader, error) {
	content, err := j.OpenBytes(path)
	if err != nil {
		return nil, err
	}
	return j.Decode(path, content)
}

// foreignFormats are told by their first bytes.
var foreignFormats = []struct{ magic, advice string }{
	{"PK\x03\x04", "this is a zip archive or an Excel workbook; unpack it, or save the sheet as CSV"},
	{"\xd0\xcf\x11\xe0", "this is an Excel workbook; save the sheet as CSV"},
	{"\x28\xb5\x2f\xfd", "this is compressed with zstd; unpack it, or use gzip"},
	{"\xfd7zXZ", "this is compressed with xz; unpack it, or use gzip"},
	{"BZh91AY", "this is compressed with bzip2; unpack it, or use gzip"},
	{"\x93NUMPY", "this is a single NumPy array; save it as CSV, or with the graph's other arrays as .npz"},
	{"ARROW1", "this is a Feather or Arrow file; save it as Parquet"},
	{"version https://git-lfs", "this is a Git LFS pointer, not the data; run git lfs pull"},
}

// Decode returns content as UTF-8, and refuses what is not text. Reading fails at the
// first byte that is not UTF-8, so the caller can give the error its line.
func (j *Job) Decode(path string, content *bufio.Reader) (*bufio.Reader, error) {
	for _, foreign := range foreignFormats {
		if StartsWith(content, foreign.magic) {
			return nil, InFile(path, errors.New(foreign.advice))
		}
	}
	decoder := transform.Chain(unicode.BOMOverride(transform.Nop), validator{})
	if j.Encoding != nil {
		decoder = transform.Chain(unicode.BOMOverride(j.Encoding.NewDecoder()), j.warnOfLoss(path))
	}
	text := bufio.NewReaderSize(transform.NewReader(content, decoder), bufferSize)
	if head, _ := text.Peek(512); bytes.IndexByte(bytes.TrimRight(head, "\x00"), 0) >= 0 {
		return nil, Errorf(path, "this is not a text file; export the data as CSV, or if it is UTF-16 with no byte-order mark, use --encoding utf-16le")
	}
	return text, nil
}

// warnOfLoss warns at the first U+FFFD, which makes different names look alike.
func (j *Job) warnOfLoss(path string) transform.Transformer {
	warn := sync.OnceFunc(func() {
		j.Warn("invalid-bytes", "%s has bytes that are not valid in its encoding, so different names may be read as one; check --encoding", path)
	})
	return runes.Map(func(r rune) rune {
		if r == utf8.RuneError {
			warn()
		}
		return r
	})
}

var errNotUTF8 = errors.New("the text is not UTF-8; save it as UTF-8, or name its encoding, as in --encoding windows-1252")

// validator is [encoding.UTF8Validator] with a remedy in its error. It checks
// a whole buffer at a time, where the library goes byte by byte.
type validator struct{ transform.NopResetter }

func (validator) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if len(src) <= len(dst) && utf8.Valid(src) {
		return copy(dst, src), len(src), nil
	}
	written, read, err = encoding.UTF8Validator.Transform(dst, src, atEOF)
	if err == encoding.ErrInvalidUTF8 {
		err = errNotUTF8
	}
	return written, read, err
}
