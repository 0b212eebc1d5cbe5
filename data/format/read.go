// Package format reads graphs from files and writes files safely.
//
// [Read] recognises tables (CSV, TSV, Parquet or Excel) as spreadsheets, pandas, R,
// Gephi and Neo4j export them, and the LINQS, NumPy, Geom-GCN, TU, GML,
// GraphML, MUSAE and OGB formats. Each is reduced to tables of typed columns,
// which one layer interprets, so all of them share the same rules, limits and
// messages. Where a file is ambiguous, the error names the file, the line, the
// cause and the flag that settles it; [Options] and [data.Reading] say which
// field is which flag.
package format

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/date"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/layout"
	"github.com/ballast-ml/ballast/data/format/internal/lint"
	"github.com/ballast-ml/ballast/data/format/internal/schema"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// Options says how to read. Its zero value suits most data. Beside each field
// is its flag in the ballast command, which is the name that messages use.
type Options struct {
	// Reading holds the choices that a model stores.
	Reading data.Reading

	// These name tables one by one, in place of a path or of the file that
	// would be found there.
	Nodes    string // --nodes
	Edges    string // --edges
	Features string // --features: sparse features, as id,feature,value or a JSON map
	Labels   string // --labels: id,label and perhaps split

	// Tables are related to the nodes by a key. With one, the path may be a lone table of nodes.
	// A model needs the tables of its training again, under any names.
	Tables []Related // --table

	// AddLabels names tables of more training labels, as id,label; see [data.Graph.WithAddedLabels].
	AddLabels []string // --add-labels

	// Encoding names the encoding of text files, such as "iso-8859-2" or
	// "shift_jis". A byte-order mark overrides it. If it is empty, text without
	// such a mark must be UTF-8. A model does not store it.
	Encoding string // --encoding

	// Predicting says that the data is for a model already trained. It need
	// not have labels, nor the columns that Reading names as ID, Label, Split,
	// Example, Source, Target or Ignore; and a column that cannot be read is
	// left out unless Reading names it as a feature. Only the columns that
	// Reading names as Text or Dates are read as such. [Options.ForModel] sets it.
	Predicting bool

	// OtherModel says that the data goes with another program's [Predictions]. It is read as under
	// Predicting, but it needs no edges, and dates and text are found as in training.
	OtherModel bool

	// ListedEnds says that every end of an edge is known to be a node, even
	// one whose id, such as "NA", would otherwise mean none.
	ListedEnds bool

	// MaxMemory is the most memory, in bytes, that reading the graph and
	// training on it may be estimated to need. Zero means that of the machine.
	MaxMemory int64 // --max-memory

	// HeldMemory is the part of MaxMemory that is taken already, as by a model.
	HeldMemory int64
}

// Read reads the graph in a folder or file. The path may be empty if the
// options name the tables.
func Read(ctx context.Context, path string, options Options) (*data.Graph, *Report, error) {
	set, err := newDataset(ctx, path, options)
	if err != nil {
		return nil, nil, err
	}
	defer set.Close()
	if err := openRelated(set, options.Tables); err != nil {
		return nil, nil, cmp.Or(ctx.Err(), err)
	}
	err = layout.Open(set, path, layout.Named{Nodes: options.Nodes, Edges: options.Edges, Features: options.Features, Labels: options.Labels})
	if err != nil {
		return nil, nil, cmp.Or(ctx.Err(), err)
	}
	g, merges, err := schema.Build(set)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, nil, err
	}
	lint.Graph(set, g, merges)
	g.Reading.Added = nil
	for _, path := range options.AddLabels {
		g, err = addLabels(set, g, path)
		if err != nil {
			return nil, nil, err
		}
	}
	return g, newReport(set, g, merges), nil
}

// newDataset checks the options, and returns an empty data set to read into.
func newDataset(ctx context.Context, path string, o Options) (*table.Dataset, error) {
	named, unknown := htmlindex.Get(o.Encoding)
	switch mark := o.Reading.Decimal; {
	case mark != "" && mark != "." && mark != ",":
		return nil, fmt.Errorf(`--decimal must be "." or ",", not %q`, mark)
	case !slices.Contains([]string{"", date.DayFirst, date.MonthFirst}, o.Reading.DateOrder):
		return nil, fmt.Errorf("--date-order must be dmy or mdy, not %q", o.Reading.DateOrder)
	case o.MaxMemory < 0:
		return nil, fmt.Errorf("--max-memory must be positive, not %d", o.MaxMemory)
	case o.Reading.SplitIndex < 0:
		return nil, fmt.Errorf("--split-index counts from 0, so it cannot be %d", o.Reading.SplitIndex)
	case o.Encoding != "" && unknown != nil, named == encoding.Replacement: // which decodes nothing
		return nil, fmt.Errorf("--encoding %q is not known; use a name such as utf-8, windows-1250, iso-8859-2 or shift_jis", o.Encoding)
	}
	job := &input.Job{
		Context: ctx, Path: cmp.Or(path, o.Nodes, o.Labels, o.Edges), Reading: o.Reading, Encoding: named,
		Predicting: o.Predicting || o.OtherModel, OtherModel: o.OtherModel,
		Memory: input.Budget{Limit: cmp.Or(o.MaxMemory, input.MachineMemory()), Held: o.HeldMemory},
		Notes:  []string{}, Warned: map[input.Code]int{},
	}
	return &table.Dataset{Job: job, AddsNodes: o.Reading.AddMissingNodes, ListedEnds: o.ListedEnds}, nil
}

// Table is a small table of text.
type Table struct {
	Rows []Row
}

// Row is a row of a [Table].
type Row struct {
	Line  int      // in the file, from 1
	Cells []string // one for each column asked for, trimmed and unguarded
}

// ReadTable reads the named columns of a table that fits easily in memory,
// however a spreadsheet has saved it. They may be in any order and letter case
// and among others; a missing one is an error. Of the options, only Encoding and
// the limits on memory apply.
func (o Options) ReadTable(ctx context.Context, path string, names ...string) (*Table, error) {
	set, err := newDataset(ctx, path, o)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	t, err := layout.OpenTable(set, path, "", table.NewVocabulary(names))
	if err != nil {
		return nil, err
	}
	if t.Headless {
		return nil, t.Errorf(0, "no header names the columns %s", input.List(names))
	}
	wanted := make(table.Columns, len(names))
	for i, name := range names {
		wanted[i] = t.Columns.Named(name)
		if wanted[i] == nil {
			return nil, t.Errorf(0, "there is no column %q; the columns are %s", name, t.Columns)
		}
	}
	result := &Table{}
	err = t.Each(func(line int, row table.Row) error {
		cells := make([]string, len(wanted))
		for i, c := range wanted {
			cells[i] = string(row.Text(c))
		}
		result.Rows = append(result.Rows, Row{line, cells})
		return set.Memory.Spend(input.NodeCost)
	})
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return result, nil
}
