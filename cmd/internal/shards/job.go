// Package shards trains, predicts and certifies on a graph that no process holds whole.
//
// A job is a leader and its shards, which take turns. The leader sends one order to all
// shards; each takes a step, and sends messages to its peers and a report to the leader.
// Both are pure functions of their inbox and of the job's folder, so either may be repeated.
// Whatever runs them, such as Spark, carries the mail and does what an [Answer] says.
//
// The folder, which every process can reach, holds:
//
//	model                          to apply, or as it was trained
//	head/nodes                     the first rows of the nodes
//	head/blank                     the edge table with no rows; absent if there are no edges
//	nodes/ballast_shard=K          the rows of the nodes of shard K; absent if it has none
//	edges/ballast_shard=K          likewise, those of the edges that meet them
//	wanted.parquet, fetched        some ids, and the rows of their nodes
//	state                          what a shard has worked out once and for all
//	predictions                    a Parquet file from each shard
package shards

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/inference/sharded"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/model"
	"github.com/ballast-ml/ballast/model/provenance"
)

// Next is what is to be done before the leader's next turn.
type Next string

// The things to do.
const (
	Deal     Next = "deal"     // write the shards' tables, and then as for Exchange
	Exchange Next = "exchange" // run a step on every shard
	Fetch    Next = "fetch"    // write the rows of the wanted nodes
	Done     Next = "done"
)

// Answer ends a turn of the leader.
type Answer struct {
	Next    Next     `json:"next"`
	Columns *Columns `json:"columns,omitempty"` // with Deal
	Result  any      `json:"result,omitempty"`  // with Done
}

// The addresses of the mail, beside the shards' numbers.
const leaderAddress, everyShard = "leader", "all"

// protocol changes with the orders, the reports or the messages.
const protocol = 3

// mostLabels bounds what the leader holds of the whole graph, and the size of a model.
const mostLabels = 5_000_000

func checkLabels(labels int) error {
	if labels > mostLabels {
		return fmt.Errorf("%d labels are more than the limit of %d on shards; keep a uniform sample of them, and leave the others blank", labels, mostLabels)
	}
	return nil
}

// stage names a step.
type stage string

// order is all that a step knows of its job.
type order struct {
	Protocol int
	Stage    stage
	Shards   int

	Reading   data.Reading
	HasSplits bool // some shard has a split

	Options model.Options
	Linear  bool
	List    listOrder
	Accepts bool         // the predictions get the column accepted
	Last    *sample.Rank // the last node to accept

	Sample sampleOrder
}

// report is a shard's answer to an order. A stage fills in one part, and a shard without nodes none.
type report struct {
	Warnings []data.Warning

	Facts    facts
	Progress sharded.Progress
	Rows     rows
	Tally    sample.Tally

	Survey  survey
	Roster  provenance.Roster
	Sizes   sizes
	Excerpt excerpt
}

func (r *report) warn(warnings ...data.Warning) { r.Warnings = append(r.Warnings, warnings...) }

// folder is that of a job.
type folder string

func (f folder) path(names ...string) string {
	return filepath.Join(string(f), filepath.Join(names...))
}

// find returns a path, or "" if nothing is there.
func (f folder) find(names ...string) string {
	if _, err := os.Stat(f.path(names...)); os.IsNotExist(err) {
		return ""
	}
	return f.path(names...)
}

func (f folder) table(kind string, shard int) string {
	return f.find(kind, fmt.Sprint("ballast_shard=", shard))
}

// save writes a file of the state. A repeated step writes the same again, whole or not at all.
func (f folder) save(name string, value any) error {
	if err := os.MkdirAll(f.path("state"), 0o777); err != nil {
		return err
	}
	return format.Replace(f.path("state", name), func(w io.Writer) error { return gob.NewEncoder(w).Encode(value) })
}

func (f folder) load(name string, value any) error {
	file, err := os.Open(f.path("state", name))
	if err != nil {
		return err
	}
	defer file.Close()
	return gob.NewDecoder(bufio.NewReader(file)).Decode(value)
}

func (f folder) model(linear bool) (*model.Model, error) {
	file, err := os.Open(f.path("model"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err := model.Load(file)
	if err != nil || !linear {
		return m, err
	}
	if m.Linear() == nil {
		return nil, model.ErrNoLinear
	}
	return m.Linear(), nil
}

// uniform returns a number in (0, 1) that looks random, and depends only on its arguments.
func uniform(seed uint64, words ...string) float64 {
	text := binary.LittleEndian.AppendUint64(make([]byte, 0, 64), seed)
	for _, word := range words {
		text = append(append(text, word...), 0)
	}
	sum := sha256.Sum256(text)
	return (float64(binary.LittleEndian.Uint64(sum[:])>>12) + 0.5) / (1 << 52)
}
