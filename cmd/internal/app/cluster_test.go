package app

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/cmd/internal/shards"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/data/shard"
)

// tables are a graph's rows, under their headers. The id and the label come first, as do the ends.
type tables struct {
	nodes, edges [][]string
	truth        []string
}

type trait int

const (
	plain     trait = 0
	withSplit trait = 1 << iota
	rich            // text ids, a category, blanks, and edges with types, weights, amounts and repeats
	twisted         // the features need trees
	wordy           // there is a column of text
	dense           // too many edges for learned messages
)

// planted has three classes, and labels on half of its nodes. A larger one has the nodes of a smaller.
func planted(size int, traits trait) (g tables) {
	random := rand.New(rand.NewPCG(1, 2))
	has := func(t trait) bool { return traits&t != 0 }
	cells := func(row []string, t trait, more ...string) []string {
		if has(t) {
			return append(row, more...)
		}
		return row
	}
	id := func(node int) string {
		return cells([]string{fmt.Sprint(node)}, rich, fmt.Sprintf("né %x", node))[min(1, int(traits&rich))]
	}
	g.nodes = [][]string{cells(cells(cells([]string{"id", "label", "x0", "x1"}, rich, "region"), wordy, "text"), withSplit, "split")}
	for node := range size {
		class := node % 3
		x0, x1 := random.NormFloat64()+1.8*float64(class%2), random.NormFloat64()+1.8*float64(class/2)
		if has(twisted) && random.IntN(2) == 0 {
			x0, x1 = -x0, -x1
		}
		g.truth = append(g.truth, string(rune('a'+class)))
		label, split := g.truth[node], []string{"train", "train", "train", "val", "test"}[random.IntN(5)]
		if random.IntN(2) == 0 {
			label, split = "", ""
		}
		words := "about the"
		for range 6 {
			words += " " + string([]rune{'w', rune('a' + random.IntN(20)), rune('a' + random.IntN(20) + class*random.IntN(2))})
		}
		row := []string{id(node), label, fmt.Sprintf("%.3f", x0), fmt.Sprintf("%.3f", x1)}
		if has(rich) && node%17 == 0 {
			row[3] = ""
		}
		g.nodes = append(g.nodes, cells(cells(cells(row, rich, []string{"north", "south", ""}[random.IntN(3)]), wordy, words), withSplit, split))
	}
	g.edges = [][]string{cells([]string{"source", "target"}, rich, "type", "weight", "amount")}
	for range size * len(cells([]string{"", ""}, dense, make([]string, 16)...)) {
		source, target, kind := random.IntN(size), random.IntN(size), "pays"
		if agrees := 0.75 - 0.6*float64(min(1, traits&dense)); random.Float64() < agrees {
			target = (target/3*3 + source%3) % size
		}
		if random.IntN(3) == 0 {
			kind = "knows"
		}
		g.edges = append(g.edges, cells([]string{id(source), id(target)}, rich, kind, fmt.Sprint(1+random.IntN(4)), fmt.Sprint(random.IntN(100))))
	}
	if has(rich) {
		g.edges = append(g.edges, g.edges[1:20]...)
	}
	return g
}

func writeRows(t *testing.T, path string, rows [][]string) {
	t.Helper()
	var content bytes.Buffer
	err := errors.Join(csv.NewWriter(&content).WriteAll(rows), os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content.Bytes(), 0o666))
	if err != nil {
		t.Fatal(err)
	}
}

func (g tables) save(t *testing.T) string {
	folder := t.TempDir()
	writeRows(t, filepath.Join(folder, "nodes.csv"), g.nodes)
	if g.edges != nil {
		writeRows(t, filepath.Join(folder, "edges.csv"), g.edges)
	}
	return folder
}

func tryRun(t *testing.T, line ...string) (printed, said string, status int) {
	var stdout, stderr strings.Builder
	status = Run(t.Context(), "", line, &stdout, &stderr)
	return stdout.String(), stderr.String(), status
}

func mustRun(t *testing.T, line ...string) string {
	t.Helper()
	printed, said, status := tryRun(t, line...)
	if status != 0 {
		t.Fatalf("%s: %s", line, said)
	}
	return printed
}

// cluster does in a plain loop what Spark does for a job.
type cluster struct {
	*testing.T
	tables
	work    string
	shards  int
	repeats bool            // every step is taken twice
	said    strings.Builder // warnings
	mail    map[string]map[string][]byte
}

