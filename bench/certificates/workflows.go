package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/model"
)

// world is one trial of a workflow: a graph whose labels are all known.
type world struct {
	experiment
	truth  *data.Graph
	random *rand.Rand
	seed   uint64
}

// A workflow returns what a user would certify: a prediction, and perhaps a filled-in audit.
type workflow struct {
	name string
	run  func(world) (*model.Prediction, *certify.Audit)
}

var workflows = []workflow{
	{"Labels picked at random", func(w world) (*model.Prediction, *certify.Audit) { return w.fit(w.atRandom()), nil }},
	{"The nodes of `--top` are reviewed, and written back", func(w world) (*model.Prediction, *certify.Audit) {
		p := w.fit(w.atRandom())
		return w.predict(p.Model, w.writtenBack(p, likeliest)), nil
	}},
	{"The same, and trained again with `--add-labels`", func(w world) (*model.Prediction, *certify.Audit) { return w.fit(w.added(likeliest)), nil }},
	{"The same, and trained again without it", func(w world) (*model.Prediction, *certify.Audit) {
		return w.fit(w.writtenBack(w.fit(w.atRandom()), likeliest)), nil
	}},
	{"The least confident are reviewed, and added", func(w world) (*model.Prediction, *certify.Audit) { return w.fit(w.added(doubtful)), nil }},
	{"The model's mistakes are given to `--add-labels`", world.mistakesAdded},
	{"`--link` on a table that is sorted by class", world.sortedAndLinked},
	{"The labelled positives are copied under new ids", func(w world) (*model.Prediction, *certify.Audit) { return w.oversampled(false) }},
	{"The same, with a split column", func(w world) (*model.Prediction, *certify.Audit) { return w.oversampled(true) }},
	{"A table with no ids is sorted after training", world.sortedWithoutIDs},
	{"Positives of a new kind are appended after training", func(w world) (*model.Prediction, *certify.Audit) { return w.grown(false) }},
	{"The same, with a split column", func(w world) (*model.Prediction, *certify.Audit) { return w.grown(true) }},
	{"The same number of test labels for each class", world.quota},
	{"Only labelled nodes have a column filled in", world.filledColumn},
	{"Half of many graphs have no labels", world.halfOfTheGraphs},
	{"A split by time, with `--time`", func(w world) (*model.Prediction, *certify.Audit) { return w.byTime(true), nil }},
	{"A split by time in a column, with dates in another", func(w world) (*model.Prediction, *certify.Audit) { return w.byTime(false), nil }},
	{"The same, and `--among` names the test period", world.testPeriod},
	{"Clear cases were three times as likely to be labelled", func(w world) (*model.Prediction, *certify.Audit) { return w.fit(w.clearCases()), nil }},
	{"The same, with an audit of 400", func(w world) (*model.Prediction, *certify.Audit) {
		p := w.fit(w.clearCases())
		audit := lab.Must(certify.DrawAudit(p, certify.AuditOptions{Size: 400, Seed: w.seed}))
		for at, row := range audit.Rows {
			node, _ := w.truth.Find(row.ID)
			audit.Rows[at].Label = w.truth.Classes[w.truth.Labels[node]]
		}
		return p, audit
	}},
}

// workflows counts how often ordinary work is refused, and how often it gets a false certificate.
func (e experiment) workflows() {
	trials := (e.trials + 1) / 2
	lab.Head("workflow", "trials", "refused", "false: error", "class bounds", "worst decision")
	for _, flow := range workflows {
		var refused, wrongError, wrongClass int
		broken := map[certify.Kind]int{}
		for seed := range uint64(trials) {
			w := e.newWorld(seed)
			p, audit := flow.run(w)
			report := w.certify(p, audit)
			holdout := report.Find(certify.Holdout)
			if !holdout.Valid {
				refused++
				continue
			}
			errorHolds, classesHold := w.check(p, holdout, report.Decisions.Covered)
			wrongError += ones(!errorHolds)
			wrongClass += ones(!classesHold)
			for kind, failed := range brokenPromises(p, w.truth.Labels, report.Decisions) {
				broken[kind] += ones(failed)
			}
		}
		worst := 0
		for _, failures := range broken {
			worst = max(worst, failures)
		}
		lab.Row(flow.name, strconv.Itoa(trials), strconv.Itoa(refused), strconv.Itoa(wrongError), strconv.Itoa(wrongClass), strconv.Itoa(worst))
	}
}

