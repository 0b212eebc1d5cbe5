package certify

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
)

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
