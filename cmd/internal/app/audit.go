package app

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/sample"
)

// audit holds the flags of certify that draw a sample and read it back.
type audit struct {
	size           int
	output, filled string
	raw, running   bool
	shown          []string
}

func (a *audit) flags() []cli.Flag {
	return category("Audit",
		intFlag(&a.size, "sample N", "draw N unlabelled nodes at random, for someone to label", 1, unlimited),
		stringFlag(&a.output, "output,o FILE", "the file for that sample: CSV, or by its name a workbook (.xlsx)"),
		boolFlag(&a.running, "running", "draw a sample to be labelled from the top, and stopped at any row; a larger N extends it"),
		listFlag(&a.shown, "show COLUMN", "add a column of the nodes to the sample, to help whoever labels it"),
		rawFlag(&a.raw),
		a.filledFlag(),
	)
}

func (a *audit) filledFlag() cli.Flag {
	return stringFlag(&a.filled, "audit FILE", "certify from a sample of certify --sample, with its labels filled in")
}

// blame names the audit's file in an error, if there is one.
func (a *audit) blame(err error) error {
	if a.filled == "" {
		return err
	}
	return fmt.Errorf("%s: %w", a.filled, err)
}

// forbiddenColumn matches the columns that predict writes, and those that an audit has of its own.
var forbiddenColumn = regexp.MustCompile(`(?i)^(predicted|prediction|confidence|accepted|flagged|p_.*|id|label|ticket)$`)

func (a *audit) check(s *state) error {
	if a.size == 0 {
		if name := s.firstGiven("running", "show"); name != "" {
			return usage("--%s is for --sample, which draws an audit", name)
		}
		if a.output != "" {
			return usage("-o is for --sample; to keep the certificates, redirect the output of --json")
		}
		return nil
	}
	if name := cmp.Or(s.firstGiven("audit", "max-risk", "kind"), s.firstGiven(rateFlags...)); name != "" {
		return usage("--sample only draws nodes, so --%s must wait until they are labelled", name)
	}
	if at := slices.IndexFunc(a.shown, forbiddenColumn.MatchString); at >= 0 {
		return usage("--show %s: an audit has its own id, label and ticket, and never shows a prediction, which would sway whoever labels it", a.shown[at])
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
	earlier, err := certify.ReadAudit(s.ctx, a.output, format.Options{})
	if _, absent := os.Stat(a.output); err != nil && absent == nil && strings.EqualFold(filepath.Ext(a.output), ".xlsx") {
		return fmt.Errorf("%s is a workbook that may hold someone's labels; name another file for the new sample, or remove it", a.output)
	}
	if err == nil && slices.ContainsFunc(earlier.Rows, func(row certify.AuditRow) bool { return row.Label != "" }) {
		remedy := "name another file for the new sample"
		if a.running {
			remedy = "write the longer sample to another file, and copy its further rows to the end of this one"
		}
		return fmt.Errorf("%s is an audit with labels in it; pass it to --audit, or %s", a.output, remedy)
	}
	return nil
}

func (a *audit) draw(s *state, p *sample.Predictions, f *modelFlags) error {
	next := "fill in the label of every row, then give the file to certify --audit"
	if a.running {
		next = "fill in the labels from the top, and give the file to certify --audit whenever you like"
	}
	rows, err := sample.DrawAudit(p, certify.AuditOptions{Size: a.size, Seed: s.seed, Running: a.running})
	if err != nil {
		return err
	}
	table := (&certify.Audit{Rows: rows}).Table()
	if a.shown != nil {
		if err := a.show(s, table, p.Graph, f); err != nil {
			return err
		}
	}
	if f.Encoding != "" { // a byte-order mark keeps this file from being read back in that encoding
		table[0][0] = "\ufeff" + table[0][0]
	}
	if err := s.writeTable(a.output, a.raw, slices.Values(table)); err != nil {
		return err
	}
	defer s.Note("%s", next)
	return s.wrote(a.output, len(table)-1, "node")
}

// show adds the columns of --show to a table.
func (a *audit) show(s *state, table [][]string, g *data.Graph, f *modelFlags) error {
	columns, err := f.ReadColumns(s.ctx, s.argument(1), g, a.shown...)
	if err != nil {
		return fmt.Errorf("--show: %w", err)
	}
	table[0] = append(table[0], a.shown...)
	for at := 1; at < len(table); at++ {
		node, _ := g.Find(table[at][0])
		for _, column := range columns {
			table[at] = append(table[at], column[node])
		}
	}
	return nil
}

// load returns the filled-in audit, or nil if there is none.
func (a *audit) load(s *state, encoding string) (*certify.Audit, error) {
	if a.filled == "" {
		return nil, nil
	}
	if err := s.protect(a.filled); err != nil {
		return nil, err
	}
	return certify.ReadAudit(s.ctx, a.filled, format.Options{Encoding: encoding})
}
