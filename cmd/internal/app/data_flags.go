package app

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/model"
)

// dataFlags holds the flags that say where a graph is and how to read it.
type dataFlags struct{ format.Options }

// flags returns them, with a title for those about the files' content.
func (f *dataFlags) flags(title string) []cli.Flag {
	r := &f.Reading
	return slices.Concat(category("Files, in place of DATA or of a table in it",
		stringFlag(&f.Nodes, "nodes FILE", "the node table"),
		stringFlag(&f.Edges, "edges FILE", "the edge table"),
		stringFlag(&f.Features, "features FILE", "sparse features: id,feature,value or a JSON map"),
		stringFlag(&f.Labels, "labels FILE", "labels: id,label and perhaps split"),
		f.tableFlag(),
		listFlag(&f.AddLabels, "add-labels FILE", "more training labels, as id,label, such as those of a review; they never become test labels"),
	), category(title,
		stringFlag(&r.Label, "label COLUMN", "the class of each node"),
		stringFlag(&r.ID, "id COLUMN", "the id of each node"),
		stringFlag(&r.Split, "split COLUMN", "train, val, test or empty"),
		stringFlag(&r.Example, "graph COLUMN", "which of many separate graphs a node is in"),
		stringFlag(&r.Source, "source COLUMN", "where an edge starts"),
		stringFlag(&r.Target, "target COLUMN", "where an edge ends"),
		stringFlag(&r.EdgeType, "edge-type COLUMN", "the kind of each edge; each has its own weights"),
		stringFlag(&r.EdgeWeight, "edge-weight COLUMN", "the strength of each edge"),
		listFlag(&r.Ignore, "ignore COLUMN", "leave a column out"),
		listFlag(&r.Numeric, "numeric COLUMN", "read a column as numbers"),
		listFlag(&r.Categorical, "categorical COLUMN", "read a column as categories"),
		listFlag(&r.Counts, "counts COLUMN", "read a column as sparse counts"),
		listFlag(&r.Text, "text COLUMN", "count a column's words, as is done anyway for phrases"),
		listFlag(&r.Link, "link COLUMN", "relate the rows that share a value; DATA may then be one table"),
		stringFlag(&r.Time, "time COLUMN", "when each node arose, as a number or a date; nothing later then reaches its prediction, and an automatic split goes by time"),
		stringFlag(&r.EdgeTime, "edge-time COLUMN", "when each edge arose; no earlier node sees it (default the column that --time names, or the only one of dates)"),
		listFlag(&r.Unlabelled, "unlabelled CLASS", "a label that stands for no label"),
		stringFlag(&r.UnlabelledAs, "unlabelled-as CLASS", "the class of every node that has no label"),
		parsedFlag("same-class OLD=NEW", "read one label as another (repeatable)", f.addSameClass),
		boolFlag(&r.Directed, "directed", "edges point from source to target"),
		boolFlag(&r.AddMissingNodes, "add-missing-nodes", "keep edges to ids that the node table lacks"),
		intFlag(&r.SplitIndex, "split-index N", "which of several published splits, from 0", 0, unlimited),
		choiceFlag(&r.Decimal, "decimal MARK", `the decimal mark, "." or "," (default inferred)`, ".", ","),
		choiceFlag(&r.DateOrder, "date-order ORDER", "of a date such as 01/02/2024: dmy or mdy (default as the column's other dates show)", "dmy", "mdy"),
		parsedFlag("encoding NAME", "of text files, such as iso-8859-2 or shift_jis; a model does not remember it (default UTF-8)", f.setEncoding),
		sizeFlag(&f.MaxMemory, "max-memory SIZE", "refuse work that is estimated to need more, such as 4GiB (default the machine's memory)"),
	))
}

func (f *dataFlags) tableFlag() cli.Flag {
	name, _, help := declare("table FILE:KEY", "a related table, such as orders, and the column that it shares with the nodes; DATA may then be one table (repeatable)")
	return &cli.StringSliceFlag{Name: name, Usage: help, KeepSpace: true, Action: func(c *cli.Context, values []string) error {
		if c.IsSet("shards") {
			return usage("%v", model.ShardableReading(data.Reading{Tables: make([]data.RelatedTable, len(values))}))
		}
		for _, value := range values {
			colon := strings.LastIndex(value, ":")
			if colon < 1 || colon == len(value)-1 {
				return usage("--table must be a file and its key, as in orders.csv:customer, not %q", value)
			}
			f.Tables = append(f.Tables, format.Related{Path: value[:colon], Key: value[colon+1:]})
		}
		return nil
	}}
}

