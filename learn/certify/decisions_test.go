package certify

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/model"
)

// untested is a prediction on 3,000 nodes whose labels are all known, and in no split.
func untested() *model.Prediction {
	g := dealt(chain(3100, 1), 100, 0, 0, 1)
	return predict(made(g, forChain(1)), g)
}

// copied returns the same prediction, with lists by node that may be changed.
func copied(p *model.Prediction) *model.Prediction {
	q, b := *p, *p.Binding
	b.Splits, b.Labels, b.Later = slices.Clone(b.Splits), slices.Clone(b.Labels), slices.Clone(b.Later)
	q.Binding = &b
	return &q
}

// sampled makes test nodes of a uniform sample of the eligible nodes; for nil, of all.
func sampled(p *model.Prediction, size int, seed uint64, eligible func(node int) bool) *model.Prediction {
	q := copied(p)
	for _, node := range rand.New(rand.NewPCG(seed, 1)).Perm(len(q.Splits)) {
		if size > 0 && q.Splits[node] == data.NoSplit && (eligible == nil || eligible(node)) {
			q.Splits[node] = data.Test
			size--
		}
	}
	return q
}

var allDecisions = Options{MaxError: 0.05, Coverage: 0.95, MinPrecision: 0.93, MinRecall: 0.9, Positive: "c1"}

// trueRisks gives the share of errors that each decision of allDecisions really has.
func trueRisks(p *model.Prediction, truth []int32, d *Decisions) map[Kind]float64 {
	wrong, of := map[Kind]float64{}, map[Kind]float64{}
	count := func(kind Kind, applies, isWrong bool) {
		if applies {
			of[kind]++
		}
		if applies && isWrong {
			wrong[kind]++
		}
	}
	for node, label := range truth {
		count(Selective, d.Accepted[node], p.Predicted[node] != label)
		count(Sets, d.Covered[node] && d.Sets != nil, d.Sets != nil && !d.Sets[2*node+int(label)])
		count(Precision, d.Precise[node], label != 1)
		count(Recall, d.Covered[node] && label == 1, !d.Recalled[node])
	}
	for kind := range wrong {
		wrong[kind] /= of[kind]
	}
	return wrong
}

// wantCoverage requires each decision to fail about as seldom as delta allows, and to say something.
func wantCoverage(t *testing.T, trials int, truth []int32, trial func(seed uint64) (*model.Prediction, *Report)) {
	t.Helper()
	failed, idle := map[Kind]int{}, map[Kind]int{}
	for seed := range uint64(trials) {
		p, report := trial(seed)
		risks := trueRisks(p, truth, report.Decisions)
		for _, c := range report.Certificates {
			if c.Vacuous {
				idle[c.Kind]++
			} else if risks[c.Kind] > float64(c.RiskBound) {
				failed[c.Kind]++
			}
		}
	}
	for _, kind := range DecisionKinds() {
		if failed[kind] > trials/10 || idle[kind] > trials/2 {
			t.Errorf("in %d trials, %s failed %d times and said nothing %d times", trials, kind, failed[kind], idle[kind])
		}
	}
}

func TestDecisionsHold(t *testing.T) {
	base := untested()
	wantCoverage(t, 150, base.Labels, func(seed uint64) (*model.Prediction, *Report) {
		p := sampled(base, 700, seed, nil)
		return p, must(Decide(p, allDecisions))
	})
}

// Scanning the holdout bound over thresholds fails in about 15% of such trials.
func TestARiskJustAboveTheLimitIsSeldomAccepted(t *testing.T) {
	base, random := copied(untested()), rand.New(rand.NewPCG(1, 1))
	accepted := 0
	for seed := range uint64(150) {
		for node, class := range base.Predicted {
			base.Labels[node] = class
			if random.Float64() < 0.105 {
				base.Labels[node] = 1 - class
			}
		}
		p := sampled(base, 1000, seed, nil)
		report, err := Decide(p, Options{MaxError: 0.1})
		if err == nil && !report.Certificates[0].Vacuous {
			accepted++
		}
	}
	if accepted > 10 {
		t.Errorf("accepted something in %d trials of 150", accepted)
	}
}

