package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/layout"
	"github.com/ballast-ml/ballast/data/format/internal/schema"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// ReadColumns reads the nodes again, for a graph that [Read] gave with this path and these
// options. It returns the text of the named columns, by node, whatever their roles.
func (o Options) ReadColumns(ctx context.Context, path string, g *data.Graph, names ...string) ([][]string, error) {
	if slices.Contains([]string{path, o.Nodes, o.Features, o.Labels}, input.Stdin) {
		return nil, errors.New("the nodes must be read a second time, so give them as a file and not on standard input")
	}
	set, err := o.openAgain(ctx, path, g)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	columns, err := schema.NodeColumns(set, g, names)
	return columns, cmp.Or(ctx.Err(), err)
}

// openAgain opens the tables that a graph was read from. The caller closes them.
func (o Options) openAgain(ctx context.Context, path string, g *data.Graph) (*table.Dataset, error) {
	o.Reading = g.Reading // with what the reader found, such as the order of dates
	set, err := newDataset(ctx, path, o)
	if err != nil {
		return nil, err
	}
	err = layout.Open(set, path, layout.Named{Nodes: o.Nodes, Edges: o.Edges, Features: o.Features, Labels: o.Labels})
	if err != nil {
		set.Close()
		return nil, cmp.Or(ctx.Err(), fmt.Errorf(schema.ReadAgain, err))
	}
	return set, nil
}

// readMentions reads a table of node ids into a data set of its own.
func readMentions(set *table.Dataset, path string, g *data.Graph, labelled bool) ([]schema.Mention, error) {
	known := table.NewVocabulary(table.IDKeys, table.LabelKeys, []string{set.Reading.ID, set.Reading.Label})
	t, err := layout.OpenTable(set, path, "", known)
	if err != nil {
		return nil, err
	}
	rows, err := schema.Mentions(t, g, labelled)
	return rows, cmp.Or(set.Context.Err(), err)
}

// addLabels returns the graph with the labels of a table added for training. Rows with no label are passed over.
func addLabels(set *table.Dataset, g *data.Graph, path string) (*data.Graph, error) {
	rows, err := readMentions(set, path, g, true)
	if err != nil {
		return nil, err
	}
	unit := set.Tables[len(set.Tables)-1].Unit // of the table just read
	classes := map[string]string{}
	for _, row := range rows {
		class, err := g.Reading.ClassOf(row.Label, g.Classes)
		if earlier, repeated := classes[row.ID]; repeated && class != "" && class != earlier {
			err = fmt.Errorf("the node %q has the label %q in an earlier row; keep one of them", row.ID, earlier)
		}
		if err != nil {
			return nil, input.At(path, unit, row.Line, err)
		}
		if class != "" {
			classes[row.ID] = class
		}
	}
	if len(classes) == 0 {
		return nil, fmt.Errorf("%s: no row has a label to add", path)
	}
	added, err := g.WithAddedLabels(classes)
	if err != nil {
		return nil, input.InFile(path, err)
	}
	kept := 0
	for id := range classes {
		if _, isAdded := slices.BinarySearchFunc(added.Reading.Added, id, data.CompareNames); !isAdded {
			kept++
		}
	}
	const writtenBack = "if a review's labels were written into the data, take them out, or the test will draw on them"
	willDraw := g.Splits == nil && !set.Predicting
	if kept == len(classes) && willDraw {
		return nil, fmt.Errorf("%s: there is nothing to add, since the data has all of these labels, and a node that has a label keeps its role; %s", path, writtenBack)
	}
	set.Note("took %s for training from %s", input.Count(len(classes)-kept, "more label"), path)
	passed := fmt.Sprintf("passed over %s in %s that the data has already, since a node that has a label keeps its role", input.Count(kept, "label"), path)
	if kept > 0 && willDraw {
		set.WarnAbout(path, "known-labels", "%s; %s", passed, writtenBack)
	} else if kept > 0 {
		set.Note("%s", passed)
	}
	for _, class := range added.Classes {
		if len(g.Classes) > 0 && !slices.Contains(g.Classes, class) {
			set.WarnAbout(class, "new-class", "%s has the class %s, which the data lacks; if that is a slip, correct it or use --same-class", path, input.Quote(class))
		}
	}
	return added, nil
}
