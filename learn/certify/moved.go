package certify

import (
	"context"

	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/model"
)

// These names have moved to package sample.
type (
	Rank       = sample.Rank
	Tally      = sample.Tally
	CurvePoint = sample.CurvePoint
)

// These names have moved to package sample.
const (
	ByGraph        = sample.ByGraph
	ClopperPearson = sample.ClopperPearson
)

// Accept has moved to package sample.
func Accept(p *model.Prediction, last *Rank) *Decisions {
	return sample.Accept(frommodel.Prediction(p), last)
}

// CertifyAudit is now [Certify] with Options.Audit. The table is that of [Audit.Table].
func CertifyAudit(ctx context.Context, p *model.Prediction, table [][]string, options Options) (*Report, error) {
	options.Audit = &Audit{}
	for _, row := range table[1:] {
		row = append(row, "", "", "")
		options.Audit.Rows = append(options.Audit.Rows, AuditRow{ID: row[0], Label: row[1], Ticket: row[2]})
	}
	return Certify(ctx, p, options)
}
