package sample

// The premises of a claim that rests on a sample, and the words for what it speaks of.

import (
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/internal/graphs"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// freshness checks that the sample's labels had no part in the predictions.
func (s *Certifier) freshness(test sample) []claim.Premise {
	var used, evidence int
	for _, node := range test.nodes {
		if s.Used[node] != data.NoSplit {
			used++
		}
		if s.Evidence[node] != inference.Free {
			evidence++
		}
	}
	fresh := claim.Holds("the model was not trained, tuned or calibrated on a test label")
	if doubt := s.whyUntraced(); doubt != "" {
		fresh = claim.Assume(fresh.Name, doubt)
	}
	tested := claim.Check("there are test labels", len(test.nodes) > 0, "no labelled node%s is in the test split", s.among())
	tested = tested.Unless(s.WhyNoTests != nil && len(test.nodes) == 0, "%v", s.WhyNoTests)
	leaked := test.isRevealed(s.Predictions) && slices.ContainsFunc(test.nodes, func(node int32) bool { return s.Late[node] && !s.Later[node] })
	hidden := claim.Holds("no test label is evidence")
	if s.Predictor.isOpaque() {
		hidden = claim.Assume(hidden.Name, "a test label among the model's inputs, as in label propagation, would break it")
	}
	return []claim.Premise{
		tested,
		fresh.Unless(used > 0, "the model was trained, tuned or calibrated on %s of the test split (if equal ids are a coincidence, say so with --new-graph)", words.Count(used, "node")),
		hidden.Unless(evidence > 0, "the predictions were given %s as evidence", words.Count(evidence, "test label")).
			Unless(leaked, "the later test nodes were given earlier test labels as evidence (use --evidence train, here and in predict)"),
	}
}

// whyUntraced says why a node whose label made the model may be in the data under
// another id. It is empty if all of them were found.
func (s *Certifier) whyUntraced() string {
	if s.Predictor.isOpaque() {
		return "the predictions do not say which labels trained or tuned their model"
	}
	if s.NewGraph {
		return "the graph was declared new, so its ids were not compared with those that the model used"
	}
	if s.OtherRows {
		return "the ids that the model used stand at other rows here"
	}
	used := s.Predictor.LabelsUsed
	found := s.usedNodes()
	if found >= used {
		return ""
	}
	return fmt.Sprintf("the data lacks %s of the %s whose labels made the model, and those nodes may be here under other ids", words.Whole(used-found), words.Count(used, "id"))
}

// testGraphs reports whether the split is by graph. If so, it checks that no test
// graph holds a training label, a validation label or evidence.
func (s *Certifier) testGraphs(test sample) (bool, []claim.Premise) {
	made := graphs.MixingOf(s.Graph, test.nodes, func(node int) bool { return s.reserved(node) })
	if test.audited() || s.Graph.ExampleOf == nil || (made.Mixed != nil && !made.NearlyByGraph()) {
		return false, nil
	}
	given := graphs.MixingOf(s.Graph, test.nodes, func(node int) bool { return s.Evidence[node] != inference.Free })
	return true, []claim.Premise{made.Premise("test", "training or validation").Unless(made.Mixed == nil && given.Mixed != nil,
		"the split is by graph, but %s holds both test nodes and evidence, which a new graph would lack (use --evidence train or none)", given.Named())}
}

// among follows the word "nodes" in a claim, and names their population.
func (p *Predictions) among() string {
	if p.Among.Nodes == nil {
		return ""
	}
	return " among " + p.Among.Name
}

// spokenFor describes the nodes outside the sample.
func (s *Certifier) spokenFor() string {
	if s.test.audited() {
		return "the other " + words.Count(s.test.outside(), "unlabelled node") + s.among()
	}
	return "the " + words.Count(s.test.outside(), "node") + s.among() + " whose labels were not used"
}

const whatBreaksUniformity = "a split by time or by class, or labels that someone chose to collect, would break it"

// condition opens a claim that rests on test "nodes" or "graphs", since no check can find a
// bias that follows the true label. An audit needs none for that.
func (s *Certifier) condition(units string) string {
	if s.test.audited() && s.Predictor.isOpaque() {
		return "If the model never saw the audit's labels"
	} else if s.test.audited() {
		return ""
	}
	condition := "If the test " + units + " were picked at random"
	if s.whyUntraced() != "" {
		condition += " and the model never saw their labels"
	}
	return condition
}

// auditNote ends such a claim with the way to be rid of its condition.
func (s *Certifier) auditNote() string {
	if s.test.audited() || s.onShards() {
		return ""
	}
	if s.Predictor.isOpaque() {
		return " An audit (certify --sample) draws new labels that meet both conditions."
	}
	return " An audit (certify --sample) needs no such condition."
}

// The remedies for a sample that cannot be used.
const (
	auditWouldSettle = "an audit would settle it: draw unlabelled nodes with certify --sample N -o FILE, label them, and pass the file to --audit"
	drawAudit        = "draw an audit with certify --sample N -o FILE, label it, and pass the file to --audit"
	relabel          = "label a uniform sample of the unlabelled nodes, mark those as test and the earlier labels as train or val in a split column, and train again"
)

// remedy returns the advice to draw an audit, or what shards have in place of one.
func (p *Predictions) remedy(audit string) string {
	if p.onShards() {
		return relabel
	}
	return audit
}

var fixedFirst = claim.Assume("the predictions were fixed before the test labels were seen", "keeping the best of several models or samples would break it")

// byNode gives the premises of a sample of nodes, and what the user must vouch for.
func (s *Certifier) byNode() (premises []claim.Premise, assumes string) {
	test := s.test
	if test.audited() {
		premises = []claim.Premise{claim.Holds("the audited nodes are a uniform sample"), fixedFirst, claim.Assume("the audit's labels are true", test.unknownClasses())}
		return premises, "the audit's labels are true, and that no other draw was tried and set aside." + s.untracedNote()
	}
	premises = []claim.Premise{s.uniform("the test nodes are a uniform sample", whatBreaksUniformity, s.unevenNodes()), fixedFirst}
	population := "all the nodes" + s.among() + " that did not help to make the model"
	if test.outside() == 0 {
		population = "such nodes"
	} else if len(test.usedLater) > 0 {
		premises = append(premises, claim.Assume("the later labels were chosen without regard to the test nodes",
			"labelling the neighbours of the test nodes, or the likes of their errors, would break it"))
	}
	return premises, "the test nodes are a uniform random sample of " + population + "; " + whatBreaksUniformity + "." + s.untracedNote()
}

func (s *Certifier) untracedNote() string {
	if doubt := s.whyUntraced(); doubt != "" {
		return " It also assumes that the model never saw these labels, which could not be checked: " + doubt + "."
	}
	return ""
}

func (s *Certifier) appendedNote() string {
	if s.test.appended == 0 {
		return ""
	}
	return " This leaves out " + words.Count(s.test.appended, "node") + " that came after the " + s.test.origin() + "."
}

// scopeNote says which nodes a claim leaves out, and what the labels outside the sample do to it.
func (s *Certifier) scopeNote() (note string) {
	if s.test.audited() {
		return s.appendedNote()
	}
	test, labelled := s.test, 0
	if later := len(test.labelledLater) + len(test.usedLater); later > 0 && test.outside() > 0 {
		note = " This leaves out " + words.Count(later, "node") + " labelled after the test nodes were drawn, and "
		if len(test.usedLater) == 0 {
			note += "holds however they were chosen."
		} else {
			note += "allows for their having been chosen. But such labels may also have shaped the predictions, which the proof does not cover."
		}
	}
	if test.removed > 0 && test.outside() > 0 {
		note += " This allows for " + words.Count(test.removed, "node") + " removed from the data after the test nodes were drawn, " +
			"but not for any effect that the choice had on the other predictions."
	}
	note += s.appendedNote()
	if len(test.late) > 0 {
		note += " This leaves out " + words.Count(len(test.late), "node") + " later than every test node, whose predictions use the test labels."
	}
	if test.copies > 0 {
		note += " This counts each row once, and leaves out " + words.Count(test.copies, "copy") + "."
	}
	for _, node := range test.others {
		if s.Labels[node] != data.Unlabelled {
			labelled++
		}
	}
	if labelled > 0 && labelled < test.outside() {
		note += fmt.Sprintf(" This includes %s with a label in no split. If someone chose those, it may not hold for the rest alone; --add-labels allows for that.", words.Count(labelled, "node"))
	}
	return note
}

const filledInReason = "the nodes with no label were given a class (--unlabelled-as), so the labels are not a fair sample of the truth"

// filledIn reports whether the reader made up some of the labels, here or in training.
func (p *Predictions) filledIn() bool {
	return p.Graph.Reading.UnlabelledAs != "" || p.Predictor.FilledIn
}

// ObservedLabels is the premise that the reader made up no label.
func ObservedLabels(p *Predictions) claim.Premise {
	return claim.Check("no label was filled in", !p.filledIn(), filledInReason)
}

// uniform is the premise that some labels are a fair sample. Uneven is why a check found them not to be, or "".
func (p *Predictions) uniform(name, detail, uneven string) claim.Premise {
	return claim.Assume(name, detail).Unless(uneven != "", "%s", uneven).Unless(p.filledIn(), filledInReason)
}

// unseenByPreprocessing is the premise that preprocessing did not see the test graphs.
func (s *Certifier) unseenByPreprocessing() claim.Premise {
	const name = "preprocessing did not see the test graphs"
	if !s.Predictor.Transductive {
		return claim.Holds(name)
	}
	return claim.Assume(name, "it was fitted on every node of the training data").
		Unless(s.usedNodes() > 0, "the model was trained on this data as one graph, so preprocessing saw the test graphs")
}
