// Package format reads graphs from files and writes files safely.
//
// [Read] recognises tables (CSV, TSV or Parquet) as spreadsheets, pandas, R,
// Gephi and Neo4j export them, and the LINQS, NumPy, Geom-GCN, TU, GML,
// GraphML, MUSAE and OGB formats. Each is reduced to tables of text, which one
// layer interprets, so all of them share the same rules, limits and messages.
// Where a file is ambiguous, the error names the file, the line, the cause and
// the flag that settles it; [Options] and [data.Reading] say which field is
// which flag.
package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/ballast-ml/ballast/data"
)

// Read reads the graph in a folder or file. The path may be empty if the
// options name the tables.
func Read(ctx context.Context, path string, options Options) (*data.Graph, *Report, error) {
	if err := options.check(); err != nil {
		return nil, nil, err
	}
	l := newLoader(ctx, options)
	defer l.close()
	l.path = cmp.Or(path, options.Nodes, options.Labels, options.Edges)
	set, err := l.recognise(path)
	if err == nil {
		err = l.load(set)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, nil, err
	}
	graph, report := l.graph, l.report // copies, which let the loader go
	return &graph, &report, nil
}

func (o Options) check() error {
	switch mark := o.Reading.Decimal; {
	case mark != "" && mark != "." && mark != ",":
		return fmt.Errorf(`--decimal must be "." or ",", not %q`, mark)
	case o.MaxMemory < 0:
		return fmt.Errorf("--max-memory must be positive, not %d", o.MaxMemory)
	case o.Reading.SplitIndex < 0:
		return fmt.Errorf("--split-index counts from 0, so it cannot be %d", o.Reading.SplitIndex)
	}
	if _, err := htmlindex.Get(o.Encoding); err != nil && o.Encoding != "" {
		return fmt.Errorf("--encoding %q is not known; use a name such as utf-8, windows-1250, iso-8859-2 or shift_jis", o.Encoding)
	}
	return nil
}

// dataset is what a format makes of its files.
type dataset struct {
	format   string
	nodes    columns // gathered; nil if the other tables imply the nodes
	edges    *table  // nil if absent, like the rest
	features *table
	labels   *table
}

// loader holds the state of one call of Read.
type loader struct {
	ctx     context.Context
	stop    context.CancelFunc
	path    string
	options Options
	reading data.Reading
	budget  budget
	files   []*os.File
	tables  []*table

	graph  data.Graph // in the order of the input, until finish
	report Report
	ids    index
	counts triples

	addsNodes     bool
	offersSplits  bool
	ignored       map[string]bool // the names in Reading.Ignore that were found
	warned        map[string]int  // how many columns were doubtful, by topic
	otherIDs      columns         // unused columns that edges might refer to
	labelColumn   *column
	exampleColumn string
}

func newLoader(ctx context.Context, options Options) *loader {
	l := &loader{
		options: options, reading: options.Reading, budget: budget{limit: options.MaxMemory},
		report: Report{Notes: []string{}, Warnings: []string{}}, counts: triples{names: index{bound: 1 << 20}},
		addsNodes: options.Reading.AddMissingNodes, ignored: map[string]bool{}, warned: map[string]int{},
	}
	l.ctx, l.stop = context.WithCancel(ctx)
	if options.MaxMemory == 0 {
		l.budget.limit = machineMemory()
	}
	return l
}

func (l *loader) close() {
	l.stop()
	for _, file := range l.files {
		file.Close()
	}
}

func (l *loader) load(set dataset) (err error) {
	l.report.Format = set.format
	if len(set.nodes) == 0 || set.nodes[0].lines.rows == 0 && !(l.options.Predicting && l.addsNodes) {
		return inFile(l.tables[0].path, errors.New("there are no nodes; check that the export is complete"))
	}
	if err := l.readIDs(set.nodes); err != nil {
		return err
	}
	if set.labels != nil {
		if set.nodes, err = l.joinLabels(set.nodes, set.labels); err != nil {
			return err
		}
	}
	if set.features != nil && !set.features.isLong() {
		wide, err := l.join(set.features)
		if err != nil {
			return err
		}
		set.nodes, set.features = slices.Concat(set.nodes, wide), nil
	}
	if err := l.readNodes(set.nodes); err != nil {
		return err
	}
	if err := l.checkMemory(); err != nil {
		return err
	}
	if err := l.readEdges(set.edges); err != nil {
		return err
	}
	if set.features != nil {
		if err := l.readCounts(set.features); err != nil {
			return err
		}
	}
	return l.finish(set)
}
