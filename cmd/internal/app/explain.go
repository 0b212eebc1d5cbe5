package app

import (
	"cmp"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/model"
)

func explainCommand(s *state) *cli.Command {
	var nodes []string
	terms := 10
	f := modelFlags{testEvidence: true, heldRuns: 1}
	return &cli.Command{
		Name: "explain", ArgsUsage: "MODEL DATA",
		Usage: "Say why a node got its class, or which columns matter",
		Description: `The log-odds of the node's class against the runner-up are split exactly into its features, the
			bias, and the message from each neighbour. With --positive, they are those of that class. Columns that are
			nearly copies of each other make one term. Without --node, it gives each column's share of what sets the classes apart.`,
		UsageText: `ballast explain my.model my-graph --node 42
			ballast explain my.model my-graph --node 42 --node 57 --positive fraud
			ballast explain my.model my-graph`,
		Flags: slices.Concat(category("Explaining",
			listFlag(&nodes, "node ID", "a node to explain"),
			stringFlag(&f.positive, "positive CLASS", "the class to explain (default the predicted one)"),
			intFlag(&terms, "top N", "how many of the largest terms to show (default 10); --json has all", 1, unlimited),
		), f.flags(s)),
		Action: func(*cli.Context) error {
			if nodes == nil {
				return explainOverall(s, &f, terms)
			}
			binding, err := f.bind(s)
			if err != nil {
				return err
			}
			task := s.Begin("explaining")
			explanations, err := binding.ExplainNodes(s.ctx, nodes, f.positive)
			task.End()
			if err != nil {
				return err
			}
			worst := slices.MaxFunc(explanations, func(a, b *model.Explanation) int { return cmp.Compare(a.Status.Residual, b.Status.Residual) })
			s.warnUnlessConverged(worst.Status)
			var result any = map[string]any{"explanations": explanations}
			if len(explanations) == 1 {
				result = explanations[0]
			}
			return s.result(result, func(p *text.Page) {
				for _, e := range explanations {
					p.Explanation(e, terms)
				}
			})
		},
	}
}

func explainOverall(s *state, f *modelFlags, terms int) error {
	if f.positive != "" {
		return usage("--positive is for explaining a node; give --node ID")
	}
	prediction, err := f.predict(s)
	if err != nil {
		return err
	}
	task := s.Begin("explaining")
	overview, err := prediction.Overview(s.ctx)
	task.End()
	if err != nil {
		return err
	}
	return s.result(overview, func(p *text.Page) { p.Importances(overview.Importances, terms) })
}