func newCluster(t *testing.T, g tables, count int, model string) *cluster {
	c := &cluster{T: t, tables: g, work: t.TempDir(), shards: count, mail: map[string]map[string][]byte{}}
	writeRows(t, filepath.Join(c.work, "head", "nodes"), g.nodes[:min(len(g.nodes), 1000)])
	if g.edges != nil {
		writeRows(t, filepath.Join(c.work, "head", "blank"), g.edges[:1])
	}
	if model != "" {
		content, err := os.ReadFile(model)
		c.check(errors.Join(err, os.WriteFile(filepath.Join(c.work, "model"), content, 0o666)))
	}
	return c
}

func (c *cluster) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// call runs a command on an inbox, and posts its outbox.
func (c *cluster) call(inbox map[string][]byte, line ...string) (string, error) {
	mail := filepath.Join(c.work, "mail")
	c.check(errors.Join(os.RemoveAll(mail), os.MkdirAll(filepath.Join(mail, "inbox"), 0o777), os.Mkdir(filepath.Join(mail, "outbox"), 0o777)))
	for name, content := range inbox {
		c.check(os.WriteFile(filepath.Join(mail, "inbox", name), content, 0o666))
	}
	printed, said, status := tryRun(c.T, append(line, c.work, mail)...)
	if status != 0 {
		return "", fmt.Errorf("%s(status %d)", said, status)
	}
	c.said.WriteString(said)
	letters, err := os.ReadDir(filepath.Join(mail, "outbox"))
	c.check(err)
	for _, letter := range letters {
		to, name, _ := strings.Cut(letter.Name(), ".")
		if c.mail[to] == nil {
			c.mail[to] = map[string][]byte{}
		}
		c.mail[to][name], err = os.ReadFile(filepath.Join(mail, "outbox", letter.Name()))
		c.check(err)
	}
	return printed, nil
}

func (c *cluster) lead(command string, flags ...string) (map[string]any, error) {
	for {
		inbox := c.mail["leader"]
		delete(c.mail, "leader")
		printed, err := c.call(inbox, slices.Concat([]string{command, "--quiet", "--shards", fmt.Sprint(c.shards)}, flags)...)
		if err != nil {
			return nil, err
		}
		var answer shards.Answer
		c.check(json.Unmarshal([]byte(printed), &answer))
		switch answer.Next {
		case shards.Done:
			return answer.Result.(map[string]any), nil
		case shards.Fetch:
			c.fetch()
			continue
		case shards.Deal:
			c.deal("nodes", c.nodes, 1)
			c.deal("edges", c.edges, 2)
		}
		if err := c.exchange(); err != nil {
			return nil, err
		}
	}
}

func (c *cluster) mustLead(command string, flags ...string) map[string]any {
	c.Helper()
	result, err := c.lead(command, flags...)
	c.check(err)
	return result
}

func (c *cluster) exchange() error {
	received := c.mail
	c.mail = map[string]map[string][]byte{"leader": received["leader"]}
	for number := range c.shards {
		inbox := received[strconv.Itoa(number)]
		if inbox == nil {
			inbox = map[string][]byte{}
		}
		inbox["order"] = received["all"]["order"]
		for again := true; ; again = false {
			if _, err := c.call(inbox, "shard-step", "--shard", strconv.Itoa(number)); err != nil {
				return err
			}
			if !again || !c.repeats {
				break
			}
		}
	}
	return nil
}

func (c *cluster) deal(kind string, rows [][]string, ids int) {
	dealt := map[int][][]string{}
	for _, row := range rows[min(1, len(rows)):] {
		for _, number := range slices.Compact([]int{shard.Of(row[0], c.shards), shard.Of(row[ids-1], c.shards)}) {
			dealt[number] = append(dealt[number], row)
		}
	}
	for number, own := range dealt {
		writeRows(c.T, filepath.Join(c.work, kind, fmt.Sprint("ballast_shard=", number), "part-0.csv"), slices.Concat(rows[:1], own))
	}
}

func (c *cluster) fetch() {
	wanted := c.read(filepath.Join(c.work, "wanted.parquet"), "id")
	rows := slices.DeleteFunc(slices.Clone(c.nodes[1:]), func(row []string) bool { return wanted[row[0]] == nil })
	writeRows(c.T, filepath.Join(c.work, "fetched"), slices.Concat(c.nodes[:1], rows))
}

// read returns some columns of a table, by the first.
func (c *cluster) read(path string, columns ...string) map[string][]string {
	table, err := format.Options{}.ReadTable(c.Context(), path, columns...)
	c.check(err)
	rows := map[string][]string{}
	for _, row := range table.Rows {
		rows[row.Cells[0]] = row.Cells
	}
	return rows
}

func (c *cluster) predictions(columns ...string) map[string][]string {
	return c.read(filepath.Join(c.work, "predictions"), columns...)
}
