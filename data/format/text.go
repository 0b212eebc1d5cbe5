package format

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

const bufferSize = 64 << 10

// open opens a file, which stays open until the loader is closed.
func (l *loader) open(path string) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, inFile(path, withoutPath(err))
	}
	l.files = append(l.files, file)
	return file, nil
}

// openBytes returns the content of a file, decompressed if need be.
func (l *loader) openBytes(path string) (*bufio.Reader, error) {
	file, err := l.open(path)
	if err != nil {
		return nil, err
	}
	raw := &meter{ctx: l.ctx, reader: file}
	content := bufio.NewReaderSize(raw, bufferSize)
	if !startsWith(content, "\x1f\x8b") {
		return content, nil
	}
	unpacked, err := gzip.NewReader(content)
	if err != nil {
		return nil, inFile(path, damaged(err))
	}
	return bufio.NewReaderSize(l.readAhead(&meter{ctx: l.ctx, reader: unpacked, compressed: raw}), bufferSize), nil
}

// openText returns the content of a file as UTF-8.
func (l *loader) openText(path string) (*bufio.Reader, error) {
	content, err := l.openBytes(path)
	if err != nil {
		return nil, err
	}
	return l.decode(path, content)
}

func startsWith(content *bufio.Reader, prefix string) bool {
	head, _ := content.Peek(len(prefix))
	return string(head) == prefix
}

// meter counts the bytes read, and stops at cancellation or undue expansion.
// Its first error is final, so that peeking cannot lose it.
type meter struct {
	ctx        context.Context
	reader     io.Reader
	compressed *meter // what the reader decompresses, if anything
	bytes      uint64
	err        error
}

func (m *meter) Read(buffer []byte) (n int, err error) {
	if m.err == nil {
		m.err = m.ctx.Err()
	}
	if m.err != nil {
		return 0, m.err
	}
	n, err = m.reader.Read(buffer)
	m.bytes += uint64(n)
	switch {
	case m.compressed == nil:
		m.err = withoutPath(err)
	case expandsTooFar(m.bytes, m.compressed.bytes):
		m.err = errExpansion
	case err == io.EOF:
		m.err = err
	case err != nil:
		m.err = damaged(err)
	}
	return n, m.err
}

func damaged(err error) error {
	return fmt.Errorf("the file is cut short or damaged (%w); copy or export it again", err)
}

// foreignFormats are told by their first bytes.
var foreignFormats = []struct{ magic, advice string }{
	{"PK\x03\x04", "this is a zip archive or an Excel workbook; unpack it, or save the sheet as CSV"},
	{"\xd0\xcf\x11\xe0", "this is an Excel workbook; save the sheet as CSV"},
	{"\x28\xb5\x2f\xfd", "this is compressed with zstd; unpack it, or use gzip"},
	{"\xfd7zXZ", "this is compressed with xz; unpack it, or use gzip"},
	{"BZh91AY", "this is compressed with bzip2; unpack it, or use gzip"},
	{"version https://git-lfs", "this is a Git LFS pointer, not the data; run git lfs pull"},
}

func (l *loader) decode(path string, content *bufio.Reader) (*bufio.Reader, error) {
	for _, foreign := range foreignFormats {
		if startsWith(content, foreign.magic) {
			return nil, inFile(path, errors.New(foreign.advice))
		}
	}
	var decoder transform.Transformer = &legacyDecoder{found: func() {
		l.report.note("%s is not UTF-8, and was read as Windows-1252", path)
	}}
	head, _ := content.Peek(512)
	if named, err := htmlindex.Get(l.options.Encoding); err == nil {
		decoder = unicode.BOMOverride(named.NewDecoder())
	} else if wide := wideEncoding(head); wide != nil {
		decoder = wide.NewDecoder()
	} else if startsWith(content, "\ufeff") {
		_, _ = content.Discard(len("\ufeff")) // already buffered
	}
	text := bufio.NewReaderSize(transform.NewReader(content, decoder), bufferSize)
	if head, _ := text.Peek(512); bytes.IndexByte(bytes.TrimRight(head, "\x00"), 0) >= 0 {
		return nil, inFile(path, errors.New("this is not a text file; export the data as CSV"))
	}
	return text, nil
}

// wideEncoding recognises UTF-16 and UTF-32 by the byte-order mark, and UTF-16
// also by the zero in every second byte of Latin text.
func wideEncoding(head []byte) encoding.Encoding {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	marked := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	switch {
	case marked("\xff\xfe\x00\x00"), marked("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case marked("\xff\xfe"), marked("\xfe\xff"), zeros[1] > len(head)/4+4*zeros[0]:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case zeros[0] > len(head)/4+4*zeros[1]:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// legacyDecoder passes UTF-8 through, and reads every other byte as
// Windows-1252, so that the first accent may come anywhere in the file.
type legacyDecoder struct {
	transform.NopResetter
	found func() // called at the first such byte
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
			if d.found != nil {
				d.found()
				d.found = nil
			}
		}
		if written+utf8.RuneLen(r) > len(dst) {
			return written, read, transform.ErrShortDst
		}
		written += utf8.EncodeRune(dst[written:], r)
		read += size
	}
	return written, read, nil
}
