package format

import (
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// Warning is a likely mistake in the input. Programs go by its Code and Subject, since the
// wording may change. In JSON it is its Text alone.
type Warning struct {
	Code    string // the kind, such as "leak" or [NoEdges]
	Subject string // the table, column, feature or class that it is about, if any
	Text    string
}

// The codes of the warnings that are expected when a graph is read in parts.
const (
	NoEdges    = string(input.NoEdges)    // the graph has no edges
	AddedNodes = string(input.AddedNodes) // a table named nodes that the node table lacks
)

// String returns the text.
func (w Warning) String() string { return w.Text }

// MarshalText returns the text.
func (w Warning) MarshalText() ([]byte, error) { return []byte(w.Text), nil }

func warningsOf(set *table.Dataset) []Warning {
	warnings := make([]Warning, len(set.Warnings))
	for at, w := range set.Warnings {
		warnings[at] = Warning{string(w.Code), w.Subject, w.Text}
	}
	return warnings
}
