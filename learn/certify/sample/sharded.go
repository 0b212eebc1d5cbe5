package sample

import (
	"math"
	"slices"

	"github.com/ballast-ml/ballast/learn/certify/bound"
)

// Unlisted stands for the nodes of a graph on shards that its [Predictions] do not list. The listed
// nodes are those with a label or a part in training; the rest are only counted.
type Unlisted struct {
	Tally Tally

	// Pilot is about a uniform sample of the test nodes and a uniform share, PilotShare, of
	// all the rest, with their features and degrees. If the test nodes are a uniform sample
	// of the graph, they are one of the pilot too, so uniformity is checked there.
	Pilot      *Predictions
	PilotShare float64
}

func (p *Predictions) onShards() bool { return p.Unlisted != nil }

// addUnlisted makes the certificates those that the whole graph would give the same classes.
func (s *Certifier) addUnlisted(u *Unlisted) {
	s.test.unlisted = u.Tally
	s.test.appended += u.Tally.Appended
	s.pilot = FromTests(u.Pilot, s.delta)
	s.pilot.test.removed = int(math.Ceil(u.PilotShare * float64(s.test.removed)))
}

// Tally counts the nodes that the certificates speak for and that are not listed.
type Tally struct {
	Predicted []int // by class
	Runs      []Run // before each of the [Mistakes], and after the last

	Appended int // further nodes, which came after the sample was drawn and are not spoken for
}

// Mistakes returns the ranks of the test nodes that are predicted wrongly, in order.
func Mistakes(listed *Predictions) (ranks []Rank) {
	listed = listed.WithDefaults()
	test := testSample(listed)
	for at, outcome := range test.outcomes(listed.Predicted) {
		if outcome == bound.Wrong {
			ranks = append(ranks, rankOf(listed, test.nodes[at]))
		}
	}
	slices.SortFunc(ranks, Rank.compare)
	return ranks
}

// NewTally counts one shard's nodes. Only the kind Selective needs the mistakes.
func NewTally(p *Predictions, listed []bool, mistakes []Rank) Tally {
	p = p.WithDefaults()
	t := Tally{Predicted: make([]int, len(p.Classes)), Runs: make([]Run, len(mistakes)+1)}
	for node, isListed := range listed {
		if !isListed && p.appended(node) {
			t.Appended++
		}
	}
	for _, node := range testSample(p).others {
		if listed[node] {
			continue
		}
		rank := rankOf(p, node)
		before, _ := slices.BinarySearchFunc(mistakes, rank, Rank.compare)
		t.Predicted[p.Predicted[node]]++
		t.Runs[before].add(runOf(rank))
	}
	return t
}

// Add adds another shard's tally.
func (t *Tally) Add(other Tally) {
	if len(t.Runs) == 0 {
		t.Predicted, t.Runs = make([]int, len(other.Predicted)), make([]Run, len(other.Runs))
	}
	t.Appended += other.Appended
	for class, nodes := range other.Predicted {
		t.Predicted[class] += nodes
	}
	for at, run := range other.Runs {
		t.Runs[at].add(run)
	}
}

func (t Tally) nodes() (total int) {
	for _, nodes := range t.Predicted {
		total += nodes
	}
	return total
}

// LastAccepted returns the rank of the least confident node that Selective accepted, or nil if there is none.
func LastAccepted(d *Decisions) *Rank {
	if d.ranked == nil {
		return nil
	}
	return d.ranked.last
}

// Accept decides one shard's nodes, by the rank that [LastAccepted] gave for the whole graph.
func Accept(p *Predictions, last *Rank) *Decisions {
	p = p.WithDefaults()
	d := &Decisions{Covered: make([]bool, p.Graph.Nodes()), Accepted: make([]bool, p.Graph.Nodes())}
	for _, node := range testSample(p).others {
		d.Covered[node] = true
		d.Accepted[node] = last != nil && rankOf(p, node).compare(*last) <= 0
	}
	return d
}
