package certify

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model"
)

// sample is the labelled part of a population.
type sample struct {
	nodes, labels []int32
	others        []int32 // the rest of the population

	ticket, labelsHash string // of an audit
}

func (t sample) audited() bool { return t.ticket != "" }

// reserved reports whether a node's label made the model, or was set aside to.
func reserved(b *model.Binding, node int) bool {
	return b.Used[node] != data.NoSplit || b.Splits[node] == data.Train || b.Splits[node] == data.Validation
}

func testSample(p *model.Prediction) (test sample) {
	for node, label := range p.Labels {
		if label != data.Unlabelled && p.Splits[node] == data.Test {
			test.nodes = append(test.nodes, int32(node))
			test.labels = append(test.labels, label)
		} else if !reserved(p.Binding, node) && p.Evidence[node] == inference.Free {
			test.others = append(test.others, int32(node))
		}
	}
	return test
}

// errors counts the wrong guesses, and gives their rate: the sum of their
// weights, or if there are none their share.
func (t sample) errors(weights []float64, guess func(node int32) int32) (errors int, rate float64) {
	for at, node := range t.nodes {
		if guess(node) == t.labels[at] {
			continue
		}
		errors++
		if weights != nil {
			rate += weights[at]
		}
	}
	if weights == nil {
		return errors, float64(errors) / float64(len(t.nodes))
	}
	return errors, min(1, rate)
}

func (t sample) unknownClasses() string {
	unknown := 0
	for _, label := range t.labels {
		if label == model.Unseen {
			unknown++
		}
	}
	if unknown == 0 {
		return ""
	}
	return "a class that the model lacks counts as an error and as a miss for every class, and was given to " + count(unknown, "node")
}

// freshness checks that the sample's labels had no part in the predictions.
func (s *certifier) freshness(test sample) []Premise {
	var used, evidence int
	for _, node := range test.nodes {
		if s.Used[node] != data.NoSplit {
			used++
		}
		if s.Evidence[node] != inference.Free {
			evidence++
		}
	}
	fresh := Premise{Name: "the model was not trained, tuned or calibrated on a test label", Status: Checked}
	if doubt := s.untraced(); doubt != "" {
		fresh = assume(fresh.Name, doubt)
	}
	return []Premise{
		check("there are test labels", len(test.nodes) > 0, "no labelled node is in the test split"),
		fresh.unless(used > 0, "the model was trained, tuned or calibrated on %s of the test split (if equal ids are a coincidence, say so with --new-graph)", count(used, "node")),
		check("no test label is evidence", evidence == 0, "the predictions were given %s as evidence", count(evidence, "test label")),
	}
}

// untraced says why a node whose label made the model may be in the data under
// another id. It is empty if all of them were found.
func (s *certifier) untraced() string {
	if s.Options.NewGraph {
		return "the graph was declared new, so its ids were not compared with those that the model used"
	}
	used := s.Model.LabelsUsed()
	found := len(s.Used) - occurrences(s.Used, data.NoSplit)
	if found >= used {
		return ""
	}
	return fmt.Sprintf("the data lacks %s of the %s whose labels made the model, and those nodes may be here under other ids", humanize.Comma(int64(used-found)), count(used, "id"))
}

// testGraphs reports whether the split is by graph. If so, it checks that no test
// graph holds a training label, a validation label or evidence.
func (s *certifier) testGraphs(test sample) (bool, []Premise) {
	made := mixingOf(s.Graph, test.nodes, func(node int) bool { return reserved(s.Binding, node) })
	if test.audited() || s.Graph.ExampleOf == nil || (made.graphs != nil && !made.slight()) {
		return false, nil
	}
	given := mixingOf(s.Graph, test.nodes, func(node int) bool { return s.Evidence[node] != inference.Free })
	return true, []Premise{made.premise("test", "training or validation").unless(made.graphs == nil && given.graphs != nil,
		"the split is by graph, but %s holds both test nodes and evidence, which a new graph would lack (use --evidence train or none)", given.named())}
}