// The likeliest members of a class are reviewed, and leave the population.
func TestCertificatesHoldAfterAReview(t *testing.T) {
	base := untested()
	order := rand.New(rand.NewPCG(0, 0)).Perm(len(base.Labels))
	slices.SortFunc(order, func(a, b int) int { return int(1e12 * (base.Probabilities[2*b+1] - base.Probabilities[2*a+1])) })
	classFailures := 0
	wantCoverage(t, 60, base.Labels, func(seed uint64) (*model.Prediction, *Report) {
		p := sampled(base, 1200, seed, nil)
		for _, node := range order[:700] {
			p.Later[node] = p.Splits[node] == data.NoSplit
		}
		options := allDecisions
		options.Kinds, options.MinRecall, options.MinPrecision = []Kind{Holdout}, 0.8, 0.85
		report := must(Certify(t.Context(), p, options))
		var flagged, hits float64
		for node, covered := range report.Decisions.Covered {
			if covered && p.Predicted[node] == 1 {
				flagged++
				hits += float64(p.Labels[node])
			}
		}
		c := report.Find(Holdout)
		if in := c.Inputs.(*HoldoutInputs); in.Sample != 1200 || in.Departed < 300 || !strings.Contains(c.Claim, "labelled after the test nodes were drawn") {
			t.Fatalf("got %+v and %+v", c, in)
		}
		if hits/flagged < float64(c.PerClass[1].Precision) {
			classFailures++
		}
		return p, report
	})
	if classFailures > 3 {
		t.Errorf("the precision of the nodes that remain was overstated %d times", classFailures)
	}
}

func TestAClaimAdmitsThatLaterLabelsShapedThePredictions(t *testing.T) {
	const admission = "the proof does not cover"
	p := sampled(untested(), 500, 1, nil)
	node := slices.Index(p.Splits, data.NoSplit)
	p.Later[node] = true
	if c := certificate(p, Holdout, Options{}); !c.Valid || strings.Contains(c.Claim, admission) {
		t.Errorf("with a label that is merely known: %q", c.Claim)
	}
	p.Used = slices.Clone(p.Used)
	p.Used[node] = data.Train
	for _, c := range []*Certificate{certificate(p, Holdout, Options{}), must(Decide(p, allDecisions)).Find(Selective)} {
		if !strings.Contains(c.Claim, admission) {
			t.Errorf("with a label that trained the model: %q", c.Claim)
		}
	}
}

func TestTooFewLabelsSayHowManyWouldDo(t *testing.T) {
	base := untested()
	for _, c := range must(Decide(sampled(base, 25, 1, nil), allDecisions)).Certificates {
		needed := c.Inputs.(*DecisionInputs).LabelsNeeded
		if !c.Vacuous || needed <= 25 || !strings.Contains(c.Claim, "about "+words.Count(needed, "label")) {
			t.Fatalf("got %+v", c)
		}
		enough := 0
		for seed := range uint64(20) {
			if !must(Decide(sampled(base, needed, seed, nil), allDecisions)).Find(c.Kind).Vacuous {
				enough++
			}
		}
		if enough < 12 {
			t.Errorf("%s: %d labels were enough in %d trials of 20", c.Kind, needed, enough)
		}
	}
}

