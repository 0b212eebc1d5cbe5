package sample

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// sample is the labelled part of a population.
type sample struct {
	nodes, labels []int32
	others        []int32 // the rest of the population
	unlisted      Tally   // and those of the rest that a prediction on shards only counts

	// These were in the population when the sample was drawn, and were labelled afterwards. The second
	// kind also served as evidence or in training, so its predictions are no longer the model's own.
	labelledLater, laterLabels []int32
	usedLater                  []int32

	late []int32 // of that population too; the sample's labels were evidence for their predictions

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
func (t sample) departed() int { return len(t.labelledLater) + t.unpredicted() }

// unpredicted counts the departed nodes that may have had any prediction.
func (t sample) unpredicted() int { return len(t.usedLater) + len(t.late) + t.removed }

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
	t.nodes, t.labelledLater = t.nodes[:reached], t.nodes[reached:]
	t.labels, t.laterLabels = t.labels[:reached], t.labels[reached:]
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
func (p *Predictions) reserved(node int) bool {
	return p.Used[node] != data.NoSplit || p.Splits[node] == data.Train || p.Splits[node] == data.Validation
}

// testSample sorts the nodes into the test nodes and the rest of their population.
func testSample(p *Predictions) (test sample) {
	sameGraph := p.SameGraph || p.usedNodes() > 0
	for node, label := range p.Labels {
		labelled := label != data.Unlabelled
		free := p.Evidence[node] == inference.Free
		unused := p.Used[node] == data.NoSplit
		setAside := p.reserved(node)
		// In the model's own graph, a training label that it was not trained on came later, unless its node did too.
		lateTraining := labelled && unused && setAside && sameGraph && !p.New[node]
		lateEvidence := !setAside && !free
		later := p.Later[node] || lateTraining || lateEvidence
		switch {
		case !p.Covers(node):
		case p.Splits[node] == data.Copy:
			test.copies++
		case p.appended(node):
			test.appended++
		case labelled && p.Splits[node] == data.Test:
			test.nodes = append(test.nodes, int32(node))
			test.labels = append(test.labels, label)
		case later && labelled && free && unused:
			test.labelledLater = append(test.labelledLater, int32(node))
			test.laterLabels = append(test.laterLabels, label)
		case later:
			test.usedLater = append(test.usedLater, int32(node))
		case !setAside:
			test.others = append(test.others, int32(node))
		}
	}
	if test.isRevealed(p) {
		test.setAsideLate(p)
	}
	// If test nodes went too, this is a part of the graph; see unevenRemoval.
	if p.Draw != nil && p.Draw.RemovedTests == 0 {
		test.removed = p.Draw.Removed
	}
	return test
}

// isRevealed reports whether a label of the sample was evidence for the late nodes.
func (t sample) isRevealed(p *Predictions) bool {
	return p.Revealed != nil && slices.ContainsFunc(t.nodes, func(node int32) bool { return p.Revealed[node] })
}

// setAsideLate gives up the predictions of the late nodes, since they depend on the sample.
func (t *sample) setAsideLate(p *Predictions) {
	var others, labelledLater, laterLabels []int32
	for _, node := range t.others {
		if p.Late[node] {
			t.late = append(t.late, node)
		} else {
			others = append(others, node)
		}
	}
	for at, node := range t.labelledLater {
		if p.Late[node] {
			t.late = append(t.late, node)
		} else {
			labelledLater, laterLabels = append(labelledLater, node), append(laterLabels, t.laterLabels[at])
		}
	}
	t.others, t.labelledLater, t.laterLabels = others, labelledLater, laterLabels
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

// origin names the drawing of the sample, to follow the words "after the".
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

func (t sample) unknownClasses() string {
	unknown := 0
	for _, label := range t.labels {
		if label == Unseen {
			unknown++
		}
	}
	if unknown == 0 {
		return ""
	}
	return "a class that the model lacks counts as an error and as a miss for every class, and was given to " + words.Count(unknown, "node")
}
