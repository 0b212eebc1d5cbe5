package certify

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model"
)

// ticketFormat holds a draw's size, its seed and the start of its key. It begins
// with a word, so that a spreadsheet leaves it alone.
const ticketFormat = "audit-%d-%d-%x"

// DrawAudit draws size nodes uniformly from those with no label, for someone to
// label. It returns a table with a header row: id, an empty label, and a ticket
// that ties the row to this draw and these predictions, which it does not show.
func DrawAudit(p *model.Prediction, size int, seed uint64) ([][]string, error) {
	drawn, err := drawAudit(p, size, seed)
	if err != nil {
		return nil, err
	}
	table := [][]string{{"id", "label", "ticket"}}
	for _, node := range drawn.nodes {
		table = append(table, []string{p.Graph.IDs[node], "", drawn.ticket})
	}
	return table, nil
}

// CertifyAudit is like [Certify], but its Holdout certificate, which is always
// included, comes from the filled-in table of [DrawAudit] and speaks for the
// other nodes with no label. Rows and columns may be in any order, after the
// header, and columns may be added. It refuses a table with rows missing, added
// or swapped for others, with a blank label, or drawn for other predictions.
// Errors count rows from 1, the header, as a spreadsheet does.
func CertifyAudit(ctx context.Context, p *model.Prediction, table [][]string, options Options) (*Report, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	rows, err := readAudit(table)
	if err != nil {
		return nil, err
	}
	drawn, err := redraw(p, rows[0])
	if err != nil {
		return nil, err
	}
	drawn.labels, err = fillAudit(p, drawn.nodes, rows)
	if err != nil {
		return nil, err
	}
	drawn.labelsHash = hashLabels(rows)
	return certify(ctx, p, drawn, options)
}

// drawAudit returns a sample without its labels. The draw follows from a hash of
// its size, its seed, the nodes it is from and their predictions, so that it can
// be repeated, and no ticket fits a shorter draw or other predictions.
func drawAudit(p *model.Prediction, size int, seed uint64) (drawn sample, err error) {
	var pool []int32
	hash := sha256.New()
	fmt.Fprintln(hash, size, seed)
	for node, label := range p.Labels {
		if label == data.Unlabelled && p.Used[node] == data.NoSplit {
			pool = append(pool, int32(node))
			id, class := p.Graph.IDs[node], p.Class(node)
			fmt.Fprintln(hash, len(id), id, len(class), class)
		}
	}
	switch {
	case len(pool) < 2:
		return drawn, fmt.Errorf("an audit is drawn from the nodes with no label, and the data has %s", count(len(pool), "such node"))
	case size < 1 || size >= len(pool):
		return drawn, fmt.Errorf("the data has %s, so an audit can draw from 1 to %d of them, not %d", count(len(pool), "unlabelled node"), len(pool)-1, size)
	}
	key := [sha256.Size]byte(hash.Sum(nil))
	random := rand.New(rand.NewChaCha8(key))
	for at := range size {
		other := at + random.IntN(len(pool)-at)
		pool[at], pool[other] = pool[other], pool[at]
	}
	slices.Sort(pool[:size])
	return sample{nodes: pool[:size], others: pool[size:], ticket: fmt.Sprintf(ticketFormat, size, seed, key[:8])}, nil
}

var errOtherPredictions = errors.New("the audit was drawn for other predictions: use the model, the data and the --decoder, --sigma, --seed, --tolerance and --evidence that it was drawn with, and keep its labels out of the data")

// redraw repeats the draw that a row's ticket names.
func redraw(p *model.Prediction, row auditRow) (sample, error) {
	var size int
	var seed uint64
	var key []byte
	if _, err := fmt.Sscanf(row.ticket, ticketFormat, &size, &seed, &key); err != nil {
		return sample{}, fmt.Errorf("row %d: %q is not an audit's ticket: leave that column as it was drawn", row.number, row.ticket)
	}
	drawn, err := drawAudit(p, size, seed)
	if err != nil || drawn.ticket != row.ticket {
		return sample{}, errOtherPredictions
	}
	return drawn, nil
}
