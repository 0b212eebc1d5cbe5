package app

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/model"
)

func rawFlag(dst *bool) cli.Flag {
	return boolFlag(dst, "raw", "put no apostrophe before text that a spreadsheet would run as a formula")
}

// writeTable writes rows as CSV. Unless raw, it guards their cells in place.
func (s *state) writeTable(path string, raw bool, rows iter.Seq[[]string]) error {
	guarded := 0
	err := s.replace(path, func(w io.Writer) error {
		table := csv.NewWriter(w)
		for row := range rows {
			for at, cell := range row {
				if safe := format.Guard(cell); !raw && safe != cell {
					row[at] = safe
					guarded++
				}
			}
			if err := table.Write(row); err != nil {
				return err
			}
		}
		table.Flush()
		return table.Error()
	})
	if err == nil && guarded > 0 {
		s.Note("put an apostrophe before %s that a spreadsheet would run as a formula; --raw leaves it out", text.Count(guarded, "cell"))
	}
	return err
}

// wrote reports a table, unless it went to standard output.
func (s *state) wrote(path string, rows int, noun string) error {
	if s.json {
		return writeJSON(s.stdout, struct {
			Output string `json:"output"`
			Rows   int    `json:"rows"`
		}{path, rows})
	}
	if path != "" && !isStdout(path) {
		s.Note("wrote %s to %s", text.Count(rows, noun), path)
	}
	return nil
}

// predictionRows yields a header, and a row for each of the nodes.
func predictionRows(p *model.Prediction, nodes []int32) iter.Seq[[]string] {
	digits := func(probability float64) string { return strconv.FormatFloat(probability, 'g', 6, 64) }
	return func(yield func([]string) bool) {
		classes := p.Model.Classes()
		row := []string{"id", "predicted", "confidence"}
		for _, class := range classes {
			row = append(row, "p_"+class)
		}
		if !yield(row) {
			return
		}
		for _, node := range nodes {
			row = append(row[:0], p.Graph.IDs[node], p.Class(int(node)), digits(p.Confidence(int(node))))
			for _, probability := range p.Probabilities[int(node)*len(classes):][:len(classes)] {
				row = append(row, digits(probability))
			}
			if !yield(row) {
				return
			}
		}
	}
}

// writePredictionsJSON writes a node to a line, so that the text of a large
// graph is never held whole.
func writePredictionsJSON(w io.Writer, p *model.Prediction, nodes []int32) error {
	type row struct {
		ID            string    `json:"id"`
		Predicted     string    `json:"predicted"`
		Confidence    float64   `json:"confidence"`
		Probabilities []float64 `json:"probabilities"`
	}
	classes := p.Model.Classes()
	names, err := json.Marshal(classes)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "{\n  \"classes\": %s,\n  \"predictions\": [", names); err != nil {
		return err
	}
	separator := ""
	for _, node := range nodes {
		at := int(node)
		line, err := json.Marshal(row{p.Graph.IDs[at], p.Class(at), p.Confidence(at), p.Probabilities[at*len(classes):][:len(classes)]})
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "%s\n    %s", separator, line); err != nil {
			return err
		}
		separator = ","
	}
	_, err = io.WriteString(w, "\n  ]\n}\n")
	return err
}
