package compare

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// Difference says: with probability at least 1 - Delta, the accuracy of marginal
// inference less that of MAP lies from Low to High, on the nodes that the holdout
// certificate speaks for. Its premises are that certificate's.
type Difference struct {
	Low   eval.Number `json:"low"` // both are undefined unless it is Valid
	High  eval.Number `json:"high"`
	Delta float64     `json:"delta"`
	Valid bool        `json:"valid"`

	// Claim says what is certified or, if it is not valid, why nothing is.
	Claim      string            `json:"claim"`
	Assumption string            `json:"assumption,omitempty"`
	Premises   []certify.Premise `json:"premises"`

	condition, promise string // the two parts of a valid claim
	note               string // the assumption, as the comparison's notes give it
}

// interval bounds a difference in accuracy.
type interval struct {
	low, high float64
	about     string // the nodes that it speaks for
}

// errPopulation keeps a difference from speaking for other nodes than the holdout certificate does.
var errPopulation = errors.New("the holdout certificate speaks for other nodes than were compared")

// certifyDifference compares the marginal decoder's prediction with MAP's classes.
func (s *study) certifyDifference(p *model.Prediction, joint []int32, paired *eval.Pairing) (Difference, error) {
	d := Difference{Low: claim.Undefined, High: claim.Undefined, Delta: s.delta, Premises: []certify.Premise{}}
	if paired == nil {
		d.Claim = claim.Nothing("no labelled node is in the test split")
		return d, nil
	}
	certifier := sample.FromTests(frommodel.Prediction(p), s.delta)
	holdout, err := certifier.Holdout()
	if err != nil {
		return d, err
	}
	d.Claim, d.Premises, s.refutation = holdout.Text, holdout.Premises, holdout.Refutation
	if !holdout.Valid {
		return d, nil
	}

	// Each end needs one bound on the wins and one on the losses, so there are four.
	each := s.delta / 4
	var found interval
	in := holdout.Inputs.(*sample.HoldoutInputs)
	switch in.Method {
	case sample.Hypergeometric:
		others, disputed := len(certifier.Others()), countDisputed(certifier.Others(), p.Predicted, joint)
		if in.Sample != len(s.tested) || in.Population != in.Sample+others || in.Departed > 0 {
			err = errPopulation
			break
		}
		found, err = amongOthers(*paired, disputed, others, 2*each)
	case sample.ClopperPearson:
		found, err = inPopulation(*paired, len(s.tested), each)
	case sample.ByGraph:
		found, err = onNewGraph(s.graphRates(p.Predicted, joint), each)
	default:
		err = errPopulation
	}
	if errors.Is(err, errPopulation) {
		d.Claim = claim.Nothing(err.Error())
		return d, nil
	}
	d.Low, d.High, d.Valid = eval.Number(found.low), eval.Number(found.high), true
	d.Assumption, d.note = holdout.Assumption("This"), holdout.Assumption("The certified difference")
	d.condition = cmp.Or(holdout.Condition, "If the test nodes were picked at random")
	d.promise = fmt.Sprintf("with %s confidence, the accuracy of marginal inference less that of MAP is %v.", words.Confidence(s.delta), found)
	if err == nil && in.NewNodesBound > 0 { // as the holdout certificate does, a statement apart
		found, err = inPopulation(*paired, len(s.tested), each)
		d.promise += fmt.Sprintf(" So few nodes say little about the decoders: it is %v.", found)
	}
	if in.Appended > 0 {
		d.promise += " This leaves out " + words.Count(in.Appended, "node") + " that came after the test nodes were chosen."
	}
	d.Claim = d.condition + ", then " + d.promise
	return d, err
}

// String rounds outward.
func (i interval) String() string {
	return fmt.Sprintf("between %s and %s points %s", points(-bound.RoundUp(-i.low, 3)), points(bound.RoundUp(i.high, 3)), i.about)
}

func points(share float64) string {
	if share == 0 {
		return "0"
	}
	return fmt.Sprintf("%+.1f", 100*share)
}

// countDisputed counts the nodes on which two labellings differ.
func countDisputed(nodes, first, second []int32) (disputed int) {
	for _, node := range nodes {
		if first[node] != second[node] {
			disputed++
		}
	}
	return disputed
}

// amongOthers bounds the difference on the nodes outside the sample, each end at delta.
// Agreements cancel, and the disputed test nodes are a uniform sample of all disputed nodes.
func amongOthers(tested eval.Pairing, disputed, others int, delta float64) (interval, error) {
	var failure error
	lead := func(wins, losses int) float64 {
		gain, err := bound.Gain(tested.Disagreements+disputed, tested.Disagreements, wins, losses, delta)
		failure = cmp.Or(failure, err)
		return float64(gain) / float64(others)
	}
	low, high := lead(tested.OnlyFirst, tested.OnlySecond), 0-lead(tested.OnlySecond, tested.OnlyFirst)
	return interval{low, high, "on the " + words.Count(others, "node") + " whose labels were not used"}, failure
}

// inPopulation is for a sample that leaves no node out. It bounds the chances of a win and of a loss.
func inPopulation(tested eval.Pairing, nodes int, delta float64) (interval, error) {
	most := func(marked float64) (float64, error) { return bound.ClopperPearson(nodes, int(marked), delta) }
	return fromRates(most, float64(tested.OnlyFirst), float64(tested.OnlySecond), float64(nodes),
		"on a much larger population from which the test nodes were drawn at random")
}

// onNewGraph is for a split by graph. Each graph's share of wins, or of losses, is an independent draw in [0, 1].
func onNewGraph(r rates, delta float64) (interval, error) {
	most := func(mean float64) (float64, error) { return bound.InverseKL(mean, -math.Log(delta)/float64(r.graphs)) }
	return fromRates(most, r.wins, r.losses, 1, "in expectation on a new graph from the same source")
}

// fromRates bounds the rate of wins less that of losses, given an upper bound on the
// rate of anything that was seen so much out of a whole.
func fromRates(most func(seen float64) (float64, error), wins, losses, whole float64, about string) (interval, error) {
	var highest [4]float64
	for at, seen := range []float64{wins, whole - wins, losses, whole - losses} {
		var err error
		highest[at], err = most(seen)
		if err != nil {
			return interval{}, err
		}
	}
	return interval{1 - highest[1] - highest[2], highest[0] - (1 - highest[3]), about}, nil
}

// rates are means, over the test graphs, of the share of a graph's test nodes that only one decoder gets right.
type rates struct {
	graphs       int
	wins, losses float64
}

func (s *study) graphRates(first, second []int32) (r rates) {
	members := make([][]int32, len(s.Graph.Examples))
	for _, node := range s.tested {
		example := s.Graph.ExampleOf[node]
		members[example] = append(members[example], node)
	}
	for _, nodes := range members {
		if len(nodes) == 0 {
			continue
		}
		paired := eval.PairedTest(s.Labels, first, second, nodes)
		r.graphs++
		r.wins += float64(paired.OnlyFirst) / float64(len(nodes))
		r.losses += float64(paired.OnlySecond) / float64(len(nodes))
	}
	r.wins /= float64(r.graphs)
	r.losses /= float64(r.graphs)
	return r
}
