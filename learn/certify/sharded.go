package certify

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/model"
)

// Sharded is a prediction on a graph that no process holds whole.
type Sharded struct {
	// Listed is about the nodes of [model.Shard.Listed], and Unlisted counts the others.
	Listed   *model.Prediction
	Unlisted Tally

	// Pilot is about a uniform sample of the test nodes and a uniform share, PilotShare, of
	// all the rest, with their features and degrees. If the test nodes are a uniform sample
	// of the graph, they are one of the pilot too, so uniformity is checked there.
	Pilot      *model.Prediction
	PilotShare float64

	DataHash string
}

// Tally counts the nodes that the certificates speak for and that are not listed.
type Tally struct {
	Predicted []int // by class
	Runs      []Run // before each of the [Mistakes], and after the last

	Appended int // further nodes, which they do not speak for; see [model.Binding.Appended]
}

// Mistakes returns the ranks of the test nodes that are predicted wrongly, in order.
func Mistakes(listed *model.Prediction) (ranks []Rank) {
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
func NewTally(p *model.Prediction, listed []bool, mistakes []Rank) Tally {
	t := Tally{Predicted: make([]int, len(p.Grounding.Template.Classes)), Runs: make([]Run, len(mistakes)+1)}
	for node, isListed := range listed {
		if !isListed && p.Appended(node) {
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

// withoutAudits gives the remedy that shards have in place of an audit.
var withoutAudits = strings.NewReplacer(auditIsKey, "", auditSettles, relabel, drawAudit, relabel)

const relabel = "label a uniform sample of the unlabelled nodes, mark those as test and the earlier labels as train or val in a split column, and train again"

// Certify gives the Holdout certificate and, if maxError is not 0, the Selective one. They are
// those that [Certify] would give the same classes. It also returns the rank of the last
// node to accept, for [Accept]; that is nil if there is none.
func (s Sharded) Certify(delta, maxError float64) (*Report, *Rank, error) {
	options := Options{Delta: delta, MaxError: maxError}
	if err := options.Validate(); err != nil {
		return nil, nil, err
	}
	test, pilot := testSample(s.Listed), testSample(s.Pilot)
	test.unlisted = s.Unlisted
	test.appended += s.Unlisted.Appended
	pilot.removed = int(math.Ceil(s.PilotShare * float64(test.removed)))
	whole := newCertifier(s.Listed, test, options)
	whole.pilot = newCertifier(s.Pilot, pilot, options)
	report := whole.newReport(noStability)
	for _, d := range []definition{holdoutKind, selectiveKind} {
		if !whole.wants(d) {
			continue
		}
		c, err := d.certify(whole, context.Background())
		if err != nil {
			return nil, nil, err
		}
		c.Claim = withoutAudits.Replace(c.Claim)
		for at, premise := range c.Premises {
			c.Premises[at].Detail = withoutAudits.Replace(premise.Detail)
		}
		report.Certificates = append(report.Certificates, whole.stamp(c, d, s.DataHash))
	}
	whole.chooseHeadline(report)
	if ranked := whole.decisions.ranked; ranked != nil {
		return report, ranked.last, nil
	}
	return report, nil, nil
}

// Accept decides one shard's nodes, by the rank that [Sharded.Certify] returned.
func Accept(p *model.Prediction, last *Rank) *Decisions {
	d := &Decisions{Covered: make([]bool, p.Graph.Nodes()), Accepted: make([]bool, p.Graph.Nodes())}
	for _, node := range testSample(p).others {
		d.Covered[node] = true
		d.Accepted[node] = last != nil && rankOf(p, node).compare(*last) <= 0
	}
	return d
}
