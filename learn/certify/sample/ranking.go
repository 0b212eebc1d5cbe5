package sample

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/ballast-ml/ballast/learn/certify/bound"
)

// Rank is a node's place in the order of acceptance.
type Rank struct {
	Confidence float64
	Tie        uint64 // a hash of the id, so that the order owes nothing to the sample
}

func rankOf(p *Predictions, node int32) Rank {
	hash := sha256.Sum256([]byte(p.Graph.IDs[node]))
	return Rank{p.Confidence(int(node)), binary.LittleEndian.Uint64(hash[8:])}
}

// compare puts the more confident first.
func (a Rank) compare(b Rank) int {
	return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), cmp.Compare(a.Tie, b.Tie))
}

// Run is nodes that have no sampled error between them in the order of acceptance.
type Run struct {
	Nodes int
	Doubt float64 // the sum of 1 - confidence
	Last  Rank
}

func runOf(rank Rank) Run { return Run{1, 1 - rank.Confidence, rank} }

func (r *Run) add(other Run) {
	if r.Nodes == 0 || other.Nodes > 0 && r.Last.compare(other.Last) < 0 {
		r.Last = other.Last
	}
	r.Nodes += other.Nodes
	r.Doubt += other.Doubt
}

// ranking lists sampled and unsampled nodes, the most confident first.
type ranking struct {
	entries []entry
	nodes   int   // in the entries
	last    *Rank // of the prefix that was chosen; nil if that is empty

	population, sample int // when the sample was drawn
	delta              float64
}

// entry is one node, or a run of unlisted ones.
type entry struct {
	Run
	node    int32 // -1 for a run
	outcome bound.Outcome
}

// rank ranks the nodes that are predicted as some classes. The departed nodes count only
// towards the population: every error that the band allows may lie among the rest.
func (s *Certifier) rank(test sample, wanted func(class int32) bool) *ranking {
	p := s.Predictions
	r := &ranking{delta: test.share(s.delta)}
	add := func(node int32, outcome bound.Outcome) {
		if wanted(p.Predicted[node]) {
			r.entries = append(r.entries, entry{runOf(rankOf(p, node)), node, outcome})
		}
	}
	for at, outcome := range test.outcomes(p.Predicted) {
		add(test.nodes[at], outcome)
	}
	r.sample = len(r.entries)
	for _, node := range test.others {
		add(node, bound.Unsampled)
	}
	r.nodes = len(r.entries) + test.unlisted.nodes()
	for _, run := range test.unlisted.Runs {
		if run.Nodes > 0 {
			r.entries = append(r.entries, entry{run, -1, bound.Unsampled})
		}
	}
	r.population = r.nodes + test.unpredicted()
	for _, node := range test.labelledLater {
		if wanted(p.Predicted[node]) {
			r.population++
		}
	}
	slices.SortFunc(r.entries, func(a, b entry) int { return a.Last.compare(b.Last) })
	return r
}

// prefixes returns those of a band. Their Length counts entries, and Unsampled nodes.
func (r *ranking) prefixes(band bound.Band) []bound.Prefix {
	outcomes := make([]bound.Outcome, len(r.entries))
	for at, e := range r.entries {
		outcomes[at] = e.outcome
	}
	prefixes := band.Prefixes(outcomes)
	seen, further := 0, 0
	for at, prefix := range prefixes {
		for ; seen < prefix.Length; seen++ {
			further += r.entries[seen].Nodes - 1
		}
		prefixes[at].Unsampled += further
	}
	return prefixes
}