func (f *dataFlags) setEncoding(name string) error {
	if _, err := htmlindex.Get(name); err != nil {
		return errors.New("must be a name such as utf-8, windows-1250, iso-8859-2 or shift_jis")
	}
	f.Encoding = name
	return nil
}

func (f *dataFlags) addSameClass(value string) error {
	old, replacement, _ := strings.Cut(value, "=")
	if old == "" || replacement == "" {
		return errors.New("must be two labels, as in Fraud=fraud")
	}
	if f.Reading.SameClass == nil {
		f.Reading.SameClass = map[string]string{}
	}
	for at := 1; at < len(value)-1; at++ { // a label such as <=50K has the sign too, so any may be the one between them
		if value[at] == '=' {
			f.Reading.SameClass[value[:at]] = value[at+1:]
		}
	}
	return nil
}

// inherit fills in what the command line left unsaid from a model's reading.
func (f *dataFlags) inherit(c *cli.Context, stored data.Reading) {
	// ForModel takes a zero for unsaid, but --directed=false and the like are meant.
	if c.IsSet("directed") {
		stored.Directed = f.Reading.Directed
	}
	if c.IsSet("add-missing-nodes") {
		stored.AddMissingNodes = f.Reading.AddMissingNodes
	}
	if c.IsSet("split-index") {
		stored.SplitIndex = f.Reading.SplitIndex
	}
	f.Options = f.ForModel(stored)
}

// repeat returns the words with which a later command reads the same data: the
// path, and the flags that a model does not remember.
func (f *dataFlags) repeat(path string) (words []string) {
	if path != "" {
		words = append(words, path)
	}
	for _, flag := range [][]string{{"--nodes", f.Nodes}, {"--edges", f.Edges}, {"--features", f.Features}, {"--labels", f.Labels}, {"--encoding", f.Encoding}} {
		if flag[1] != "" {
			words = append(words, flag...)
		}
	}
	for _, table := range f.Tables {
		words = append(words, "--table", table.Path+":"+table.Key)
	}
	for _, file := range f.AddLabels {
		words = append(words, "--add-labels", file)
	}
	return words
}

// check refuses a command line that names no data.
func (f *dataFlags) check(s *state, path string) error {
	if cmp.Or(path, f.Nodes, f.Edges, f.Labels) == "" {
		return usage("%s needs DATA: a folder or file that holds the graph, or else --nodes and --edges", s.command.Name)
	}
	inputs := append([]string{path, f.Nodes, f.Edges, f.Features, f.Labels}, f.AddLabels...)
	for _, table := range f.Tables {
		inputs = append(inputs, table.Path)
	}
	return s.protect(inputs...)
}

// read reads the graph, and shows the reader's notes and warnings.
func (f *dataFlags) read(s *state, path string) (*data.Graph, *format.Report, error) {
	if err := f.check(s, path); err != nil {
		return nil, nil, err
	}
	limitHeap(f.MaxMemory)
	defer s.Begin("reading").End()
	graph, report, err := format.Read(s.ctx, path, f.Options)
	if err != nil {
		if _, absent := os.Stat(path); path != "" && errors.Is(absent, os.ErrNotExist) {
			err = fmt.Errorf("%w; DATA is a folder with nodes.csv and edges.csv, or a file that holds a graph", err)
		}
		return nil, nil, err
	}
	for _, file := range report.Files {
		if err := s.protect(file.Path); err != nil {
			return nil, nil, err
		}
	}
	for _, note := range report.Notes {
		if s.command.Name != "inspect" { // which has them in its result
			s.Note("%s", note)
		}
	}
	for _, warning := range report.Warnings {
		s.Warn("%s", warning)
	}
	debug.FreeOSMemory()
	return graph, report, saveColumns(report)
}

// saveColumns tells the Python package which columns held the ids and the classes.
func saveColumns(report *format.Report) error {
	path := os.Getenv("BALLAST_COLUMNS")
	if path == "" {
		return nil
	}
	return format.Replace(path, func(w io.Writer) error { return writeJSON(w, report.Files) })
}
