package certify

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/model"
)

// sample is the labelled part of a population.
type sample struct {
	nodes, labels []int32
	others        []int32 // the rest of the population

	// These were in the population when the sample was drawn, and have since got a label.
	// The known ones keep the model's own prediction. The settled ones have lost it,
	// since their labels are evidence or trained the model.
	known, knownLabels []int32
	settled            []int32

	ticket, labelsHash string // of an audit
	running            bool   // the nodes are in the order of a running audit
	cautions           []string
	looks              int // the samples that delta is shared among; see checkpoint
}

func (t sample) audited() bool { return t.ticket != "" }

// departed counts the nodes that have left the population.
func (t sample) departed() int { return len(t.known) + len(t.settled) }

// drawnFrom is the size of the population when the sample was drawn.
func (t sample) drawnFrom() int { return len(t.nodes) + len(t.others) + t.departed() }

// share returns this sample's part of delta.
func (t sample) share(delta float64) float64 { return delta / float64(max(1, t.looks)) }

// checkpoint returns a sample whose size was fixed beforehand. A running audit is cut
// back to the last of the sizes 20, 28, 39, ... that it has reached. They share delta,
// so the result holds whenever the audit stopped.
func (t sample) checkpoint() sample {
	if !t.running {
		return t
	}
	t.looks = len(checkpoints(t.drawnFrom()))
	reached := lastCheckpoint(len(t.nodes))
	t.nodes, t.known = t.nodes[:reached], t.nodes[reached:]
	t.labels, t.knownLabels = t.labels[:reached], t.labels[reached:]
	return t
}

func checkpoints(most int) (sizes []int) {
	for size := 20; size <= most; size += 2 * size / 5 {
		sizes = append(sizes, size)
	}
	return sizes
}

func lastCheckpoint(size int) int { return slices.Max(append(checkpoints(size), 0)) }

// reserved reports whether a node's label made the model, or was set aside to.
func reserved(b *model.Binding, node int) bool {
	return b.Used[node] != data.NoSplit || b.Splits[node] == data.Train || b.Splits[node] == data.Validation
}

func testSample(p *model.Prediction) (test sample) {
	sameGraph := occurrences(p.Used, data.NoSplit) < len(p.Used)
	for node, label := range p.Labels {
		labelled, free, unused := label != data.Unlabelled, p.Evidence[node] == inference.Free, p.Used[node] == data.NoSplit
		// In the model's own graph, a training label that it was not trained on came later.
		later := p.Later[node] || labelled && unused && (reserved(p.Binding, node) && sameGraph || !reserved(p.Binding, node) && !free)
		switch {
		case !p.Covers(node):
		case labelled && p.Splits[node] == data.Test:
			test.nodes = append(test.nodes, int32(node))
			test.labels = append(test.labels, label)
		case later && labelled && free && unused:
			test.known = append(test.known, int32(node))
			test.knownLabels = append(test.knownLabels, label)
		case later:
			test.settled = append(test.settled, int32(node))
		case !reserved(p.Binding, node):
			test.others = append(test.others, int32(node))
		}
	}
	return test
}

// outcomes says of each sampled node whether its prediction is right.
func (t sample) outcomes(predicted []int32) []bound.Outcome {
	outcomes := slices.Repeat([]bound.Outcome{bound.Right}, len(t.nodes))
	for at, node := range t.nodes {
		if predicted[node] != t.labels[at] {
			outcomes[at] = bound.Wrong
		}
	}
	return outcomes
}

// noun names a label of the sample.
func (t sample) noun() string {
	if t.audited() {
		return "audited node"
	}
	return "test label"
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
		check("there are test labels", len(test.nodes) > 0, "no labelled node%s is in the test split", among(s.Binding)),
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
		return "the other " + count(len(s.test.others), "unlabelled node") + among(s.Binding)
	}
	return "the " + count(len(s.test.others), "node") + among(s.Binding) + " whose labels were not used"
}

const (
	breaks = "a split by time or by class, or labels that someone chose to collect, would break it"

	// No check can find a bias that follows the true label, so a claim that rests on the
	// test labels opens with its condition, and ends with the way to be rid of it.
	ifRandom   = "the test nodes were picked at random"
	auditIsKey = " An audit (certify --sample) needs no such condition."
)

var fixedFirst = assume("the predictions were fixed before the test labels were seen", "keeping the best of several models or samples would break it")

// byNode gives the premises of a sample of nodes, and what the user must vouch for.
func (s *certifier) byNode() (premises []Premise, assumption string) {
	test := s.test
	if test.audited() {
		premises = []Premise{{Name: "the audited nodes are a uniform sample", Status: Checked}, fixedFirst, assume("the audit's labels are true", test.unknownClasses())}
		return premises, "This assumes that the audit's labels are true, and that no other draw was tried and set aside." + s.untracedNote()
	}
	reason := s.unevenNodes()
	premises = []Premise{s.uniform("the test nodes are a uniform sample", breaks).unless(reason != "" && !s.filledIn(), "%s", reason), fixedFirst}
	population := "all the nodes" + among(s.Binding) + " that did not help to make the model"
	if len(test.others) == 0 {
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

// chosenNote says what the labels outside the sample do to a claim.
func (s *certifier) chosenNote() (note string) {
	test, labelled := s.test, 0
	if test.departed() > 0 && len(test.others) > 0 {
		note = fmt.Sprintf(" This leaves out %s labelled after the test nodes were drawn. Someone may have chosen those, so the bound is widened to hold whichever they are.",
			count(test.departed(), "node"))
	}
	for _, node := range test.others {
		if s.Labels[node] != data.Unlabelled {
			labelled++
		}
	}
	if labelled > 0 && labelled < len(test.others) {
		note += fmt.Sprintf(" This includes %s with a label in no split. If someone chose those, it may not hold for the rest alone; --add-labels allows for that.", count(labelled, "node"))
	}
	return note
}
