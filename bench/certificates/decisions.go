package main

import (
	"cmp"
	"errors"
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
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/model"
)

// positive is the class of interest, and promises are the rates of every trial.
const positive = 1

var promises = certify.Options{MaxError: 0.05, Coverage: 0.95, MinPrecision: 0.9, MinRecall: 0.9, Positive: "c1"}

// decisions counts how often each decision breaks its promise. One model is kept, and each trial draws
// its own sample, which is all the chance that these certificates are about.
func (e experiment) decisions() {
	const sample = 1000
	g := lab.Must(synth.Blocks(synth.Options{Size: 5500, Dims: 3, Degree: 4, Signal: 2, Train: 0.1}))
	base := e.predict(lab.Train(g, learn.Options{NoTune: true, Workers: e.workers}), g)
	trials := 10 * e.trials
	lab.Head("decision", "trials", "failed", "on average")
	outcomes := map[certify.Kind]*record{}
	for _, kind := range certify.DecisionKinds() {
		outcomes[kind] = &record{}
	}
	var flat record
	refused, level := 0, withLevelRisk(base, 0.055)
	for seed := range uint64(trials) {
		if !tally(outcomes, resampled(base, sample, seed)) {
			refused++
		}
		tally(map[certify.Kind]*record{certify.Selective: &flat}, resampled(level, sample, seed))
	}
	outcomes[certify.Selective].print("`--max-error 0.05`", "%.1f%% accepted", 100)
	flat.print("the same, with an error of 5.5% at every confidence", "%.1f%% accepted", 100)
	outcomes[certify.Sets].print("`--coverage 0.95`", "%.2f classes in a set", 1)
	outcomes[certify.Precision].print("`--min-precision 0.9`", "%.1f%% flagged", 100)
	outcomes[certify.Recall].print("`--min-recall 0.9`", "%.1f%% flagged", 100)
	e.runningAudits(base, trials/2).print("a running audit, false at any of 50 stops", "%.1f points of slack at the last", 100)
	fmt.Printf("\nThe check of uniformity refused %d of these %d uniform samples.\n", refused, trials)
}

// record counts a certificate's trials and failures, and sums a figure.
type record struct {
	trials, failed int
	total          float64
}

func (r *record) add(failed bool, figure float64) {
	r.trials++
	r.total += figure
	if failed {
		r.failed++
	}
}

func (r *record) print(name, format string, scale float64) {
	n := float64(r.trials)
	lab.Row(name, strconv.Itoa(r.trials), fmt.Sprintf("%.1f%%", 100*float64(r.failed)/n), fmt.Sprintf(format, scale*r.total/n))
}

// tally adds a trial to the records of some kinds, unless the sample is refused.
func tally(records map[certify.Kind]*record, p *model.Prediction) bool {
	report, err := certify.Decide(p, promises)
	if errors.Is(err, certify.ErrNoSample) {
		return false
	}
	lab.Check(err)
	broken := brokenPromises(p, p.Labels, report.Decisions)
	for kind, r := range records {
		in := report.Find(kind).Inputs.(*certify.DecisionInputs)
		figure := float64(in.Chosen) / float64(in.Nodes)
		if kind == certify.Sets {
			figure = in.MeanSize
		}
		r.add(broken[kind], figure)
	}
	return true
}

// brokenPromises compares the decisions with the truth.
func brokenPromises(p *model.Prediction, truth []int32, d *certify.Decisions) map[certify.Kind]bool {
	breaks := func(rate float64, among, wrong func(node int) bool) bool {
		nodes, errors := 0, 0
		for node, covered := range d.Covered {
			if covered && among(node) {
				nodes++
				if wrong(node) {
					errors++
				}
			}
		}
		return errors > bound.Part(rate, nodes)
	}
	classes := len(p.Model.Classes())
	return map[certify.Kind]bool{
		certify.Selective: breaks(promises.MaxError, func(n int) bool { return d.Accepted[n] }, func(n int) bool { return p.Predicted[n] != truth[n] }),
		certify.Sets:      breaks(1-promises.Coverage, func(int) bool { return d.Sets != nil }, func(n int) bool { return !d.Sets[n*classes+int(truth[n])] }),
		certify.Precision: breaks(1-promises.MinPrecision, func(n int) bool { return d.Precise[n] }, func(n int) bool { return truth[n] != positive }),
		certify.Recall:    breaks(1-promises.MinRecall, func(n int) bool { return truth[n] == positive }, func(n int) bool { return !d.Recalled[n] }),
	}
}

func (e experiment) predict(m *model.Model, g *data.Graph) *model.Prediction {
	return lab.Must(m.Predict(lab.Context, g, model.Options{Workers: e.workers}))
}

// rebound returns the same predictions, with labels and splits that may be changed.
func rebound(p *model.Prediction) *model.Prediction {
	q, b := *p, *p.Binding
	b.Labels, b.Splits = slices.Clone(b.Labels), slices.Clone(b.Splits)
	q.Binding = &b
	return &q
}

// resampled keeps a uniform sample of the test nodes in the test split.
func resampled(p *model.Prediction, size int, seed uint64) *model.Prediction {
	q, pool := rebound(p), p.Labelled(data.Test)
	for _, at := range rand.New(rand.NewPCG(seed, 1)).Perm(len(pool))[size:] {
		q.Splits[pool[at]] = data.NoSplit
	}
	return q
}

// withLevelRisk changes the truth, so that the errors are spread evenly along the ranking by confidence.
func withLevelRisk(p *model.Prediction, risk float64) *model.Prediction {
	q, pool := rebound(p), p.Labelled(data.Test)
	slices.SortFunc(pool, func(a, b int32) int { return cmp.Compare(p.Confidence(int(b)), p.Confidence(int(a))) })
	for at, node := range pool {
		q.Labels[node] = p.Predicted[node]
		if math.Ceil(risk*float64(at+1)) > math.Ceil(risk*float64(at)) {
			q.Labels[node] = (p.Predicted[node] + 1) % int32(len(p.Model.Classes()))
		}
	}
	return q
}

// runningAudits stops each audit after every 20 of its 1,000 rows.
func (e experiment) runningAudits(base *model.Prediction, trials int) *record {
	const rows, step = 1000, 20
	p, pool, total := rebound(base), base.Labelled(data.Test), 0
	for _, node := range pool {
		p.Labels[node], p.Splits[node] = data.Unlabelled, data.NoSplit
		if p.Predicted[node] != base.Labels[node] {
			total++
		}
	}
	var r record
	for seed := range uint64(trials) {
		var drawn []bound.Outcome
		left, failed, slack := total, false, 0.0
		for _, row := range lab.Must(certify.DrawAudit(p, certify.AuditOptions{Size: rows, Seed: seed, Running: true})).Rows {
			node, _ := p.Graph.Find(row.ID)
			outcome := bound.Right
			if p.Predicted[node] != base.Labels[node] {
				outcome = bound.Wrong
				left--
			}
			drawn = append(drawn, outcome)
			if len(drawn)%step == 0 {
				most := lab.Must(bound.Running(len(pool), drawn, certify.DefaultDelta))
				failed, slack = failed || left > most, float64(most-left)/float64(len(pool)-len(drawn))
			}
		}
		r.add(failed, slack)
	}
	return &r
}
