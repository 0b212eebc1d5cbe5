package format

import (
	"cmp"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// Report says how the input was understood.
type Report struct {
	Format string `json:"format"` // such as "tables" or "GraphML"
	Files  []File `json:"files"`

	SelfLoops    int `json:"self_loops"`    // dropped
	MergedEdges  int `json:"merged_edges"`  // repeats and, if undirected, reversals
	DroppedEdges int `json:"dropped_edges"` // with an unlisted end, or weight 0
	LateEdges    int `json:"late_edges"`    // left out, since they arose after both of their ends
	AddedNodes   int `json:"added_nodes"`   // by Reading.AddMissingNodes

	// EstimatedMemory is roughly what training will need, in bytes.
	EstimatedMemory int64 `json:"estimated_memory"`

	Notes    []string       `json:"notes"`    // choices that were made, for whoever asks
	Warnings []data.Warning `json:"warnings"` // likely mistakes, to be shown in any case
}

// TrainingMemory estimates the bytes that one plain fit on a graph needs. Tuning can take twice that.
func TrainingMemory(g *data.Graph) int64 { return input.TrainingMemory(g) }

// PredictionMemory estimates the bytes that a graph and one inference on it need, with its own number of classes.
func PredictionMemory(g *data.Graph) int64 { return input.PredictionMemory(g) }

// File is one table of the input. A file with several, such as nodes and
// edges, is listed once for each.
type File struct {
	Path    string   `json:"path"`
	Holds   string   `json:"holds"`   // "nodes", "edges", "features", "labels", "split" or "related"
	Rows    int      `json:"rows"`    // read, not counting the header and blank rows
	Merged  int      `json:"merged"`  // rows that repeat another
	Dropped int      `json:"dropped"` // rows that were not used
	Columns []Column `json:"columns"`
}

// Column is a column of a table and the use that was made of it. The columns
// of a wide matrix share one entry, with a Name such as "x0 ... x1432".
type Column struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
	Note string `json:"note,omitempty"` // such as "3 missing", or why it was ignored

	Excluded bool `json:"-"` // it was ignored because Reading.Ignore names it
}

// Role is the use made of a column: one of the constants, or "split", "number", "category",
// "count", "text", "date", "link", "key", "time", "edge type", "edge weight", "direction",
// "feature name" or "feature value".
type Role string

// The roles that tell how the tables join, and that of a column with no use.
const (
	RoleID      = Role(table.RoleID)      // "id"
	RoleLabel   = Role(table.RoleLabel)   // "label"
	RoleGraph   = Role(table.RoleGraph)   // "graph"
	RoleSource  = Role(table.RoleSource)  // "source"
	RoleTarget  = Role(table.RoleTarget)  // "target"
	RoleIgnored = Role(table.RoleIgnored) // "ignored"
)

func newReport(set *table.Dataset, g *data.Graph, merges data.Merges) *Report {
	r := &Report{
		Format: set.Format, SelfLoops: merges.SelfLoops, MergedEdges: merges.RepeatedEdges,
		EstimatedMemory: input.TrainingMemory(g), Notes: set.Notes, Warnings: warningsOf(set),
	}
	for _, t := range set.Tables {
		file := File{Path: t.Path, Holds: t.Holds, Rows: t.Rows, Merged: t.Merged, Dropped: t.Dropped, Columns: describe(t.Columns)}
		switch t {
		case set.Edges:
			r.DroppedEdges = t.Dropped
			file.Merged += merges.RepeatedEdges
			r.LateEdges = t.LateEdges
			file.Dropped += merges.SelfLoops + t.LateEdges
		case set.Features:
			file.Merged += merges.RepeatedCounts
		}
		r.AddedNodes += t.AddedNodes
		r.Files = append(r.Files, file)
	}
	return r
}

// describe lists the columns, with each long run of like ones as one entry.
func describe(cs table.Columns) []Column {
	const longRun = 20
	entries := []Column{}
	for len(cs) > 0 {
		c := cs[0]
		run := 1
		for run < len(cs) && cs[run].Role == c.Role && cs[run].Note == c.Note {
			run++
		}
		entry := Column{c.Heading, cmp.Or(Role(c.Role), RoleIgnored), c.Note, c.Excluded}
		if run > longRun {
			entry.Name += " ... " + cs[run-1].Heading
			entry.Note = strings.TrimSuffix(input.Count(run, "column")+"; "+c.Note, "; ")
		} else {
			run = 1
		}
		entries = append(entries, entry)
		cs = cs[run:]
	}
	return entries
}
