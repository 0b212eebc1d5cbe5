package input

import (
	"bufio"
	"bytes"
	"io"
)

// Lines yields the lines of a text without their endings. Its zero value has none.
type Lines struct {
	Number int // of the last line returned

	ahead  [][]byte      // lines that were put back, and come first
	text   *bufio.Reader // nil if there are only the lines ahead
	ending byte
	long   []byte // a line that does not fit the buffer
}

// NewLines reads lines that end in LF, CRLF or, as from Excel for the Mac, CR.
func NewLines(text *bufio.Reader) *Lines {
	head, _ := text.Peek(bufferSize)
	if bytes.Count(head, []byte{'\r'}) > 4*bytes.Count(head, []byte{'\n'})+1 {
		return &Lines{text: text, ending: '\r'}
	}
	return &Lines{text: text, ending: '\n'}
}

// Next returns a line, valid until the next call, or io.EOF.
func (r *Lines) Next() ([]byte, error) {
	r.Number++
	if len(r.ahead) > 0 {
		line := r.ahead[0]
		r.ahead = r.ahead[1:]
		return line, nil
	}
	if r.text == nil {
		return nil, io.EOF
	}
	line, err := r.text.ReadSlice(r.ending)
	if err == bufio.ErrBufferFull {
		r.long = append(r.long[:0], line...)
		for err == bufio.ErrBufferFull {
			line, err = r.text.ReadSlice(r.ending)
			if len(r.long)+len(line) > MaxLineBytes {
				return nil, ErrLongLine
			}
			r.long = append(r.long, line...)
		}
		line = r.long
	}
	if err != nil && (err != io.EOF || len(line) == 0) {
		return nil, err
	}
	for len(line) > 0 && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r') {
		line = line[:len(line)-1]
	}
	return line, nil
}

// Replay puts back the first lines of the text, and goes on after skip of them.
func (r *Lines) Replay(first [][]byte, skip int) {
	r.ahead = first[skip:]
	r.Number = skip
}
