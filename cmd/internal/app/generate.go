package app

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/data/synth"
)

var shapes = map[string]func(synth.Options) (*data.Graph, error){"blocks": synth.Blocks, "grid": synth.Grid, "chain": synth.Chain}

func generateCommand(s *state) *cli.Command {
	var o synth.Options
	var output string
	var hidden float64
	shape := "blocks"
	return &cli.Command{
		Name: "generate", ArgsUsage: "-o DIR",
		Usage: "Write a random graph with known properties",
		Description: `The classes are equally likely, and a node's features are its class's mean plus normal noise.
			Graphs that differ only in --seed or --size come from one distribution, so a model of one can be tested on
			another with --new-graph.`,
		UsageText: `ballast generate -o my-graph --hide 0.5
			ballast generate -o chain --shape chain --size 1e5 --classes 2`,
		Flags: slices.Concat(
			category("Graph",
				stringFlag(&output, "output,o DIR", "the folder for nodes.csv and edges.csv"),
				choiceFlag(&shape, "shape NAME", "blocks (random, with communities; the default), grid or chain", "blocks", "grid", "chain"),
				intFlag(&o.Size, "size N", "nodes (default 1000)", 1, unlimited),
				intFlag(&o.Classes, "classes N", "classes (default 3)", 2, unlimited),
				floatFlag(&o.Degree, "degree X", "the mean degree of blocks (default 6)", above(0, 1e6)),
				floatFlag(&o.Homophily, "homophily X", "the share of edges that stay inside a class (default 0.8)", above(0, 1)),
				intFlag(&o.Dims, "dims N", "feature columns (default 8)", 0, unlimited),
				floatFlag(&o.Signal, "signal X", "the distance between class means, in units of the noise", above(0, 1e6)),
			),
			category("Labels",
				floatFlag(&o.Train, "train X", "the share of the nodes in the train split (default 0.6)", above(0, 1)),
				floatFlag(&o.Validation, "val X", "the share in the val split (default 0.2, or what train leaves)", from(0, 1)),
				floatFlag(&hidden, "hide X", "the share of the other nodes to leave without a label; the rest are test (default 0)", from(0, 1)),
			),
			s.generalFlags(s.seedFlag("for the graph")),
		),
		Action: func(c *cli.Context) error {
			if c.IsSet("degree") && shape != "blocks" {
				s.Warn("--degree is ignored, because a %s has its own", shape)
			}
			o.Seed = s.seed
			o.NoFeatures = c.IsSet("dims") && o.Dims == 0
			o.Train = cmp.Or(o.Train, min(0.6, 1-o.Validation))
			if !c.IsSet("val") {
				o.Validation = min(0.2, 1-o.Train)
			}
			if isStdout(output) {
				return usage("generate writes two tables, so -o must name a folder")
			}
			if holdsOtherTables(output) {
				return fmt.Errorf("%s holds a graph that generate did not write; name another folder", output)
			}
			task := s.Begin("generating")
			defer task.End()
			graph, err := shapes[shape](o)
			if err != nil {
				return usageError{err}
			}
			graph = hideLabels(graph, hidden, s.seed)
			if err := format.WriteGraph(s.ctx, output, graph); err != nil {
				return err
			}
			task.End()
			summary := graph.Summary()
			return s.result(struct {
				Output string `json:"output"`
				data.Summary
			}{output, summary}, func(p *text.Page) { p.Paragraph("Wrote %s: %s.", output, text.Size(summary)) })
		},
	}
}

var generatedStart = regexp.MustCompile(`^id,label,split(,x\d+)*\n0,(c\d+)?,`)

// holdsOtherTables reports whether writing into a folder would destroy a user's own data.
func holdsOtherTables(folder string) bool {
	nodes, err := os.Open(filepath.Join(folder, "nodes.csv"))
	if err != nil {
		_, err = os.Stat(filepath.Join(folder, "edges.csv"))
		return err == nil
	}
	defer nodes.Close()
	return !generatedStart.MatchReader(bufio.NewReader(nodes))
}
