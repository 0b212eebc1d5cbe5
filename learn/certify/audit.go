package certify

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model"
)

// A ticket holds a draw's size unless it is running, its seed, the start of its key, and
// the number of nodes that it was drawn from, which the tickets of some releases lack.
// It begins with a word, so that a spreadsheet leaves it alone.
const ticketFormat, runningFormat, poolFormat = "audit-%d-%d-%x", "running-%d-%x", "-of-%d"

// DrawAudit draws size nodes uniformly from those with no label, for someone to
// label. It returns a table with a header row: id, an empty label, and a ticket
// that ties the row to this draw and these predictions, which it does not show.
func DrawAudit(p *model.Prediction, size int, seed uint64) ([][]string, error) {
	return auditTable(p, draw{size: size, seed: seed})
}

// DrawRunningAudit is like [DrawAudit], but its rows are to be labelled from the top,
// and the labelling may stop at any row, for any reason. A larger size gives the same
// rows and then more.
func DrawRunningAudit(p *model.Prediction, size int, seed uint64) ([][]string, error) {
	return auditTable(p, draw{size: size, seed: seed, running: true})
}

func auditTable(p *model.Prediction, d draw) ([][]string, error) {
	drawn, err := d.from(p)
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
// included, and its decisions come from the filled-in table of [DrawAudit] and speak for the
// other nodes with no label. Rows and columns may be in any order, after the
// header, and columns may be added. It refuses a table with rows missing, added
// or swapped for others, with a blank label, or drawn for other predictions.
// Errors count rows from 1, the header, as a spreadsheet does.
//
// A table of [DrawRunningAudit] counts up to the first node, in the order of the
// draw, whose row is blank or missing.
func CertifyAudit(ctx context.Context, p *model.Prediction, table [][]string, options Options) (*Report, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	audited, err := auditSample(p, table)
	if err != nil {
		return nil, err
	}
	return certify(ctx, p, audited, options)
}

func auditSample(p *model.Prediction, table [][]string) (sample, error) {
	rows, err := readAudit(table)
	if err != nil {
		return sample{}, err
	}
	drawn, err := redraw(p, rows[0])
	if err != nil {
		return sample{}, err
	}
	err = drawn.fill(p, rows)
	return drawn, err
}

// wholePool is the size of a running audit that goes as far as it can.
const wholePool = math.MinInt

// draw says how an audit is drawn.
type draw struct {
	size    int
	seed    uint64
	running bool
	pool    int // the nodes to draw from, the earliest first; 0 for all
}

// earliest returns so many of the nodes, in their order. The rest are later, by their
// times or else by their rows, and so were appended after a draw from the others.
func earliest(g *data.Graph, nodes []int32, count int) []int32 {
	if count <= 0 || count >= len(nodes) {
		return nodes
	}
	rowOf := make([]int, g.Nodes())
	for row, node := range g.InputOrder {
		rowOf[node] = row
	}
	slices.SortFunc(nodes, func(a, b int32) int {
		if g.Times != nil && g.Times[a] != g.Times[b] {
			return cmp.Compare(g.Times[a], g.Times[b])
		}
		return rowOf[a] - rowOf[b]
	})
	slices.Sort(nodes[:count])
	return nodes[:count]
}

func auditPool(p *model.Prediction) (pool []int32) {
	for node, label := range p.Labels {
		if label == data.Unlabelled && p.Used[node] == data.NoSplit && p.Covers(node) {
			pool = append(pool, int32(node))
		}
	}
	return pool
}

// from returns a sample without its labels. The draw follows from a hash of its size,
// its seed, the nodes it is from and their predictions, so that it can be repeated, and no
// ticket fits a shorter draw or other predictions. A running draw leaves its size out.
func (d draw) from(p *model.Prediction) (sample, error) {
	all := auditPool(p)
	pool := earliest(p.Graph, all, d.pool)
	if d.size == wholePool {
		d.size = len(pool) - 1
	}
	switch {
	case len(pool) < 2:
		return sample{}, fmt.Errorf("an audit is drawn from the nodes with no label, and the data has %s%s", count(len(pool), "such node"), among(p.Binding))
	case d.size < 1 || d.size >= len(pool):
		return sample{}, fmt.Errorf("the data has %s%s, so an audit can draw from 1 to %d of them, not %d",
			count(len(pool), "unlabelled node"), among(p.Binding), len(pool)-1, d.size)
	}
	hash := sha256.New()
	if d.running {
		fmt.Fprintln(hash, "running", d.seed)
	} else {
		fmt.Fprintln(hash, d.size, d.seed)
	}
	for _, node := range pool {
		id, class := p.Graph.IDs[node], p.Class(int(node))
		fmt.Fprintln(hash, len(id), id, len(class), class)
	}
	key := [sha256.Size]byte(hash.Sum(nil))
	random := rand.New(rand.NewChaCha8(key))
	for at := range d.size {
		other := at + random.IntN(len(pool)-at)
		pool[at], pool[other] = pool[other], pool[at]
	}
	drawn := sample{nodes: pool[:d.size], others: pool[d.size:], running: d.running, ticket: fmt.Sprintf(runningFormat, d.seed, key[:8])}
	if !d.running {
		slices.Sort(drawn.nodes)
		drawn.ticket = fmt.Sprintf(ticketFormat, d.size, d.seed, key[:8])
	}
	drawn.ticket += fmt.Sprintf(poolFormat, len(pool))
	drawn.appended = len(all) - len(pool)
	return drawn, nil
}

var errOtherPredictions = errors.New("the audit was drawn for other predictions: use the model, the data and the --decoder, --sigma, --seed, --tolerance, --evidence, " +
	"--linear, --add-labels and --among that it was drawn with, and keep its labels out of the data")

// voided adds the corrections that may have changed the predictions since a release drew the audit.
func voided(p *model.Prediction, hasPool bool) error {
	var causes string
	if p.Graph.Times != nil && hasPool { // so it was drawn with inference in time order
		causes += "; a row or a label that was added since may be no later than the rows that it was drawn from"
	} else if p.Graph.Times != nil {
		causes += "; if an earlier release drew it, inference in time order has changed the predictions"
	} else if len(p.Graph.Links) > 0 {
		causes += "; if an earlier release drew it, the order in which --link joins rows has changed the predictions"
	}
	if p.MAP != nil {
		causes += "; if an earlier release drew it, the search for a better labelling may have changed those of this decoder"
	}
	return fmt.Errorf("%w%s. Its labels still serve: give the file to train --add-labels, or write them into the data as the only test labels of a split column", errOtherPredictions, causes)
}

// redraw repeats the draw that a row's ticket names: a running one, as far as it can go.
func redraw(p *model.Prediction, row auditRow) (sample, error) {
	var d draw
	var key []byte
	_, err := fmt.Sscanf(row.ticket, ticketFormat, &d.size, &d.seed, &key)
	if err != nil {
		d = draw{size: wholePool, running: true}
		_, err = fmt.Sscanf(row.ticket, runningFormat, &d.seed, &key)
	}
	if err != nil {
		return sample{}, fmt.Errorf("row %d: %q is not an audit's ticket: leave that column as it was drawn", row.number, row.ticket)
	}
	_, pool, hasPool := strings.Cut(row.ticket, "-of-")
	d.pool, _ = strconv.Atoi(pool) // a ticket that is not a draw's fails below
	drawn, err := d.from(p)
	if !hasPool {
		drawn.ticket, _, _ = strings.Cut(drawn.ticket, "-of-")
	}
	if err != nil || drawn.ticket != row.ticket {
		return sample{}, voided(p, hasPool)
	}
	return drawn, nil
}
