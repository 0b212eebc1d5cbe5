package app

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/model"
)

func predictCommand(s *state) *cli.Command {
	var output string
	var top int
	var raw bool
	var d decider
	f := modelFlags{testEvidence: true}
	return &cli.Command{
		Name: "predict", ArgsUsage: "MODEL DATA",
		Usage: "Write each node's class and probabilities",
		Description: `The result is CSV with a row for each node, in the order of the input: id, predicted,
			confidence, and p_CLASS for each class. The data needs no labels.

			Each rate under Decisions adds a column, and a promise about it that rests on the test labels or
			on --audit. The column is blank for a node that the promise does not cover, such as a labelled one.` + tableAsModel,
		UsageText: `ballast predict my.model my-graph -o predictions.csv
			ballast predict my.model my-graph --max-error 0.02 -o decisions.csv
			ballast predict my.model my-graph --top 20 --positive fraud`,
		Flags: slices.Concat(category("Output",
			stringFlag(&output, "output,o FILE", "the file to write: CSV, or by its name .tsv, .parquet or .xlsx (default standard output)"),
			intFlag(&top, "top N", "only the N unlabelled nodes likeliest to be of the positive class, likeliest first", 1, unlimited),
			positiveFlag(&f.positive),
			rawFlag(&raw),
		), d.flags(), f.flags(s, f.decoderFlags(f.amongFlag())...)),
		Action: func(*cli.Context) error {
			if err := s.claim(output); err != nil {
				return err
			}
			if err := d.prepare(s, &f); err != nil {
				return err
			}
			p, err := f.apply(s)
			if err != nil {
				return err
			}
			if f.options.Evidence == model.EvidenceAll {
				s.Warn("no certificate covers these predictions, because --evidence all leaves no label to test them with; " +
					"those of --evidence untested can be certified")
			}
			decided, err := d.decide(s, p.Predictions)
			if err != nil {
				return err
			}
			nodes, err := f.rows(s, p.Predictions, top)
			if err != nil {
				return err
			}
			if top > 0 && decided.columns != nil {
				s.Warn("the promise is about all the nodes that it covers, and not about the rows of --top alone")
			}
			if s.json && output == "" {
				return s.replace("", func(w io.Writer) error { return writePredictionsJSON(w, p.Predictions, nodes, decided) })
			}
			if err := s.writeOutput(output, predictionTable(p.Predictions, nodes, decided.columns, raw)); err != nil {
				return err
			}
			return s.wrote(output, len(nodes), "prediction")
		},
	}
}

// rows returns the nodes to write: all that the population covers, or the top few.
func (f *modelFlags) rows(s *state, p *sample.Predictions, top int) ([]int, error) {
	if top == 0 {
		return slices.Collect(p.Graph.InInputOrder(p.Covers)), nil
	}
	positive, err := p.PositiveClass(f.positive)
	if err != nil {
		return nil, err
	}
	nodes := p.Graph.TopUnlabelled(top, p.Covers, func(node int) float64 { return p.ProbabilitiesOf(node)[positive] })
	if len(nodes) == 0 {
		s.Warn("--top ranks the nodes that have no label, and every node has one")
	} else if f.positive == "" {
		s.Note("ranked by the probability of %q, the rarest class; --positive names another", p.Classes[positive])
	}
	return nodes, nil
}

// predictionTable has a row for each of the nodes.
func predictionTable(p *sample.Predictions, nodes []int, decisions []decisionColumn, raw bool) format.Output {
	columns := []format.OutputColumn{
		{Name: "id", Text: func(row int) string { return p.Graph.IDs[nodes[row]] }},
		{Name: "predicted", Text: func(row int) string { return p.Classes[p.Predicted[nodes[row]]] }},
		{Name: "confidence", Number: func(row int) float64 { return p.Confidence(nodes[row]) }},
	}
	for class, name := range p.Classes {
		probability := func(row int) float64 { return p.ProbabilitiesOf(nodes[row])[class] }
		columns = append(columns, format.OutputColumn{Name: "p_" + name, Number: probability})
	}
	for _, decision := range decisions {
		column := format.OutputColumn{Name: decision.name}
		if decision.name == "set" {
			column.Text = func(row int) string { return decision.text(nodes[row]) }
		} else {
			column.Bool = func(row int) (value, known bool) {
				value, known = decision.value(nodes[row]).(bool)
				return value, known
			}
		}
		columns = append(columns, column)
	}
	return format.Output{Rows: len(nodes), Columns: columns, Digits: 6, Raw: raw}
}

// writePredictionsJSON writes a node to a line, so that the text of a large
// graph is never held whole. The writer must keep its first error, as bufio's does.
func writePredictionsJSON(w io.Writer, p *sample.Predictions, nodes []int, decided decisions) error {
	type row struct {
		ID            string    `json:"id"`
		Predicted     string    `json:"predicted"`
		Confidence    float64   `json:"confidence"`
		Probabilities []float64 `json:"probabilities"`
	}
	names, err := json.Marshal(p.Classes)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "{\n  \"classes\": %s,\n", names)
	if decided.certificates != nil {
		certificates, err := json.Marshal(decided.certificates)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "  \"certificates\": %s,\n", certificates)
	}
	fmt.Fprint(w, "  \"predictions\": [")
	separator := ""
	for _, node := range nodes {
		line, err := json.Marshal(row{p.Graph.IDs[node], p.Classes[p.Predicted[node]], p.Confidence(node), p.ProbabilitiesOf(node)})
		if err != nil {
			return err
		}
		for _, column := range decided.columns {
			value, err := json.Marshal(column.value(node))
			if err != nil {
				return err
			}
			line = fmt.Appendf(line[:len(line)-1], ",%q:%s}", column.name, value)
		}
		if _, err := fmt.Fprintf(w, "%s\n    %s", separator, line); err != nil {
			return err
		}
		separator = ","
	}
	_, err = io.WriteString(w, "\n  ]\n}\n")
	return err
}
