package format

import (
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// The codes of the warnings that are expected when a graph is read in parts.
const (
	NoEdges    = string(input.NoEdges)    // the graph has no edges
	AddedNodes = string(input.AddedNodes) // a table named nodes that the node table lacks
)

func warningsOf(set *table.Dataset) []data.Warning {
	warnings := make([]data.Warning, len(set.Warnings))
	for at, w := range set.Warnings {
		warnings[at] = data.Warning{Code: string(w.Code), Subject: w.Subject, Text: w.Text}
	}
	return warnings
}
