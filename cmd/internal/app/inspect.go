package app

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
)

func inspectCommand(s *state) *cli.Command {
	var f dataFlags
	return &cli.Command{
		Name: "inspect", ArgsUsage: "DATA",
		Usage: "Show how a graph's files are understood",
		Description: `Run this before training, to check the role of each column, the rows that were merged or
			dropped, and the balance of the classes.

			DATA is a folder with node and edge tables (CSV, TSV, Parquet or .xlsx, plain or gzip), a GML, GraphML or
			NumPy file, or a folder in the LINQS, Geom-GCN, TU, MUSAE or OGB layout. With --link or --table, it may be one table.`,
		UsageText: `ballast inspect my-graph
			ballast inspect --nodes accounts.csv --edges payments.csv --label status
			ballast inspect payments.csv --link account --link merchant --time time
			ballast inspect customers.csv --table orders.csv:customer --time time`,
		Flags: slices.Concat(f.flags("Reading"), s.generalFlags(s.workersFlag())),
		Action: func(*cli.Context) error {
			graph, report, err := f.read(s, s.argument(0))
			if err != nil {
				return err
			}
			summary := graph.Summary()
			return s.result(struct {
				data.Summary
				*format.Report
			}{summary, report}, func(p *text.Page) { p.Inspection(summary, report) })
		},
	}
}
