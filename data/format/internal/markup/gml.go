package markup

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// gmlParser reads GML: keys, each followed by a value or by a list in brackets.
type gmlParser struct {
	document
	lines  *input.Lines
	rest   []byte // of the current line
	graphs int
	inner  []string // the keys of the lists within nodes and edges
}

// gmlToken is a bracket, a bare word or a quoted string.
type gmlToken struct {
	text   string
	quoted bool
}

var gmlOpen, gmlClose = gmlToken{text: "["}, gmlToken{text: "]"}

func parseGML(text *bufio.Reader, m document) error {
	p := gmlParser{document: m, lines: input.NewLines(text)}
	err := p.list(0, func(key string, value gmlToken) error {
		if strings.EqualFold(key, "graph") && value == gmlOpen {
			return p.graph()
		}
		return p.skip(1, value)
	})
	if err != nil {
		return m.nodes.table.At(p.lines.Number, err)
	}
	if p.graphs == 0 {
		return errors.New("it has no list named graph, so it is not a graph in GML")
	}
	if p.inner != nil {
		m.nodes.table.Note("did not use the inner lists %s", input.List(p.inner))
	}
	if label := m.nodes.byName["label"]; label != nil {
		label.Convention = table.RoleCaption
	}
	return nil
}

// list calls entry for each key up to the closing bracket, or at depth 0 up to
// the end of the file. If the value opens a list, entry must consume that.
func (p *gmlParser) list(depth int, entry func(key string, value gmlToken) error) error {
	if depth > input.MaxNesting {
		return errNesting
	}
	for {
		key, err := p.token()
		switch {
		case err == io.EOF && depth == 0, key == gmlClose && depth > 0:
			return nil
		case err != nil:
			return input.ReplaceEOF(err, input.Damaged(errors.New("a bracket is never closed")))
		case key.quoted || key == gmlOpen || key == gmlClose:
			return fmt.Errorf("found %s where a key should be", input.Quote(key.text))
		}
		value, err := p.token()
		if err == io.EOF || value == gmlClose {
			return fmt.Errorf("the key %s has no value", input.Quote(key.text))
		} else if err != nil {
			return err
		}
		if err := entry(key.text, value); err != nil {
			return err
		}
	}
}

// skip passes over a value; if it is a list, that is at the given depth.
func (p *gmlParser) skip(depth int, value gmlToken) error {
	if value != gmlOpen {
		return nil
	}
	return p.list(depth, func(_ string, inner gmlToken) error { return p.skip(depth+1, inner) })
}

func (p *gmlParser) graph() error {
	p.graphs++
	if p.graphs > 1 {
		return errSecondGraph
	}
	direction := ""
	return p.list(1, func(key string, value gmlToken) error {
		key = strings.ToLower(key)
		switch {
		case key == "node" && value == gmlOpen:
			return p.record(p.nodes)
		case key == "edge" && value == gmlOpen:
			return p.record(p.edges, attribute{directionHeading, direction})
		case key == "directed" && value.text == "1":
			direction = "directed"
		case key == "directed" && value.text == "0":
			direction = "undirected"
		}
		return p.skip(2, value)
	})
}

// record reads a node or an edge, without its inner lists such as graphics.
func (p *gmlParser) record(into *records, attributes ...attribute) error {
	line := p.lines.Number
	err := p.list(2, func(key string, value gmlToken) error {
		if lower := strings.ToLower(key); lower == "id" || lower == "source" || lower == "target" {
			key = lower
		}
		if value != gmlOpen {
			attributes = append(attributes, attribute{key, value.text})
		} else if len(p.inner) < 20 && !slices.Contains(p.inner, key) {
			p.inner = append(p.inner, key)
		}
		if len(attributes) > input.MaxAttributes {
			return errAttributes
		}
		return p.skip(3, value)
	})
	if err != nil {
		return err
	}
	return into.add(line, attributes)
}

func (p *gmlParser) token() (_ gmlToken, err error) {
	for p.rest = table.Trim(p.rest); len(p.rest) == 0 || p.rest[0] == '#'; p.rest = table.Trim(p.rest) {
		p.rest, err = p.lines.Next()
		if err != nil {
			return gmlToken{}, err
		}
	}
	if p.rest[0] == '"' {
		return p.quoted()
	}
	end := bytes.IndexAny(p.rest, " \t\r[]\"\u00a0")
	if end < 0 {
		end = len(p.rest)
	}
	end = max(end, 1) // a bracket
	word := string(p.rest[:end])
	p.rest = p.rest[end:]
	return gmlToken{text: word}, nil
}

// quoted reads a string, which may span lines and hold entities such as &amp;.
func (p *gmlParser) quoted() (_ gmlToken, err error) {
	var text []byte
	line := p.lines.Number
	for p.rest = p.rest[1:]; len(text) <= input.MaxLineBytes; text = append(text, '\n') {
		before, after, closed := bytes.Cut(p.rest, []byte{'"'})
		text = append(text, before...)
		if closed {
			p.rest = after
			return gmlToken{html.UnescapeString(string(text)), true}, nil
		}
		p.rest, err = p.lines.Next()
		if err == io.EOF {
			return gmlToken{}, p.nodes.table.Errorf(line, "a quotation mark is never closed")
		} else if err != nil {
			return gmlToken{}, err
		}
	}
	return gmlToken{}, p.nodes.table.At(line, input.ErrLongCell)
}
