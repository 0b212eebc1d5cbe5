package workbook

// Text as a workbook stores it: in runs, with escapes such as _x000D_ for what XML cannot hold.

import (
	"encoding/xml"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// content gathers the value of a cell or a shared string from its tokens.
type content struct {
	text     []byte
	run      []byte
	inside   bool // a value or a run of text
	phonetic bool // a guide to reading Japanese, which is no part of the text
}

func (c *content) add(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		c.inside = token.Name.Local == "v" || token.Name.Local == "t"
		c.phonetic = c.phonetic || token.Name.Local == "rPh"
	case xml.EndElement:
		c.inside = false
		c.phonetic = c.phonetic && token.Name.Local != "rPh"
		c.text = append(c.text, unescape(c.run)...)
		c.run = c.run[:0]
	case xml.CharData:
		if c.inside && !c.phonetic {
			c.run = append(c.run, token...)
		}
	}
	if len(c.text)+len(c.run) > input.MaxLineBytes {
		return input.ErrLongLine
	}
	return nil
}

// take returns the text so far, valid until the next token, and starts anew.
func (c *content) take() []byte {
	text := c.text
	c.text = c.text[:0]
	return text
}

var escapes = regexp.MustCompile(`(_x[[:xdigit:]]{4}_)+`)

func unescape(run []byte) []byte {
	if len(run) < len("_x000D_") {
		return run
	}
	return escapes.ReplaceAllFunc(run, func(found []byte) []byte {
		var units []uint16
		for _, digits := range strings.Split(string(found), "_x")[1:] {
			unit, _ := strconv.ParseUint(digits[:4], 16, 16)
			units = append(units, uint16(unit))
		}
		return []byte(string(utf16.Decode(units)))
	})
}

// cleanText gives text the padding and the line ends that it would have from CSV.
func cleanText(text []byte) string {
	return strings.ReplaceAll(string(table.Trim(text)), "\r\n", "\n")
}
