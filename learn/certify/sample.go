package certify

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/model"
)

// sample is the labelled part of a population.
type sample struct {
	nodes, labels []int32
	others        []int32 // the rest of the population
	unlisted      Tally   // and those of the rest that a [Sharded] prediction only counts

	// These were in the population when the sample was drawn, and have since got a label.
	// The known ones keep the model's own prediction. The settled ones have lost it,
	// since their labels are evidence or trained the model.
	known, knownLabels []int32
	settled            []int32

	late []int32 // of that population too; their predictions heard the sample's labels

	removed int // further nodes of that population, which are missing from the data

	// These were never in it: nodes that came after the draw, and copies of other rows.
	appended, copies int

	ticket, labelsHash string // of an audit
	running            bool   // the nodes are in the order of a running audit
	cautions           []string
	looks              int // the samples that delta is shared among; see checkpoint
}

func (t sample) audited() bool { return t.ticket != "" }

// outside counts the population outside the sample.
func (t sample) outside() int { return len(t.others) + t.unlisted.nodes() }

// departed counts the nodes that have left the population.
func (t sample) departed() int { return len(t.known) + t.unpredicted() }

// unpredicted counts the departed nodes that may have had any prediction.
func (t sample) unpredicted() int { return len(t.settled) + len(t.late) + t.removed }

// drawnFrom is the size of the population when the sample was drawn.
func (t sample) drawnFrom() int { return len(t.nodes) + t.outside() + t.departed() }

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
	sameGraph := p.Options.SameGraph || occurrences(p.Used, data.NoSplit) < len(p.Used)
	for node, label := range p.Labels {
		labelled := label != data.Unlabelled
		free := p.Evidence[node] == inference.Free
		unused := p.Used[node] == data.NoSplit
		setAside := reserved(p.Binding, node)
		// In the model's own graph, a training label that it was not trained on came later, unless its node did too.
		lateTraining := labelled && unused && setAside && sameGraph && !p.New[node]
		lateEvidence := !setAside && !free
		later := p.Later[node] || lateTraining || lateEvidence
		switch {
		case !p.Covers(node):
		case p.Splits[node] == data.Copy:
			test.copies++
		case p.Appended(node):
			test.appended++
		case labelled && p.Splits[node] == data.Test:
			test.nodes = append(test.nodes, int32(node))
			test.labels = append(test.labels, label)
		case later && labelled && free && unused:
			test.known = append(test.known, int32(node))
			test.knownLabels = append(test.knownLabels, label)
		case later:
			test.settled = append(test.settled, int32(node))
		case !setAside:
			test.others = append(test.others, int32(node))
		}
	}
	if test.isRevealed(p.Binding) {
		test.setAsideLate(p.Binding)
	}
	// If test nodes went too, this is a part of the graph; see unevenRemoval.
	if p.Draw != nil && p.Draw.RemovedTests == 0 {
		test.removed = p.Draw.Removed
	}
	return test
}

// isRevealed reports whether the late nodes heard a label of the sample.
func (t sample) isRevealed(b *model.Binding) bool {
	return slices.ContainsFunc(t.nodes, func(node int32) bool { return b.Reveals(int(node)) })
}

// setAsideLate gives up the predictions of the late nodes, since they depend on the sample.
func (t *sample) setAsideLate(b *model.Binding) {
	var others, known, knownLabels []int32
	for _, node := range t.others {
		if b.Late(int(node)) {
			t.late = append(t.late, node)
		} else {
			others = append(others, node)
		}
	}
	for at, node := range t.known {
		if b.Late(int(node)) {
			t.late = append(t.late, node)
		} else {
			known, knownLabels = append(known, node), append(knownLabels, t.knownLabels[at])
		}
	}
	t.others, t.known, t.knownLabels = others, known, knownLabels
}

// Population returns the nodes outside the test split that the certificates from its labels speak for.
func Population(p *model.Prediction) []int32 { return testSample(p).others }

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

// origin follows "after the".
func (t sample) origin() string {
	if t.audited() {
		return "audit was drawn"
	}
	return "test nodes were chosen"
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
