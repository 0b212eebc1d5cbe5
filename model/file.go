package model

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
)

// A model file has three lines: the header, a JSON object, and the SHA-256 of
// those two lines.
const (
	headerFormat = "ballast model %d\n"
	sumFormat    = "sha256 %s\n"
	largestFile  = 1 << 31
)

// Reasons for which [Load] refuses a file.
var (
	ErrNotModel = errors.New("not a Ballast model file")
	ErrNewer    = errors.New("the model file was written by a newer Ballast")
	ErrDamaged  = errors.New("the model file is truncated or altered")
)

// migrations make a model of the JSON object of each format, from 1 on.
var migrations = [...]func(object []byte) (*Model, error){fromFormat1, fromFormat2, fromFormat3}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// Save writes the model. Equal models give equal bytes. A model that was loaded
// is written in the format that it came in, and so keeps its hash.
func (m *Model) Save(w io.Writer) error {
	_, err := fmt.Fprintf(w, "%s"+sumFormat, m.content, m.hash)
	return err
}

// Hash returns the checksum that ends the model's file, in hexadecimal.
func (m *Model) Hash() string { return m.hash }

// Load reads a model that this or any earlier release saved.
func Load(r io.Reader) (*Model, error) {
	buffered := bufio.NewReader(io.LimitReader(r, largestFile))
	start, err := buffered.Peek(32)
	if err != nil && err != io.EOF {
		return nil, err
	}
	var version int
	if _, err := fmt.Sscanf(string(start), headerFormat, &version); err != nil || version < 1 {
		return nil, ErrNotModel
	}
	if version > len(migrations) {
		return nil, fmt.Errorf("%w: its format is %d, and this release reads up to %d", ErrNewer, version, len(migrations))
	}
	whole, err := io.ReadAll(buffered)
	if err != nil {
		return nil, err
	}
	// A checkout or an editor may have changed the line endings, which carry nothing.
	if bytes.Contains(whole, []byte("\r\n")) {
		whole = bytes.ReplaceAll(whole, []byte("\r\n"), []byte("\n"))
	}
	lines := bytes.SplitAfterN(whole, []byte("\n"), 3)
	content := whole[:len(whole)-len(lines[len(lines)-1])]
	hash := checksum(content)
	if len(lines) < 3 || string(lines[2]) != fmt.Sprintf(sumFormat, hash) {
		return nil, fmt.Errorf("%w: its checksum does not match", ErrDamaged)
	}
	m, err := migrations[version-1](lines[1])
	if err == nil {
		err = m.parts.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %v", ErrDamaged, err)
	}
	m.content, m.hash = content, hash
	return m, nil
}
