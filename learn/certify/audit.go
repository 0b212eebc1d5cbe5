package certify

import (
	"context"
	"io"
	"slices"

	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/model"
)

// Audit is a uniform sample of the nodes with no label, for someone to label. Once the Label
// of each row is filled in, give it to [Certify] or [Decide] as Options.Audit. The certificates
// then speak for the other nodes with no label, and assume nothing about the test split.
//
// The rows may be put in any order. An audit is refused if rows are missing, added or swapped
// for others, if a label is blank, or if it was drawn for other predictions. A running audit
// counts up to the first node, in the order of the draw, whose row is blank or missing.
type Audit struct {
	Rows []AuditRow
}

// AuditRow is one node of an audit: its ID, the Label to fill in, and a Ticket to leave alone.
type AuditRow = sample.AuditRow

// AuditOptions give an audit's Size and Seed. A Running one is labelled from the top, and may stop at any row.
type AuditOptions = sample.AuditOptions

var auditColumns = []string{"id", "label", "ticket"}

// DrawAudit draws an audit, with blank labels. The same predictions and options give the same audit.
func DrawAudit(p *model.Prediction, options AuditOptions) (*Audit, error) {
	rows, err := sample.DrawAudit(frommodel.Prediction(p), options)
	if err != nil {
		return nil, err
	}
	return &Audit{Rows: rows}, nil
}

// ReadAudit reads an audit from a table with the columns id, label and ticket, in any order
// and among any others. Of the options it uses the encoding and the limit on memory.
func ReadAudit(ctx context.Context, path string, options format.Options) (*Audit, error) {
	table, err := options.ReadTable(ctx, path, auditColumns...)
	if err != nil {
		return nil, err
	}
	audit := &Audit{}
	line := 1 // the header's, which a Parquet file does not count
	for _, row := range table.Rows {
		line = max(line+1, row.Line)
		audit.Rows = append(audit.Rows, AuditRow{ID: row.Cells[0], Label: row.Cells[1], Ticket: row.Cells[2], Line: line})
	}
	return audit, nil
}

// Table returns the audit as a header and then its rows, for a caller that adds columns or writes another format.
func (a *Audit) Table() [][]string {
	table := [][]string{slices.Clone(auditColumns)}
	for _, row := range a.Rows {
		table = append(table, []string{row.ID, row.Label, row.Ticket})
	}
	return table
}

// Save writes the audit as CSV, for [ReadAudit]. A cell that a spreadsheet would run as a formula gets an apostrophe before it.
func (a *Audit) Save(w io.Writer) error {
	rows := a.Table()[1:]
	table := format.Output{Rows: len(rows)}
	for at, name := range auditColumns {
		table.Columns = append(table.Columns, format.OutputColumn{Name: name, Text: func(row int) string { return rows[row][at] }})
	}
	_, err := format.WriteTable(w, "audit.csv", table)
	return err
}
