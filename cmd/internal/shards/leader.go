package shards

import (
	"context"
	"fmt"
	"io"
	"os"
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

// memory is the state that a leader saves between its turns.
type memory struct {
	Order         order // the last one
	ShownWarnings []warningKey
}

// begin returns the leader, and loads its saved state unless this is its first turn.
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
	table := format.Output{Rows: len(ids), Columns: []format.OutputColumn{{Name: "id", Text: func(row int) string { return ids[row] }}}}
	path := l.folder.path("wanted.parquet")
	return Answer{Next: Fetch}, format.Replace(path, func(w io.Writer) error {
		_, err := format.WriteTable(w, path, table)
		return err
	})
}

// warningKey is the same for all shards' warnings of one thing, whose figures and examples differ.
type warningKey struct{ Code, Subject string }

func keyOf(w data.Warning) warningKey { return warningKey{w.Code, w.Subject} }

// collectReports passes on the shards' reports one at a time, and shows each of their warnings once.
func (l *leader) collectReports(m *memory, take func(shard int, r *report)) error {
	var unshown []data.Warning
	counts := map[warningKey]int{}
	for number := range l.Shards {
		if err := l.ctx.Err(); err != nil {
			return err
		}
		var r report
		if err := l.Mail.Get(strconv.Itoa(number), &r); err != nil {
			return fmt.Errorf("shard %d: %w", number, err)
		}
		for _, warning := range r.Warnings {
			key := keyOf(warning)
			counts[key]++
			if !slices.Contains(m.ShownWarnings, key) {
				m.ShownWarnings = append(m.ShownWarnings, key)
				unshown = append(unshown, warning)
			}
		}
		take(number, &r)
	}
	for _, warning := range unshown {
		l.Console.Warn("%s (the figures are of one shard; %d of %d say the like)", warning, min(l.Shards, counts[keyOf(warning)]), l.Shards)
	}
	return nil
}
