package markup

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/input"
)

// graphmlKey declares an attribute.
type graphmlKey struct {
	name, domain string
	fallback     string // the default value
}

// graphmlParser reads GraphML. Nested graphs are flattened into one.
type graphmlParser struct {
	document
	decoder *xml.Decoder
	depth   int

	keys     map[string]graphmlKey
	defaults []graphmlKey
	graphs   int
}

func parseGraphML(text *bufio.Reader, m document) error {
	p := graphmlParser{document: m, decoder: xml.NewDecoder(text), keys: map[string]graphmlKey{}}
	p.decoder.Entity = xml.HTMLEntity
	p.decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil } // text is UTF-8 already
	_, err := p.children(func(root xml.StartElement) error {
		if root.Name.Local != "graphml" {
			return fmt.Errorf("the document is %s, not graphml", input.Quote(root.Name.Local))
		}
		_, err := p.children(p.topLevel)
		return err
	})
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		err = fmt.Errorf("the XML is malformed: %s", syntax.Msg)
	}
	return m.nodes.table.At(p.line(), err)
}

func (p *graphmlParser) line() int {
	line, _ := p.decoder.InputPos()
	return line
}

// children reads to the end of the current element and returns its own text.
// It calls child, which must do the same, for each element inside.
func (p *graphmlParser) children(child func(xml.StartElement) error) (string, error) {
	p.depth++
	if p.depth > input.MaxNesting {
		return "", errNesting
	}
	defer func() { p.depth-- }()
	var text []byte
	for {
		token, err := p.decoder.Token()
		if err != nil {
			return "", input.ReplaceEOF(err, nil) // inside an element it is a syntax error
		}
		switch token := token.(type) {
		case xml.StartElement:
			if err := child(token); err != nil {
				return "", err
			}
			text = text[:0]
		case xml.CharData:
			text = append(text, token...)
			if len(text) > input.MaxLineBytes {
				return "", input.ErrLongLine
			}
		case xml.EndElement:
			return string(text), nil
		}
	}
}

func (p *graphmlParser) skip(xml.StartElement) error {
	_, err := p.children(p.skip)
	return err
}

func attributeOf(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

func (p *graphmlParser) topLevel(element xml.StartElement) error {
	switch element.Name.Local {
	case "key":
		return p.key(element)
	case "graph":
		p.graphs++
		if p.graphs > 1 {
			return errSecondGraph
		}
		return p.graph(element)
	}
	return p.skip(element)
}

func (p *graphmlParser) key(element xml.StartElement) error {
	id := attributeOf(element, "id")
	key := graphmlKey{name: cmp.Or(attributeOf(element, "attr.name"), id), domain: cmp.Or(attributeOf(element, "for"), "all")}
	_, err := p.children(func(child xml.StartElement) error {
		text, err := p.children(p.skip)
		if child.Name.Local == "default" {
			key.fallback = text
		}
		return err
	})
	p.keys[id] = key
	if key.fallback != "" {
		p.defaults = append(p.defaults, key)
	}
	if len(p.keys)+len(p.defaults) > 2*input.MaxAttributes {
		return errAttributes
	}
	return err
}

func (p *graphmlParser) graph(element xml.StartElement) error {
	edgeDefault := attributeOf(element, "edgedefault")
	_, err := p.children(func(child xml.StartElement) error {
		switch child.Name.Local {
		case "node":
			return p.record(p.nodes, "node", attribute{"id", attributeOf(child, "id")})
		case "edge":
			direction := cmp.Or(map[string]string{"true": "directed", "false": "undirected"}[attributeOf(child, "directed")], edgeDefault)
			return p.record(p.edges, "edge", attribute{"source", attributeOf(child, "source")},
				attribute{"target", attributeOf(child, "target")}, attribute{directionHeading, direction})
		case "hyperedge":
			return errors.New("hyperedges cannot be read; replace each with a node joined to its members")
		}
		return p.skip(child)
	})
	return err
}

// record reads the data of a node or an edge, after the attributes of its tag.
func (p *graphmlParser) record(into *records, domain string, own ...attribute) error {
	line := p.line()
	attributes := own
	given := map[string]bool{}
	add := func(name, value string) {
		given[name] = true
		if slices.ContainsFunc(own, func(a attribute) bool { return a.name == name }) {
			name = "data." + name
			into.column(name).Reserve("the element has its own")
		}
		attributes = append(attributes, attribute{name, value})
	}
	_, err := p.children(func(child xml.StartElement) error {
		if child.Name.Local == "graph" {
			return p.graph(child)
		}
		text, err := p.children(p.skip)
		if child.Name.Local == "data" {
			id := attributeOf(child, "key")
			add(cmp.Or(p.keys[id].name, id), text)
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, key := range p.defaults {
		if !given[key.name] && (key.domain == domain || key.domain == "all") {
			add(key.name, key.fallback)
		}
	}
	return into.add(line, attributes)
}
