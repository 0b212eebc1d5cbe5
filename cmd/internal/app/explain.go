package app

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
)

func explainCommand(s *state) *cli.Command {
	var node string
	terms := 10
	f := modelFlags{testEvidence: true}
	return &cli.Command{
		Name: "explain", ArgsUsage: "MODEL DATA --node ID",
		Usage: "Say why a node got its class",
		Description: `The log-odds of the node's class against the runner-up are split exactly into its features, the
			bias, and the message from each neighbour.`,
		UsageText: `ballast explain my.model my-graph --node 42`,
		Flags: slices.Concat(category("Explaining",
			stringFlag(&node, "node ID", "the node to explain"),
			intFlag(&terms, "top N", "how many of the largest terms to show (default 10); --json has all", 1, unlimited),
		), f.flags(s)),
		Action: func(*cli.Context) error {
			binding, err := f.bind(s)
			if err != nil {
				return err
			}
			task := s.Begin("explaining")
			explanation, err := binding.Explain(s.ctx, node)
			task.End()
			if err != nil {
				return err
			}
			s.warnUnlessConverged(explanation.Status)
			return s.result(explanation, func(p *text.Page) { p.Explanation(explanation, terms) })
		},
	}
}