func ones(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// newWorld has 6,000 nodes, of which a fifth are positive.
func (e experiment) newWorld(seed uint64) world {
	g := lab.Must(synth.Blocks(synth.Options{Size: 6000, Classes: 5, Dims: 5, Degree: 3, Signal: 2, Seed: seed}))
	for node, label := range g.Labels {
		g.Labels[node] = int32(ones(label == positive))
	}
	g.Classes, g.Splits = g.Classes[:2], nil
	return world{e, g, rand.New(rand.NewPCG(seed, 2)), seed}
}

func (w world) fit(g *data.Graph) *model.Prediction {
	return w.predict(lab.Train(g, learn.Options{NoTune: true, Seed: w.seed, Workers: w.workers}), g)
}

func (w world) certify(p *model.Prediction, audit *certify.Audit) *certify.Report {
	options := promises
	options.Kinds = []certify.Kind{certify.Holdout}
	options.Audit = audit
	return lab.Must(certify.Certify(lab.Context, p, options))
}

// check compares a holdout certificate with the truth about the nodes that it speaks for.
func (w world) check(p *model.Prediction, c *certify.Certificate, covered []bool) (errorHolds, classesHold bool) {
	var confusion [2][2]float64 // by truth, then prediction
	for node, label := range w.truth.Labels {
		confusion[label][p.Predicted[node]] += float64(ones(covered[node]))
	}
	wrong := confusion[0][1] + confusion[1][0]
	classesHold = true
	for class, b := range c.PerClass {
		hits := confusion[class][class]
		if hits/(hits+confusion[1-class][class]) < float64(b.Precision) || hits/(hits+confusion[class][1-class]) < float64(b.Recall) {
			classesHold = false
		}
	}
	return wrong/(wrong+confusion[0][0]+confusion[1][1]) <= float64(c.RiskBound), classesHold
}

// labelled returns the graph with each node's label kept by chance.
func (w world) labelled(chance func(node int) float64) *data.Graph {
	g := *w.truth
	g.Labels = slices.Clone(g.Labels)
	for node := range g.Labels {
		if w.random.Float64() >= chance(node) {
			g.Labels[node] = data.Unlabelled
		}
	}
	return &g
}

func (w world) atRandom() *data.Graph { return w.labelled(func(int) float64 { return 0.4 }) }

// The orders in which nodes are reviewed, from the lowest value.
func likeliest(p *model.Prediction, node int) float64 { return -p.Probabilities[2*node+positive] }
func doubtful(p *model.Prediction, node int) float64  { return p.Confidence(node) }

// reviewed returns the first 300 unlabelled nodes in an order.
func reviewed(p *model.Prediction, order func(*model.Prediction, int) float64) (nodes []int) {
	for node, label := range p.Labels {
		if label == data.Unlabelled {
			nodes = append(nodes, node)
		}
	}
	slices.SortStableFunc(nodes, func(a, b int) int { return cmp.Compare(order(p, a), order(p, b)) })
	return nodes[:300]
}

func (w world) writtenBack(p *model.Prediction, order func(*model.Prediction, int) float64) *data.Graph {
	g := *p.Graph
	g.Labels = slices.Clone(g.Labels)
	for _, node := range reviewed(p, order) {
		g.Labels[node] = w.truth.Labels[node]
	}
	return &g
}

func (w world) added(order func(*model.Prediction, int) float64) *data.Graph {
	p, classes := w.fit(w.atRandom()), map[string]string{}
	for _, node := range reviewed(p, order) {
		classes[w.truth.IDs[node]] = w.truth.Classes[w.truth.Labels[node]]
	}
	return lab.Must(p.Graph.WithAddedLabels(classes))
}

// mistakesAdded offers for training every label that the model gets wrong.
func (w world) mistakesAdded() (*model.Prediction, *certify.Audit) {
	p, classes := w.fit(w.atRandom()), map[string]string{}
	for node, label := range p.Labels {
		if label != data.Unlabelled && label != p.Predicted[node] {
			classes[w.truth.IDs[node]] = w.truth.Classes[label]
		}
	}
	return w.fit(lab.Must(p.Graph.WithAddedLabels(classes))), nil
}

// split gives each node a split, and hides the labels of those with none.
func (w world) split(splitOf func(node int) data.Split) *data.Graph {
	splits := make([]data.Split, w.truth.Nodes())
	for _, node := range w.random.Perm(len(splits)) {
		splits[node] = splitOf(node)
	}
	return w.labelled(func(node int) float64 { return float64(ones(splits[node] != data.NoSplit)) }).WithSplits(splits)
}

func (w world) quota() (*model.Prediction, *certify.Audit) {
	left := []int{200, 200}
	return w.fit(w.split(func(node int) data.Split {
		if w.random.Float64() < 0.25 {
			return data.Train
		}
		left[w.truth.Labels[node]]--
		return data.Test * data.Split(ones(left[w.truth.Labels[node]] >= 0))
	})), nil
}

func (w world) filledColumn() (*model.Prediction, *certify.Audit) {
	g := w.atRandom()
	column := data.NumberColumn{Name: "y0", Values: slices.Repeat([]float64{math.NaN()}, g.Nodes())}
	for node, label := range g.Labels {
		if label != data.Unlabelled {
			column.Values[node] = 2*float64(label) + w.random.NormFloat64()
		}
	}
	g.Numbers = append(slices.Clone(g.Numbers), column)
	return w.fit(g), nil
}

// halfOfTheGraphs cuts the graph in 30, and labels nodes at random in 15. Their training labels are evidence.
func (w world) halfOfTheGraphs() (*model.Prediction, *certify.Audit) {
	const graphs = 30
	g := w.split(func(node int) data.Split {
		return []data.Split{data.Train, data.Train, data.Test, data.NoSplit}[w.random.IntN(4)] * data.Split(node%2)
	})
	g.Edges = data.Edges{}
	for example := range graphs {
		g.Examples = append(g.Examples, fmt.Sprint(100+example))
	}
	last := map[[2]int32]int32{} // in each graph, the nodes of a class form a path
	for node, label := range w.truth.Labels {
		g.ExampleOf = append(g.ExampleOf, int32(node%graphs))
		key := [2]int32{g.ExampleOf[node], label}
		if previous, found := last[key]; found && w.random.Float64() < 0.9 {
			g.Edges.Source, g.Edges.Target = append(g.Edges.Source, previous), append(g.Edges.Target, int32(node))
		}
		last[key] = int32(node)
	}
	lab.Must(g.Canonicalise())
	m := lab.Train(g, learn.Options{NoTune: true, Folds: 2, Workers: w.workers})
	return lab.Must(m.Predict(lab.Context, g, model.Options{Evidence: model.EvidenceTrain, Workers: w.workers})), nil
}

// byTime labels the earlier half of the nodes, whose features grow noisier with time.
func (w world) byTime(declared bool) *model.Prediction {
	times := make([]float64, w.truth.Nodes())
	for node := range times {
		times[node] = w.random.Float64()
		for _, column := range w.truth.Numbers {
			column.Values[node] += 2 * times[node] * w.random.NormFloat64()
		}
	}
	g := w.split(func(node int) data.Split {
		return []data.Split{data.Train, data.Train, data.Train, data.Validation, data.Test, 9: data.NoSplit}[int(10*times[node])]
	})
	if declared {
		g.Times, g.Splits = times, nil
	} else {
		g.Numbers = append(slices.Clone(g.Numbers), data.NumberColumn{Name: "y0", Values: times})
	}
	return w.fit(g)
}

// testPeriod narrows a split by time to the dates of its test nodes.
func (w world) testPeriod() (*model.Prediction, *certify.Audit) {
	p := w.byTime(false)
	period := &model.Population{Name: "the test period"}
	for _, split := range p.Splits {
		period.Nodes = append(period.Nodes, split == data.Test)
	}
	return lab.Must(p.Model.Predict(lab.Context, p.Graph, model.Options{Among: period, Workers: w.workers})), nil
}

// clearCases favours the nodes that a model of all the labels gets right: a bias that follows the true label.
func (w world) clearCases() *data.Graph {
	oracle := w.fit(w.truth.WithSplits(slices.Repeat([]data.Split{data.Train}, w.truth.Nodes())))
	blind := lab.Must(oracle.Model.Predict(lab.Context, w.truth, model.Options{Evidence: model.EvidenceNone, Workers: w.workers}))
	return w.labelled(func(node int) float64 { return 0.15 + 0.3*float64(ones(blind.Predicted[node] == w.truth.Labels[node])) })
}