func TestDecisionsNeedASampleAndARate(t *testing.T) {
	base := untested()
	byGraph := chains([]int{30, 30, 30}, func(example int) data.Split { return []data.Split{data.Train, data.Test, data.NoSplit}[example] })
	for words, p := range map[string]*model.Prediction{
		"no labelled node is in the test split": base,
		"none is left to decide":                sampled(base, 3000, 1, nil),
		"not picked at random":                  sampled(base, 300, 1, func(node int) bool { return base.Predicted[node] == 1 }),
		"the split is by graph":                 predict(made(byGraph, forChain(1)), byGraph),
	} {
		if _, err := Decide(p, allDecisions); !errors.Is(err, ErrNoSample) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an error with %q", err, words)
		}
	}
	for _, options := range []Options{{MaxError: 1}, {Coverage: -0.1}, {MinRecall: 95}, {Kinds: []Kind{Sets}}, {MinRecall: 0.9, Positive: "c7"}} {
		if _, err := Decide(sampled(base, 300, 1, nil), options); err == nil {
			t.Errorf("%+v is accepted", options)
		}
	}
}

func TestSetsCannotHoldAClassThatTheModelLacks(t *testing.T) {
	p := sampled(untested(), 500, 1, nil)
	for _, node := range p.Labelled(data.Test)[:60] {
		p.Labels[node] = model.Unseen
	}
	report := must(Decide(p, Options{Coverage: 0.9}))
	wantRefusal(t, report.Find(Sets), "a class that the model lacks")
	if report.Decisions.Sets != nil {
		t.Error("there are sets")
	}
}

func TestDecideAgreesWithCertifyAndSurvivesJSON(t *testing.T) {
	p := sampled(untested(), 700, 1, nil)
	quick, whole := must(Decide(p, allDecisions)), must(Certify(t.Context(), p, allDecisions))
	var back Report
	if err := json.Unmarshal(must(json.Marshal(whole)), &back); err != nil {
		t.Fatal(err)
	}
	for _, kind := range DecisionKinds() {
		if c := quick.Find(kind); !reflect.DeepEqual(c, whole.Find(kind)) || !reflect.DeepEqual(c, back.Find(kind)) || !strings.HasPrefix(c.Claim, "If the test nodes") {
			t.Errorf("got %+v, %+v and %+v", c, whole.Find(kind), back.Find(kind))
		}
	}
	curve := must(quick.Decisions.Curve())
	for at, point := range curve {
		if point.MostError <= point.Measured || at > 0 && point.Accepted < curve[at-1].Accepted {
			t.Errorf("point %d is %+v", at, point)
		}
	}
	if curve[len(curve)-1].Accepted != 1 {
		t.Errorf("the curve ends at %+v", curve[len(curve)-1])
	}
}

func TestAPopulationNarrowsEverything(t *testing.T) {
	g := unlabelled(dealt(chain(2000, 1), 100, 0, 600, 1))
	even := &model.Population{Name: "parity=even", Nodes: make([]bool, 2000)}
	want := 0
	for node := 0; node < 2000; node += 2 {
		even.Nodes[node] = true
		if g.Splits[node] != data.Train {
			want++
		}
	}
	p := must(made(g, forChain(1)).Predict(t.Context(), g, model.Options{Among: even}))
	report := must(Certify(t.Context(), p, allDecisions))
	if c := report.Find(Holdout); c.Inputs.(*HoldoutInputs).Population != want || !strings.Contains(c.Claim, "among parity=even") {
		t.Errorf("got %+v, want a population of %d", c, want)
	}
	wantRefusal(t, report.Find(Theorem6), "whole graph")
	for node := 1; node < 2000; node += 2 {
		if report.Decisions.Covered[node] {
			t.Fatalf("node %d is covered", node)
		}
	}
	for _, row := range must(DrawAudit(p, AuditOptions{Size: 100})).Rows {
		if node, _ := g.Find(row.ID); node%2 == 1 {
			t.Fatalf("node %d was drawn", node)
		}
	}
}

func TestAClaimTellsOfLabelsInNoSplit(t *testing.T) {
	p := sampled(untested(), 500, 1, nil)
	p.Labels[slices.Index(p.Splits, data.NoSplit)] = data.Unlabelled
	if c := certificate(p, Holdout, Options{}); !strings.Contains(c.Claim, "includes 2,499 nodes with a label in no split") {
		t.Errorf("got %q", c.Claim)
	}
}
