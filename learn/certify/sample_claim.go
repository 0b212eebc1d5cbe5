package certify

// The premises of a claim that rests on a sample, and the words for what it speaks of.

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model"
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
	tested := check("there are test labels", len(test.nodes) > 0, "no labelled node%s is in the test split", among(s.Binding))
	tested = tested.unless(s.training.Refit && len(test.nodes) == 0, "%v", model.ErrRefit)
	heard := test.isRevealed(s.Binding) && slices.ContainsFunc(test.nodes, func(node int32) bool { return s.Late(int(node)) && !s.Later[node] })
	return []Premise{
		tested.unless(s.OtherRows && len(test.nodes) == 0, "%v", model.ErrOtherRows),
		fresh.unless(used > 0, "the model was trained, tuned or calibrated on %s of the test split (if equal ids are a coincidence, say so with --new-graph)", count(used, "node")),
		check("no test label is evidence", evidence == 0, "the predictions were given %s as evidence", count(evidence, "test label")).
			unless(heard, "the later test nodes were given earlier test labels as evidence (use --evidence train, here and in predict)"),
	}
}

// untraced says why a node whose label made the model may be in the data under
// another id. It is empty if all of them were found.
func (s *certifier) untraced() string {
	if s.Options.NewGraph {
		return "the graph was declared new, so its ids were not compared with those that the model used"
	}
	if s.OtherRows {
		return "the ids that the model used stand at other rows here"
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

// among follows the word "nodes" in a claim, and names their population.
func among(b *model.Binding) string {
	if b.Options.Among == nil {
		return ""
	}
	return " among " + b.Options.Among.Name
}

// spokenFor describes the nodes outside the sample.
func (s *certifier) spokenFor() string {
	if s.test.audited() {
		return "the other " + count(s.test.outside(), "unlabelled node") + among(s.Binding)
	}
	return "the " + count(s.test.outside(), "node") + among(s.Binding) + " whose labels were not used"
}

const (
	breaks = "a split by time or by class, or labels that someone chose to collect, would break it"

	// No check can find a bias that follows the true label, so a claim that rests on the
	// test labels opens with its condition, and ends with the way to be rid of it.
	auditIsKey = " An audit (certify --sample) needs no such condition."
)

// ifRandom is that condition, for a sample of "nodes" or "graphs".
func (s *certifier) ifRandom(units string) string {
	condition := "the test " + units + " were picked at random"
	if s.untraced() != "" {
		condition += " and the model never saw their labels"
	}
	return condition
}

var fixedFirst = assume("the predictions were fixed before the test labels were seen", "keeping the best of several models or samples would break it")

// byNode gives the premises of a sample of nodes, and what the user must vouch for.
func (s *certifier) byNode() (premises []Premise, assumption string) {
	test := s.test
	if test.audited() {
		premises = []Premise{{Name: "the audited nodes are a uniform sample", Status: Checked}, fixedFirst, assume("the audit's labels are true", test.unknownClasses())}
		return premises, "This assumes that the audit's labels are true, and that no other draw was tried and set aside." + s.untracedNote()
	}
	premises = []Premise{s.uniform("the test nodes are a uniform sample", breaks, s.unevenNodes()), fixedFirst}
	population := "all the nodes" + among(s.Binding) + " that did not help to make the model"
	if test.outside() == 0 {
		population = "such nodes"
	} else if len(test.settled) > 0 {
		premises = append(premises, assume("the later labels were chosen without regard to the test nodes",
			"labelling the neighbours of the test nodes, or the likes of their errors, would break it"))
	}
	return premises, "This assumes that the test nodes are a uniform random sample of " + population + "; " + breaks + "." + s.untracedNote()
}

func (s *certifier) untracedNote() string {
	if doubt := s.untraced(); doubt != "" {
		return " It also assumes that the model never saw these labels, which could not be checked: " + doubt + "."
	}
	return ""
}

func (s *certifier) appendedNote() string {
	if s.test.appended == 0 {
		return ""
	}
	return " This leaves out " + count(s.test.appended, "node") + " that came after the " + s.test.origin() + "."
}

// chosenNote says what the labels outside the sample do to a claim.
func (s *certifier) chosenNote() (note string) {
	test, labelled := s.test, 0
	if later := len(test.known) + len(test.settled); later > 0 && test.outside() > 0 {
		note = " This leaves out " + count(later, "node") + " labelled after the test nodes were drawn, and "
		if len(test.settled) == 0 {
			note += "holds however they were chosen."
		} else {
			note += "allows for their having been chosen. But such labels also shaped the predictions, which the proof does not cover."
		}
	}
	if test.removed > 0 && test.outside() > 0 {
		note += " This allows for " + count(test.removed, "node") + " removed from the data after the test nodes were drawn, " +
			"but not for any effect that the choice had on the other predictions."
	}
	note += s.appendedNote()
	if len(test.late) > 0 {
		note += " This leaves out " + count(len(test.late), "node") + " later than every test node, whose predictions use the test labels."
	}
	if test.copies > 0 {
		note += " This counts each row once, and leaves out " + count(test.copies, "copy") + "."
	}
	for _, node := range test.others {
		if s.Labels[node] != data.Unlabelled {
			labelled++
		}
	}
	if labelled > 0 && labelled < test.outside() {
		note += fmt.Sprintf(" This includes %s with a label in no split. If someone chose those, it may not hold for the rest alone; --add-labels allows for that.", count(labelled, "node"))
	}
	return note
}
