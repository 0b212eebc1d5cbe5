package app

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/model"
)

// audit holds the flags of certify that draw a sample and read it back.
type audit struct {
	size           int
	output, filled string
	raw            bool
}

var auditColumns = []string{"id", "label", "ticket"}

func (a *audit) flags() []cli.Flag {
	return category("Audit",
		intFlag(&a.size, "sample N", "draw N unlabelled nodes at random, for someone to label", 1, unlimited),
		stringFlag(&a.output, "output,o FILE", "the CSV file for that sample"),
		rawFlag(&a.raw),
		stringFlag(&a.filled, "audit FILE", "certify from that file, with its labels filled in"),
	)
}

func (a *audit) check(s *state) error {
	if a.size == 0 {
		if a.output != "" {
			return usage("-o is for --sample; to keep the certificates, redirect the output of --json")
		}
		return nil
	}
	if name := s.firstGiven("audit", "max-risk", "kind"); name != "" {
		return usage("--sample only draws nodes, so --%s must wait until they are labelled", name)
	}
	if a.output == "" {
		return usage("--sample needs -o FILE, the table for someone to fill in")
	}
	if err := s.claim(a.output); err != nil {
		return err
	}
	if !slices.Contains(s.outputs, a.output) { // a pipe or a device
		return nil
	}
	// Never overwrite a sample that someone has begun to label.
	earlier, err := format.ReadTable(s.ctx, a.output, auditColumns...)
	if err == nil && slices.ContainsFunc(earlier.Rows, func(row format.Row) bool { return row.Cells[1] != "" }) {
		return fmt.Errorf("%s is an audit with labels in it; pass it to --audit, or name another file for the new sample", a.output)
	}
	return nil
}

func (a *audit) draw(s *state, p *model.Prediction, encoding string) error {
	table, err := certify.DrawAudit(p, a.size, s.seed)
	if err != nil {
		return err
	}
	if encoding != "" { // a byte-order mark keeps this file from being read back in that encoding
		table[0][0] = "\ufeff" + table[0][0]
	}
	if err := s.writeTable(a.output, a.raw, slices.Values(table)); err != nil {
		return err
	}
	defer s.Note("fill in the label of every row, then give the file to certify --audit")
	return s.wrote(a.output, len(table)-1, "node")
}

// read returns the filled-in table, or nil if there is none.
func (a *audit) read(s *state, encoding string) ([][]string, error) {
	if a.filled == "" {
		return nil, nil
	}
	file, err := format.Options{Encoding: encoding}.ReadTable(s.ctx, a.filled, auditColumns...)
	if err != nil {
		return nil, err
	}
	table := [][]string{auditColumns}
	for _, row := range file.Rows {
		for len(table) < row.Line-1 { // so that messages count rows as the file does
			table = append(table, nil)
		}
		table = append(table, row.Cells)
	}
	return table, nil
}
