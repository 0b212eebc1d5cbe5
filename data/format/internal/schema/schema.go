// Package schema makes a graph of tables: it gives each column its role, joins
// the tables by node id, and reads labels, splits, features and edges.
package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// Build reads the tables of a data set as a graph, in canonical form.
func Build(set *table.Dataset) (*data.Graph, data.Merges, error) {
	g := &data.Graph{Reading: set.Reading}
	if !g.Reading.Derived.Fixed {
		g.Reading.Derived.Specs, g.Reading.Tables = nil, nil
	}
	if err := readTables(set, g); err != nil {
		return nil, data.Merges{}, input.InFile(set.Path, err)
	}
	g.Units = unitsOf(set, g.Times)
	merges, err := g.Canonicalise()
	if err == nil {
		err = cmp.Or(checkClasses(set, g), checkMemory(set.Job, g))
	}
	return g, merges, input.InFile(set.Path, err)
}

// readTables fills in g in the order of the input.
func readTables(set *table.Dataset, g *data.Graph) error {
	related, err := recogniseTables(set)
	if err != nil {
		return err
	}
	ids, err := readIDs(set)
	if err != nil {
		return err
	}
	if err := joinTables(set, ids); err != nil {
		return err
	}
	if err := readKeys(related, ids); err != nil {
		return err
	}
	if err := expandVectors(set); err != nil {
		return err
	}
	setAsideDrawing(set)
	g.IDs, g.Numbered = ids.Names, ids.numbered
	counts := &triples{names: naming.Index{Bound: 1 << 20}}
	for _, name := range set.FeatureNames {
		counts.names.Code([]byte(name))
	}
	if err := readNodes(set, g, counts); err != nil {
		return err
	}
	if err := checkMemory(set.Job, g); err != nil {
		return err
	}
	ofEdges, err := readEdges(set.Edges, ids, g)
	if err != nil {
		return err
	}
	if err := readCounts(set.Features, ids, counts); err != nil {
		return err
	}
	if err := cmp.Or(checkOptionsUsed(set), padAddedNodes(g, ids), checkTimes(set, g), recordKeys(related, g)); err != nil {
		return err
	}
	dropLateEdges(set.Edges, g, &ofEdges)
	g.Headings = headingsOf(set)
	applyUnlabelledAs(set, g)
	g.Counts = counts.byRows(g.Nodes())
	return addAggregates(set, g, ofEdges.summarised(), related)
}

// checkOptionsUsed refuses options that have no effect, as after a typing slip.
func checkOptionsUsed(set *table.Dataset) error {
	if set.Reading.EdgeTime != "" && set.Reading.Time == "" {
		return errors.New("--edge-time needs --time, since an edge's time is compared with those of its ends")
	}
	if set.Predicting {
		return nil
	}
	for _, name := range set.Reading.Ignore {
		if set.Nodes.Named(name) == nil && !set.RelatedHave(name) && (set.Edges == nil || set.Edges.Columns.Named(name) == nil) {
			return fmt.Errorf("there is no column %q for --ignore", name)
		}
	}
	if set.Reading.EdgeTime != "" && set.Edges == nil {
		return errors.New("--edge-time names a column of the edges, and there is no table of edges")
	}
	if set.Reading.SplitIndex > 0 && !set.OffersSplits {
		return fmt.Errorf("--split-index is %d, but the data has no splits to choose from", set.Reading.SplitIndex)
	}
	return nil
}

func checkMemory(job *input.Job, g *data.Graph) error {
	work, need := "training", input.TrainingMemory(g)
	if job.Predicting {
		work, need = "prediction", input.PredictionMemory(g)
	}
	if need > job.Memory.Room() {
		return fmt.Errorf("%w (%s is estimated at %s or more)", job.Memory.Exceeded(), work, humanize.IBytes(uint64(need)))
	}
	return nil
}

// padAddedNodes gives the nodes that only edges or features named no label, no
// split and missing features, and the graph of their listed neighbours.
func padAddedNodes(g *data.Graph, ids *nodeIDs) error {
	added := len(ids.Names) - g.Nodes()
	if err := ids.set.Memory.Spend(added * (8*len(g.Numbers) + 4*len(g.Categories))); err != nil {
		return err
	}
	g.IDs = ids.Names
	n := g.Nodes()
	g.Labels = naming.Pad(g.Labels, n, data.Unlabelled)
	if g.Splits != nil {
		g.Splits = naming.Pad(g.Splits, n, data.NoSplit)
	}
	for i, c := range g.Numbers {
		g.Numbers[i].Values = naming.Pad(c.Values, n, math.NaN())
	}
	for i, c := range g.Categories {
		g.Categories[i].Codes = naming.Pad(c.Codes, n, -1)
	}
	if g.ExampleOf == nil {
		return nil
	}
	g.ExampleOf = naming.Pad(g.ExampleOf, n, -1)
	listed := slices.Clone(g.ExampleOf)
	for e, source := range g.Edges.Source {
		target := g.Edges.Target[e]
		if example := max(listed[source], listed[target]); example >= 0 {
			g.ExampleOf[source], g.ExampleOf[target] = example, example
		}
	}
	if node := slices.Index(g.ExampleOf, -1); node >= 0 {
		return fmt.Errorf("nothing says which graph the node %s is in; list it in the node table", input.Quote(g.IDs[node]))
	}
	return nil
}

// push appends by doubling, which leaves less garbage than append's small steps.
func push(values []int32, value int32) []int32 {
	if len(values) == cap(values) {
		values = append(make([]int32, 0, 2*len(values)+64), values...)
	}
	return append(values, value)
}
