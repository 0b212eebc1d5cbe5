package shards

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/data/shard"
	"github.com/ballast-ml/ballast/model"
)

// Columns are the headings by which the tables are partitioned. A row goes to the shard of each
// id in it, by [shard.Of]. An edge to an unlisted id is left out, unless AddsNodes.
type Columns struct {
	ID        string `json:"id"`
	Label     string `json:"label"`
	Source    string `json:"source"`
	Target    string `json:"target"`
	AddsNodes bool   `json:"adds_nodes"`
}

// findColumns reads the heads of the tables, and fixes the columns in the reading so that all shards agree.
func (f folder) findColumns(ctx context.Context, r *data.Reading) (*Columns, error) {
	if err := model.ShardableReading(*r); err != nil {
		return nil, err
	}
	roles := *r
	roles.Numeric, roles.Categorical = nil, nil // a vector may be blank in every first row, and then has no elements
	_, nodes, err := format.Read(ctx, "", format.Options{Reading: roles, Nodes: f.path("head", "nodes"), Edges: f.find("head", "blank"), Predicting: true})
	if err != nil {
		return nil, err
	}
	headings := map[format.Role]string{}
	for _, file := range nodes.Files {
		for _, column := range file.Columns {
			headings[column.Role] = cmp.Or(headings[column.Role], column.Name)
		}
	}
	c := &Columns{headings[format.RoleID], headings[format.RoleLabel], headings[format.RoleSource], headings[format.RoleTarget], r.AddMissingNodes}
	if name := headings[format.RoleGraph]; name != "" {
		return nil, fmt.Errorf("the column %q names separate graphs, which %w; leave it out with --ignore", name, model.ErrUnshardable)
	}
	if c.ID == "" {
		return nil, errors.New("no column of the nodes is named id; choose one with --id")
	}
	r.ID, r.Label = cmp.Or(r.ID, c.ID), cmp.Or(r.Label, c.Label)
	r.Source, r.Target = cmp.Or(r.Source, c.Source), cmp.Or(r.Target, c.Target)
	return c, nil
}

// readNodes reads a table of nodes as if none had an edge.
func (f folder) readNodes(ctx context.Context, path string, o format.Options) (*data.Graph, *format.Report, error) {
	o.Nodes, o.Edges = path, f.find("head", "blank")
	g, report, err := format.Read(ctx, "", o)
	if err != nil {
		return nil, nil, err
	}
	report.Warnings = slices.DeleteFunc(report.Warnings, func(w data.Warning) bool { return w.Code == format.NoEdges })
	return g, report, nil
}

// part is a shard as it was read.
type part struct {
	Graph *data.Graph // its nodes with their aggregates, and no edges
	Arcs  *shard.Arcs
}

// tables are a part, with what only the step that reads it needs.
type tables struct {
	part
	nodes *format.Report
	edges *data.Graph // of every edge that meets the shard
	far   []int32     // by arc: the node of edges at its other end
}

// read reads the two tables apart, so that other shards' nodes take no room for features.
// With choosing, as in training, the reader picks the edges' aggregates; otherwise it makes the model's.
func (s *step) read(choosing bool) (t tables, err error) {
	r := s.Reading
	r.Derived.Fixed = true
	t.Graph, t.nodes, err = s.folder.readNodes(s.ctx, s.folder.table("nodes", s.shard), format.Options{Reading: r, Predicting: true})
	if err != nil {
		return t, err
	}
	s.report.warn(t.nodes.Warnings...)
	for _, id := range t.Graph.IDs {
		if shard.Of(id, s.Shards) != s.shard {
			return t, fmt.Errorf("the id %q was dealt by another spelling; remove the blanks and line breaks around the ids", id)
		}
	}
	t.edges, err = s.readEdges(r, choosing)
	if err != nil {
		return t, err
	}
	copyAggregates(t.Graph, t.edges)
	t.Arcs, t.far, err = shard.NewArcs(t.Graph, t.edges, s.shard, s.Shards)
	return t, err
}

func (s *step) readEdges(r data.Reading, choosing bool) (*data.Graph, error) {
	path := s.folder.table("edges", s.shard)
	if path == "" {
		return &data.Graph{EdgeTypes: []data.EdgeType{{Directed: r.Directed}}}, nil
	}
	ofEdges := data.Reading{
		Directed: r.Directed, Source: r.Source, Target: r.Target, EdgeType: r.EdgeType, EdgeWeight: r.EdgeWeight,
		Ignore: r.Ignore, Decimal: r.Decimal, Label: r.Label, Split: r.Split, AddMissingNodes: true,
		EarlyRules: r.EarlyRules, Spellings: r.Spellings,
	}
	if !choosing {
		ofEdges.Derived = r.Derived.Only(aggregate.Spec.OfEdges)
	}
	g, report, err := format.Read(s.ctx, "", format.Options{Reading: ofEdges, Edges: path, Predicting: true, ListedEnds: true})
	if err != nil {
		return nil, err
	}
	isExpected := func(w data.Warning) bool { return w.Code == format.NoEdges || w.Code == format.AddedNodes }
	s.report.warn(slices.DeleteFunc(report.Warnings, isExpected)...)
	return g, nil
}

// copyAggregates gives the nodes that have edges their aggregates.
func copyAggregates(own, edges *data.Graph) {
	for _, column := range own.Aggregates {
		at := slices.IndexFunc(edges.Aggregates, func(c data.NumberColumn) bool { return c.Name == column.Name })
		if at < 0 {
			continue
		}
		place := 0 // both lists of ids are in order
		for node, id := range own.IDs {
			for place < edges.Nodes() && data.CompareNames(edges.IDs[place], id) < 0 {
				place++
			}
			if place < edges.Nodes() && edges.IDs[place] == id {
				column.Values[node] = edges.Aggregates[at].Values[place]
			}
		}
	}
}

// fillSplits gives a shard a Splits slice if the whole graph has one, even if no node here has a split.
func (o order) fillSplits(g *data.Graph) {
	if o.HasSplits && g.Splits == nil {
		g.Splits = make([]data.Split, g.Nodes())
	}
}
