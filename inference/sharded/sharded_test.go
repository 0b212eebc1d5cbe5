package sharded_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/shard"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/sharded"
)

const nodes, states = 40, 3

// randomField has two tables that are not symmetric, and some evidence.
func randomField() (f inference.Field) {
	random := rand.New(rand.NewPCG(1, 2))
	f.Nodes, f.States = nodes, states
	for range nodes * states {
		f.Node = append(f.Node, random.NormFloat64())
	}
	for range 2 * states * states {
		f.Tables = append(f.Tables, 1.5*random.NormFloat64())
	}
	for range 3 * nodes {
		ends := random.Perm(nodes)
		f.Source, f.Target, f.TableOf = append(f.Source, int32(ends[0])), append(f.Target, int32(ends[1])), append(f.TableOf, random.Int32N(2))
	}
	f.Evidence = slices.Repeat([]int32{inference.Free}, nodes)
	f.Evidence[3], f.Evidence[17] = 0, 2
	f.Rho = f.CountingNumbers(nil, nil, 0.25)
	return f
}

type part struct {
	sharded.Field
	arcs  *shard.Arcs
	nodes []int
	state sharded.State
}

func cut(t *testing.T, f inference.Field, number, shards int) *part {
	p := &part{Field: sharded.Field{States: states}}
	own, whole := &data.Graph{}, &data.Graph{Edges: data.Edges{Source: f.Source, Target: f.Target}}
	for node := range nodes {
		id := strconv.Itoa(node)
		whole.IDs = append(whole.IDs, id)
		if shard.Of(id, shards) == number {
			own.IDs, p.nodes = append(own.IDs, id), append(p.nodes, node)
			p.Node, p.Evidence = append(p.Node, f.Node[node*states:][:states]...), append(p.Evidence, f.Evidence[node])
		}
	}
	for edge := range f.Source {
		whole.Edges.Type = append(whole.Edges.Type, int32(edge)) // so that an arc tells its edge
	}
	var err error
	p.arcs, _, err = shard.NewArcs(own, whole, number, shards)
	if err != nil {
		t.Fatal(err)
	}
	p.Tables = f.Tables
	for _, edge := range p.arcs.Type {
		p.TableOf, p.Rho = append(p.TableOf, f.TableOf[edge]), append(p.Rho, f.Rho[edge])
	}
	return p
}

func TestRoundsReachTheMarginalsOfTheWholeField(t *testing.T) {
	f := randomField()
	want, err := inference.Marginals(t.Context(), f, inference.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	for _, shards := range []int{1, 2, 5} {
		var parts []*part
		var boxes []shard.Mail
		outbox := t.TempDir()
		for number := range shards {
			parts = append(parts, cut(t, f, number, shards))
			boxes = append(boxes, shard.Mail{Inbox: t.TempDir(), Outbox: outbox, Address: strconv.Itoa(number)})
		}
		for range 60 {
			for at, p := range parts {
				p.state, _, err = p.Round(t.Context(), p.arcs, p.state, boxes[at])
				if err != nil {
					t.Fatal(err)
				}
			}
			deliver(t, outbox, boxes)
		}
		for _, p := range parts {
			marginals := sharded.Marginals(p.state.Beliefs, states)
			for at, node := range p.nodes {
				got, want := marginals[at*states:][:states], want.Marginals[node*states:][:states]
				if !floats.EqualApprox(got, want, 1e-4) {
					t.Errorf("with %d shards, node %d has %v, want %v", shards, node, got, want)
				}
			}
		}
	}
}

func deliver(t *testing.T, outbox string, boxes []shard.Mail) {
	letters, _ := os.ReadDir(outbox)
	for _, letter := range letters {
		to, name, _ := strings.Cut(letter.Name(), ".")
		number, _ := strconv.Atoi(to)
		if err := os.Rename(filepath.Join(outbox, letter.Name()), filepath.Join(boxes[number].Inbox, name)); err != nil {
			t.Fatal(err)
		}
	}
}
