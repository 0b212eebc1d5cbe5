package sample

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// A ticket holds a draw's size unless it is running, its seed, the start of its key, and
// the number of nodes that it was drawn from, which the tickets of some releases lack.
// It begins with a word, so that a spreadsheet leaves it alone.
const ticketFormat, runningFormat, poolFormat = "audit-%d-%d-%x", "running-%d-%x", "-of-%d"

// AuditOptions say how an audit is drawn.
type AuditOptions struct {
	Size int // the number of nodes to label
	Seed uint64

	// Running draws an audit that is labelled from the top, and may stop at any row for
	// any reason. A larger Size then gives the same rows, and more.
	Running bool
}

// DrawAudit draws nodes uniformly from those with no label, and returns their rows with blank labels.
func DrawAudit(p *Predictions, options AuditOptions) ([]AuditRow, error) {
	drawn, err := draw{size: options.Size, seed: options.Seed, running: options.Running}.from(p.WithDefaults())
	if err != nil {
		return nil, err
	}
	rows := make([]AuditRow, len(drawn.nodes))
	for at, node := range drawn.nodes {
		rows[at] = AuditRow{ID: p.Graph.IDs[node], Ticket: drawn.ticket}
	}
	return rows, nil
}

// FromAudit certifies the nodes with no label from the rows of [DrawAudit], filled in and in
// any order. It refuses an audit with rows missing, added or swapped for others, with a blank
// label, or drawn for other predictions. A running audit counts up to the first node, in the
// order of the draw, whose row is blank or missing.
func FromAudit(p *Predictions, filled []AuditRow, delta float64) (*Certifier, error) {
	p = p.WithDefaults()
	rows, err := tidyRows(filled)
	if err != nil {
		return nil, err
	}
	drawn, err := redraw(p, rows[0])
	if err != nil {
		return nil, err
	}
	if err := drawn.fill(p, rows); err != nil {
		return nil, err
	}
	return &Certifier{Predictions: p, test: drawn, delta: delta}, nil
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

// earliest returns the count earliest nodes, by time and then by row, in the order of the graph.
// The rest are taken to have been appended after the audit was drawn.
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

// auditPool returns the nodes that an audit can draw.
func auditPool(p *Predictions) (pool []int32) {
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
func (d draw) from(p *Predictions) (sample, error) {
	all := auditPool(p)
	pool := earliest(p.Graph, all, d.pool)
	if d.size == wholePool {
		d.size = len(pool) - 1
	}
	switch {
	case len(pool) < 2:
		return sample{}, fmt.Errorf("an audit is drawn from the nodes with no label, and the data has %s%s", words.Count(len(pool), "such node"), p.among())
	case d.size < 1 || d.size >= len(pool):
		return sample{}, fmt.Errorf("the data has %s%s, so an audit can draw from 1 to %d of them, not %d",
			words.Count(len(pool), "unlabelled node"), p.among(), len(pool)-1, d.size)
	}
	hash := sha256.New()
	if d.running {
		fmt.Fprintln(hash, "running", d.seed)
	} else {
		fmt.Fprintln(hash, d.size, d.seed)
	}
	for _, node := range pool {
		id, class := p.Graph.IDs[node], p.Classes[p.Predicted[node]]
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

// ErrOtherPredictions means that an audit's ticket does not fit the predictions.
var ErrOtherPredictions = errors.New("the audit was drawn for other predictions: use the model, the data, any related tables as they then stood, and the --decoder, --sigma, --seed, --tolerance, --evidence, " +
	"--linear, --add-labels and --among that it was drawn with, and keep its labels out of the data")

var errOtherTable = errors.New("the audit was drawn for other predictions: use the table, the data and any --among that it was drawn with, and keep its labels out of the data")

// mismatchError adds the corrections that may have changed the predictions since an earlier release drew the audit.
func mismatchError(p *Predictions, hasPool bool) error {
	if p.Predictor.isOpaque() {
		return errOtherTable
	}
	var causes string
	if p.Graph.Times != nil && hasPool { // so it was drawn with inference in time order
		causes += "; a row or a label that was added since may be no later than the rows that it was drawn from"
	} else if p.Graph.Times != nil {
		causes += "; if an earlier release drew it, inference in time order has changed the predictions"
	} else if len(p.Graph.Links) > 0 {
		causes += "; if an earlier release drew it, the order in which --link joins rows has changed the predictions"
	}
	if p.Predictor.UsesMAP {
		causes += "; if an earlier release drew it, the search for a better labelling may have changed those of this decoder"
	}
	return fmt.Errorf("%w%s. Its labels still serve: give the file to train --add-labels, or write them into the data as the only test labels of a split column", ErrOtherPredictions, causes)
}

// redraw repeats the draw that a row's ticket names: a running one, as far as it can go.
func redraw(p *Predictions, row AuditRow) (sample, error) {
	var d draw
	var key []byte
	_, err := fmt.Sscanf(row.Ticket, ticketFormat, &d.size, &d.seed, &key)
	if err != nil {
		d = draw{size: wholePool, running: true}
		_, err = fmt.Sscanf(row.Ticket, runningFormat, &d.seed, &key)
	}
	if err != nil {
		return sample{}, fmt.Errorf("row %d: %q is not an audit's ticket: leave that column as it was drawn", row.Line, row.Ticket)
	}
	_, pool, hasPool := strings.Cut(row.Ticket, "-of-")
	d.pool, _ = strconv.Atoi(pool) // a ticket that is not a draw's fails below
	drawn, err := d.from(p)
	if !hasPool {
		drawn.ticket, _, _ = strings.Cut(drawn.ticket, "-of-")
	}
	if err != nil || drawn.ticket != row.Ticket {
		return sample{}, mismatchError(p, hasPool)
	}
	return drawn, nil
}
