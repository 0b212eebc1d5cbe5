package sample

// The checks of uniformity. Each returns why a sample is not uniform, or "". Passing proves
// nothing, but a check only ever withholds a certificate, so it costs none of delta.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/internal/graphs"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

func (p *Predictions) withRemedy(reason string) string {
	if reason == "" {
		return ""
	}
	return reason + "; " + p.remedy(auditWouldSettle)
}

// unevenNodes checks a test sample of nodes.
func (s *Certifier) unevenNodes() string {
	if s.uneven != nil {
		return *s.uneven
	}
	reason := cmp.Or(s.unevenHistory(), s.unevenGrowth())
	if reason == "" && s.test.outside() < fewNodes { // too few to compare the sample with
		reason = s.whyUnlikeFurtherNodes()
	}
	if reason == "" && s.test.drawnFrom() > len(s.test.nodes) {
		reason = cmp.Or(s.unevenRemoval(), s.unevenEnds(), s.censusVerdict(), s.testQuota())
	}
	s.uneven = new(s.withRemedy(reason))
	return *s.uneven
}

// unevenHistory checks what is known of how the test nodes came to be.
func (s *Certifier) unevenHistory() string {
	draw := s.Draw
	switch {
	case slices.ContainsFunc(s.test.nodes, func(node int32) bool { return s.Later[node] }):
		return "the only labels to test with arrived after training, and someone may have chosen them (if they were picked at random, mark them as test in a split column)"
	case draw == nil:
	case draw.ByTime:
		return byTime
	case draw.Lost > 0:
		return fmt.Sprintf("the data has lost the labels of %s that training drew", words.Count(draw.Lost, "test node"))
	}
	return ""
}

// unevenGrowth checks that the nodes which came after the sample can be left out, and leave some.
func (s *Certifier) unevenGrowth() string {
	switch {
	case s.Draw != nil && s.Draw.Grown && s.test.outside() > 0:
		return "the nodes are not those from which the test nodes were chosen, and the model's file cannot tell which are new and had no chance to be among them"
	case len(s.test.late) > 0 && s.test.outside() == 0:
		return "the only nodes left to speak of are later than every test node, so " + notRandom
	case s.test.appended > 0 && s.test.outside() == 0:
		return "the only nodes left to speak of are " + words.Count(s.test.appended, "node") + " that came after the test nodes were chosen, and had no chance to be among them"
	}
	return ""
}

// unevenRemoval checks that a part of the graph has kept its share of the test nodes.
func (s *Certifier) unevenRemoval() string {
	draw := s.Draw
	if draw == nil || draw.RemovedTests == 0 {
		return ""
	}
	p, _, err := bound.Evenness(draw.Pool, draw.Tests, []bound.Group{{Size: draw.Removed, Sampled: draw.RemovedTests}})
	if err == nil && p >= falseAlarms/10 {
		return ""
	}
	return fmt.Sprintf("since training drew the test nodes, %.1f%% of them have been removed from the data, but %.1f%% of the nodes that they stand for",
		100*float64(draw.RemovedTests)/float64(draw.Tests), 100*float64(draw.Removed)/float64(draw.Pool))
}

// unevenEnds looks for rows that were added after the test nodes were picked, where no model lists the rows of that time. It
// finds a run without test nodes at either end of a table that otherwise mixes them with the rest. Of N nodes with
// m test nodes, the chance of a run of t at one end is at most (1 - m/N)^t.
func (s *Certifier) unevenEnds() string {
	if !s.Predictor.isOpaque() {
		return ""
	}
	tested, others := s.marked(s.test.nodes), s.marked(s.test.others)
	rows := slices.Collect(s.Graph.InInputOrder(func(node int) bool { return tested[node] || others[node] }))
	isTest := func(node int) bool { return tested[node] }
	head := slices.IndexFunc(rows, isTest)
	slices.Reverse(rows)
	tail := slices.IndexFunc(rows, isTest)
	isMixed := len(s.test.others)-head-tail >= fewNodes
	chance := 2 * math.Pow(1-float64(len(s.test.nodes))/float64(len(rows)), float64(max(head, tail)))
	if !isMixed || chance >= falseAlarms/10 {
		return ""
	}
	end := "last"
	if head > tail {
		end = "first"
	}
	return fmt.Sprintf("no test node is among the %s %s that the test should stand for, as if those rows were added after it was drawn", end, words.Count(max(head, tail), "node"))
}

