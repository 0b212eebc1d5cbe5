package shards

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/data/shard"
)

// Job is what every turn of a leader is given.
type Job struct {
	Work    string // the folder
	Shards  int
	Mail    shard.Mail
	Reading data.Reading
	Console *text.Console
}

// leader is one turn of a job's leader.
type leader struct {
	Job
	ctx    context.Context
	folder folder
}

// memory is what any leader keeps from turn to turn.
type memory struct {
	Order order    // the last one
	Said  []string // the gists of the shards' warnings so far
}

// begin returns the leader, having recalled its memory unless this is its first turn.
func (j Job) begin(ctx context.Context, memory any) (*leader, error) {
	j.Mail.Address = leaderAddress
	letters, err := os.ReadDir(j.Mail.Inbox)
	if err == nil && len(letters) > 0 {
		err = j.Mail.Recall(memory)
	}
	return &leader{j, ctx, folder(j.Work)}, err
}

// open gives the first order.
func (l *leader) open(m *memory, first stage) (Answer, error) {
	m.Order.Protocol, m.Order.Shards, m.Order.Reading = protocol, l.Shards, l.Reading
	columns, err := l.folder.findColumns(l.ctx, &m.Order.Reading)
	if err != nil {
		return Answer{}, err
	}
	_, err = l.command(m, first)
	return Answer{Next: Deal, Columns: columns}, err
}

// command orders the next stage.
func (l *leader) command(m *memory, next stage) (Answer, error) {
	m.Order.Stage = next
	return Answer{Next: Exchange}, l.Mail.Put(everyShard, "order", m.Order)
}

// fetch asks for the rows of some nodes.
func (l *leader) fetch(m *memory, ids []string) (Answer, error) {
	m.Order.Stage = fetching
	table := func(yield func([]string) bool) {
		for _, cell := range slices.Concat([]string{"id"}, ids) {
			if !yield([]string{cell}) {
				return
			}
		}
	}
	return Answer{Next: Fetch}, format.Replace(l.folder.path("wanted.parquet"), func(w io.Writer) error {
		return format.WriteParquet(w, table, func(string) format.CellType { return format.TextCells })
	})
}

// particulars are examples and figures. The last group is any other quotation, such as a column's name.
var particulars = regexp.MustCompile(`such as "[^"]*"|first is "[^"]*"|[\d.,%]+(?: \pL+)?|("[^"]*")`)

// gistOf leaves out what differs between the shards' warnings of one thing.
func gistOf(warning string) string { return particulars.ReplaceAllString(warning, "$1") }

// hear passes on the shards' reports one at a time, and shows each of their warnings once.
func (l *leader) hear(m *memory, take func(shard int, r *report)) error {
	var first []string
	alike := map[string]int{}
	for number := range l.Shards {
		var r report
		if err := cmp.Or(l.ctx.Err(), l.Mail.Get(strconv.Itoa(number), &r)); err != nil {
			return fmt.Errorf("shard %d: %w", number, err)
		}
		for _, warning := range r.Warnings {
			gist := gistOf(warning)
			alike[gist]++
			if !slices.Contains(m.Said, gist) {
				m.Said, first = append(m.Said, gist), append(first, warning)
			}
		}
		take(number, &r)
	}
	for _, warning := range first {
		l.Console.Warn("%s (the figures are of one shard; %d of %d say the like)", warning, min(l.Shards, alike[gistOf(warning)]), l.Shards)
	}
	return nil
}