func (s *Certifier) censusVerdict() string {
	c := cmp.Or(s.pilot, s).nodeCensus()
	c.partial = len(c.units)+s.test.removed < s.test.drawnFrom()
	return c.verdict("test", "node")
}

func (s *Certifier) nodeCensus() *census {
	g, test := s.Graph, s.test
	c := newCensus(g.Nodes(), test.nodes, test.others, test.labelledLater, test.usedLater, test.late)
	c.absent = test.removed
	c.addData(g)
	c.addWhere("that are new since training", func(node int32) bool { return s.New[node] })
	if repeats := s.repeats().Nodes; repeats != nil {
		c.addWhere("that have a copy", func(node int32) bool { return repeats[node] })
	}

	_, trainingGraphs := s.graphsOf(func(node int32) bool {
		_, inPopulation := slices.BinarySearch(c.units, node)
		return s.Splits[node] == data.Train && s.Labels[node] != data.Unlabelled && !inPopulation
	})
	c.addWhere("of the graphs that have training labels", func(node int32) bool { return trainingGraphs[graphs.Of(g, node)] })

	// The rest of the groups follow from predictions, and a node that was used later has none of its own.
	firstPredicted := len(c.groups)
	unpredicted := s.marked(slices.Concat(test.usedLater, test.late))
	classes := s.Classes
	members := make([][]int32, len(classes))
	var open []int32
	for _, node := range c.units {
		if class := s.Predicted[node]; !unpredicted[node] {
			members[class] = append(members[class], node)
			open = append(open, node)
		}
	}
	confidence := func(node int32) float64 { return s.Confidence(int(node)) }
	for class, nodes := range members {
		name := fmt.Sprintf("predicted as %q", classes[class])
		c.add(name, c.tally(nodes, 1, func(int32) int { return 0 })...)
		c.addNumbers(name+" and ", "confidence", nodes, confidence)
	}
	c.addNumbers("", "confidence", open, confidence)
	for at := firstPredicted; at < len(c.groups); at++ {
		c.groups[at].Doubtful += len(test.usedLater) + len(test.late)
	}
	return c
}

// graphsOf lists the graphs that hold a node of some kind, and marks them.
func (s *Certifier) graphsOf(kind func(node int32) bool) (found []int32, holds []bool) {
	holds = make([]bool, max(1, len(s.Graph.Examples)))
	for node, example := range s.Graph.ExampleOf {
		if !holds[example] && kind(int32(node)) {
			holds[example] = true
			found = append(found, example)
		}
	}
	return found, holds
}

// testQuota finds a sample with the same number of each class, where that is next to
// impossible by chance. The chance is the Dirichlet-multinomial one, given the classes
// of the training labels.
func (s *Certifier) testQuota() string {
	counts := make([]int, len(s.Classes))
	for _, label := range s.test.labels {
		if label >= 0 {
			counts[label]++
		}
	}
	each := counts[0]
	if each == 0 || slices.Min(counts) != slices.Max(counts) {
		return ""
	}
	lgamma := func(n int) float64 {
		value, _ := math.Lgamma(float64(n))
		return value
	}
	prior, logChance := 0, 0.0
	for _, trained := range s.Predictor.ClassCounts {
		prior += trained + 1
		logChance += lgamma(each+trained+1) - lgamma(trained+1) - lgamma(each+1)
	}
	size := each * len(counts)
	logChance += lgamma(size+1) + lgamma(prior) - lgamma(size+prior)
	if logChance >= math.Log(falseAlarms/10) {
		return ""
	}
	return "every class has exactly " + words.Count(each, "test label") + ", which marks a sample that was drawn class by class"
}

// unevenGraphs checks a test sample of whole graphs against the graphs that no label was taken from.
func (s *Certifier) unevenGraphs() string {
	g := s.Graph
	if reason := cmp.Or(s.unevenHistory(), s.whyUnlikeFurtherNodes()); reason != "" {
		return s.withRemedy(reason)
	}
	tested := graphs.Tally(g, s.test.nodes)
	_, made := s.graphsOf(func(node int32) bool { return s.reserved(int(node)) || s.Evidence[node] != inference.Free })
	covered, _ := s.graphsOf(func(node int32) bool { return s.Covers(int(node)) })
	var sampled, rest []int32
	for _, example := range covered {
		if tested[example] > 0 {
			sampled = append(sampled, example)
		} else if !made[example] {
			rest = append(rest, example)
		}
	}
	if rest == nil {
		return ""
	}
	c, sizes := newCensus(len(g.Examples), sampled, rest), graphs.Sizes(g)
	addMean := func(quantity string, value func(node int) float64) {
		sums, counts := make([]float64, len(sizes)), make([]float64, len(sizes))
		for node, example := range g.ExampleOf {
			if x := value(node); !math.IsNaN(x) {
				sums[example] += x
				counts[example]++
			}
		}
		c.addNumbers("", "mean "+quantity, c.units, func(example int32) float64 { return sums[example] / counts[example] })
	}
	c.addNumbers("", "number of nodes", c.units, func(example int32) float64 { return float64(sizes[example]) })
	addMean("confidence", s.Confidence)
	if g.Times != nil {
		addMean("time", func(node int) float64 { return g.Times[node] })
	}
	for _, column := range g.Numbers {
		addMean(fmt.Sprintf("%q", column.Name), func(node int) float64 { return column.Values[node] })
	}
	return s.withRemedy(c.verdict("test", "graph"))
}

// UniformTraining is the premise that the training nodes, or else their graphs, are a fair sample.
// It needs no predicted classes.
func UniformTraining(p *Predictions, train []int32, byNode bool) claim.Premise {
	s := &Certifier{Predictions: p.WithDefaults()}
	name := "the training graphs are independent draws from one source"
	if byNode {
		name = "the training nodes are a uniform sample"
	}
	return s.uniform(name, "a split by time, or labels that someone chose to collect, would break it", s.unevenTraining(train, byNode))
}

// unevenTraining checks the training sample. The predictions depend on it, so they make no groups.
func (s *Certifier) unevenTraining(train []int32, byNode bool) string {
	switch {
	case s.Draw != nil && s.Draw.ByTime:
		return "the split is by time, so the training labels are no random sample"
	case slices.ContainsFunc(train, func(node int32) bool { return s.Later[node] }):
		return "some training labels were added (--add-labels), and someone may have chosen them"
	case !byNode:
		return ""
	case s.Draw != nil && s.Draw.Grown, slices.Contains(s.New, true) && !slices.ContainsFunc(train, func(node int32) bool { return s.New[node] }):
		return "the data has nodes that came after the training nodes were chosen, and had no chance to be among them"
	}
	var rest []int32
	for node, split := range s.Splits {
		if split != data.Validation && split != data.Copy && (split != data.Train || s.Labels[node] == data.Unlabelled) {
			rest = append(rest, int32(node))
		}
	}
	c := newCensus(s.Graph.Nodes(), train, rest)
	c.addData(s.Graph)
	if repeats := s.repeats().Nodes; repeats != nil {
		c.addWhere("that have a copy", func(node int32) bool { return repeats[node] })
	}
	return s.withRemedy(c.verdict("training", "node"))
}
