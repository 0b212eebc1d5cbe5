package stream

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/learn/certify/sample"
)

// The proof is about true answers. Any others must let in no more rows, and cost no less.
func TestWithholdingAnswersNeverHelps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	settled := func(settings Settings, pattern []byte) (entered, charged int) {
		b := spelled(string(pattern), 0.1)
		b.Budget = 44
		l := must(New(settings, rowsOf(0, 1)))
		l.state.Held = []*batch{b}
		l.settle(b.Deadline)
		return l.state.Entered + l.state.Accepted, b.Charged
	}
	for trial := range 600 {
		settings := []Settings{usual, {MaxError: 0.3}, {MinRecall: 0.3, Positive: "fraud"}, {MinRecall: 0.9, Positive: "fraud"}}[trial%4]
		risk, withheld := 0.4*random.Float64(), random.Float64()
		honest := bytes.Repeat([]byte("."), 500)
		sly := slices.Clone(honest)
		for at := range honest {
			if random.Float64() >= 0.1 {
				continue
			}
			honest[at] = 'o'
			if random.Float64() < risk {
				honest[at] = 'x'
			}
			sly[at] = honest[at]
			if random.Float64() < withheld {
				sly[at] = '?'
			}
		}
		entered, charged := settled(settings, honest)
		if slyEntered, slyCharged := settled(settings, sly); slyEntered > entered || slyCharged < charged {
			t.Fatalf("%s\nenters %d for %d charges, and\n%s\nenters %d for %d", honest, entered, charged, sly, slyEntered, slyCharged)
		}
	}
}

// With every row wrong and no hold, the bound is as tight as it gets.
func TestBoundFailsAboutAsOftenAsDeltaAllows(t *testing.T) {
	const runs, delta = 500, 0.2
	p, failed := rowsOf(0, 300), 0
	for run := range runs {
		l := must(New(Settings{MaxError: 0.05, Check: 0.5, Delta: delta, Mode: NoHold}, p))
		first := must(l.Step(Input{Predictions: p}, monday, coins(run)))
		if last := step(l, 1, p, answering(first, "fraud")); last.MostWrong < len(withAction(first, Accept)) {
			failed++
		}
	}
	if failed == 0 || failed > delta*runs {
		t.Errorf("the bound failed in %d of %d runs", failed, runs)
	}
}

// The reviewer sees two batches' checks before answering either, and withholds the answers of a batch that looks bad.
func TestBoundSurvivesLateAndSelectiveAnswers(t *testing.T) {
	const runs, days, delta = 400, 8, 0.2
	truth := func(id string) string { return classes[id[len(id)-1]%2] }
	failed := 0
	for run := range runs {
		l := must(New(Settings{MaxError: 0.9, Check: 0.5, Delta: delta, Deadline: 3}, rowsOf(0, 1)))
		random, due, wrong := coins(run), map[int][]Answer{}, 0
		for day := range days {
			p := rowsOf(day, 40)
			r := must(l.Step(Input{Predictions: p, Answers: due[day]}, monday.AddDate(0, 0, day), random))
			l.Delivered()
			errors := 0
			for _, row := range r.Actions {
				if row.Action == Accept && truth(row.ID) != row.Predicted {
					wrong++
				} else if row.Action == Review && slices.Contains(p.Graph.IDs, row.ID) {
					due[day+2] = append(due[day+2], Answer{ID: row.ID, Label: truth(row.ID)})
					errors += 1 - slices.Index(classes, truth(row.ID))
				}
			}
			if errors > 12 {
				due[day+2] = nil
			}
			if wrong > r.MostWrong {
				failed++
				break
			}
		}
	}
	if failed == 0 || failed > delta*runs {
		t.Errorf("the bound failed in %d of %d runs", failed, runs)
	}
}

func TestEveryRowIsAcceptedOrReviewedOnce(t *testing.T) {
	l, last := must(New(usual, rowsOf(0, 1))), &Result{}
	seen, accepted := map[string]int{}, 0
	for day := range 16 {
		label, count := "ok", 400
		if day == 9 {
			label = "fraud"
		} else if day == 15 {
			count = 0
		}
		last = step(l, day, rowsOf(day, count), answering(last, label))
		for _, id := range slices.Concat(withAction(last, Accept), withAction(last, Review)) {
			seen[id]++
		}
		accepted += len(withAction(last, Accept))
		if accepted != last.Accepted || len(seen)+last.Waiting != last.Rows || last.MostWrong > accepted/20 {
			t.Fatalf("day %d: %d accepted of %d seen, and the totals are %+v", day, accepted, len(seen), last.Totals)
		}
	}
	for id, times := range seen {
		if times != 1 {
			t.Fatalf("%s was dealt with %d times", id, times)
		}
	}
	if accepted < 3000 || last.Charged == 0 || last.Charged > 8 {
		t.Errorf("the broken day should stop early: %+v", last.Totals)
	}
}

func TestRerunRepeatsItsActions(t *testing.T) {
	l, last := must(New(usual, rowsOf(0, 1))), &Result{}
	for day := range 8 {
		in := Input{Predictions: rowsOf(day, 600), Answers: answering(last, "ok")}
		last = step(l, day, in.Predictions, in.Answers)
		l = must(Load(bytes.NewReader(saved(l))))
		again := must(l.Step(in, monday.AddDate(0, 0, day), coins(99)))
		l.Delivered()
		if !slices.Equal(again.Actions, last.Actions) || again.Totals != last.Totals {
			t.Fatalf("day %d: %+v became %+v", day, last.Totals, again.Totals)
		}
	}
	if withAction(last, Accept) == nil {
		t.Error("nothing was accepted")
	}
}

func TestOrderOfRowsAndAnswersChangesNothing(t *testing.T) {
	first, last := afterDays(usual, 4, 600)
	second := must(Load(bytes.NewReader(saved(first))))
	p, answers := rowsOf(4, 600), answering(last, "ok")
	step(first, 4, p, answers)
	slices.Reverse(p.Graph.IDs)
	pairs := slices.Collect(slices.Chunk(p.Probabilities, 2))
	slices.Reverse(pairs)
	p.Probabilities = slices.Concat(pairs...)
	slices.Reverse(answers)
	step(second, 4, p, slices.Concat(answers, answers))
	if !bytes.Equal(saved(first), saved(second)) {
		t.Error("the ledgers differ")
	}
}

func TestOpenBatchKeepsItsPredictions(t *testing.T) {
	l, first := afterDays(usual, 1, 3000)
	retrained := rowsOf(0, 3000)
	retrained.Classes = []string{"ok", "scam"}
	last := step(l, 1, retrained, answering(first, "ok"))
	if last.Charged > 0 || !slices.Equal(withAction(last, Accept), withAction(first, Wait)) || last.Actions[0].Predicted != "ok" {
		t.Errorf("%+v, with %+v", last.Totals, last.Actions[0])
	}
}

func TestPendingCheckHoldsLaterBatches(t *testing.T) {
	l, first := afterDays(usual, 1, 3000)
	answers := answering(first, "ok")
	second := step(l, 1, rowsOf(1, 3000), answers[1:])
	later := slices.DeleteFunc(answering(second, "ok"), func(a Answer) bool { return a == answers[0] })
	if r := step(l, 2, rowsOf(2, 0), later); r.Accepted > 0 || !slices.Equal(withAction(r, Review), []string{answers[0].ID}) {
		t.Fatalf("before the deadline: %+v", r.Totals)
	}
	if r := step(l, 7, rowsOf(7, 0), nil); r.Lapsed != 1 || r.Charged != 1 || r.Waiting > 0 {
		t.Fatalf("at the deadline: %+v", r.Totals)
	}
	if r := step(l, 8, rowsOf(8, 0), answers[:1]); r.Charged != 1 || withAction(r, Review) != nil {
		t.Errorf("a late answer gave %+v", r.Totals)
	}
}

func TestOverdueReviewsAreCountedWhenDropped(t *testing.T) {
	p := rowsOf(0, 20)
	for at := range p.Probabilities {
		p.Probabilities[at] = 0.5
	}
	l := must(New(usual, p))
	step(l, 1, p, answering(step(l, 0, p, nil), "ok")[3:])
	for day, want := range []int{0, 3, 0} {
		if r := step(l, 6+day, rowsOf(6+day, 10), nil); r.Dropped != want {
			t.Errorf("day %d: %d reviews were dropped, want %d", 6+day, r.Dropped, want)
		}
	}
}

func TestUnaskedLabelsAreNoChecks(t *testing.T) {
	l, first := afterDays(usual, 1, 3000)
	answers := answering(first, "ok")
	for _, id := range withAction(first, Wait)[:50] {
		answers = append(answers, Answer{ID: id, Label: "fraud"})
	}
	if r := step(l, 1, rowsOf(1, 0), answers); r.Unasked != 50 || r.Charged > 0 || r.Accepted != first.Waiting {
		t.Errorf("%d unasked, and %+v", r.Unasked, r.Totals)
	}
}

func TestRecallEarnsFromCatches(t *testing.T) {
	p := rowsOf(0, 3000)
	for node := range 1500 {
		p.Probabilities[2*node], p.Probabilities[2*node+1] = 0.99, 0.01
	}
	p.Predictor.ClassCounts = []int{1, 9}
	l := must(New(Settings{MinRecall: 0.9}, p))
	answers := answering(step(l, 0, p, nil), "ok")
	for at, a := range answers {
		if a.ID < p.Graph.IDs[1500] {
			answers[at].Label = "fraud"
		}
	}
	r := step(l, 1, p, answers)
	if r.Accepted < 1200 || r.Caught < 1400 || r.RecallBound() < 0.9 || !strings.Contains(r.Claim, `are "fraud", beside`) {
		t.Errorf("%+v: %s", r.Totals, r.Claim)
	}
	if slices.ContainsFunc(r.Actions, func(row Row) bool { return row.Predicted == "fraud" }) {
		t.Error("a row was cleared as the positive class")
	}
}

func TestNoHoldAcceptsAtOnceAndRaisesTheAlarm(t *testing.T) {
	l, first := afterDays(Settings{MaxError: 0.05, Mode: NoHold}, 1, 3000)
	if first.Alarm || first.Waiting > 0 || first.Accepted > 0 || first.Uncovered != len(withAction(first, Accept)) || first.Uncovered == 0 {
		t.Fatalf("%+v", first.Status)
	}
	second := step(l, 1, rowsOf(1, 3000), answering(first, "ok"))
	if second.Alarm || second.Accepted != first.Uncovered || !strings.Contains(second.Claim, "nothing keeps") || !strings.Contains(second.Claim, "leaves out") {
		t.Fatalf("%+v", second.Status)
	}
	if third := step(l, 2, rowsOf(2, 0), answering(second, "fraud")); !third.Alarm || third.Charged != len(withAction(second, Review)) {
		t.Errorf("%+v", third.Status)
	}
}

func TestRefusedInputChangesNothing(t *testing.T) {
	l, first := afterDays(usual, 1, 300)
	answers := answering(first, "ok")
	step(l, 1, rowsOf(1, 0), answers[:1])
	before := saved(l)
	changed := func(change func(*sample.Predictions)) *sample.Predictions {
		p := rowsOf(2, 10)
		change(p)
		return p
	}
	for want, in := range map[string]Input{
		"has --max-error 0.05, not 0.2": {Settings: Settings{MaxError: 0.2}},
		"without --min-recall":          {Settings: Settings{MinRecall: 0.9}},
		"has --check 0.1":               {Settings: Settings{Check: 0.2}},
		"has --delta 0.05":              {Settings: Settings{Delta: 0.2}},
		"has --deadline 7":              {Settings: Settings{Deadline: 70}},
		"has the mode hold":             {Settings: Settings{Mode: NoHold}},
		"row 3, id \"nobody\"":          {Answers: []Answer{answers[1], {ID: "nobody", Label: "ok"}}},
		"contradicts the earlier":       {Answers: []Answer{{ID: answers[0].ID, Label: "fraud"}}},
		"cannot be changed":             {Answers: []Answer{answers[1], {ID: answers[1].ID, Label: "fraud"}}},
		"--same-class":                  {Answers: []Answer{{ID: answers[1].ID, Label: "OK"}}},
		"add a column id":               {Predictions: changed(func(p *sample.Predictions) { p.Graph.Numbered = true })},
		"trained with --time":           {Predictions: changed(func(p *sample.Predictions) { p.Graph.Times = nil })},
		"outside [0, 1]":                {Predictions: changed(func(p *sample.Predictions) { p.Probabilities[0] = 2 })},
	} {
		if in.Predictions == nil {
			in.Predictions = rowsOf(2, 10)
		}
		if _, err := l.Step(in, monday, coins(0)); err == nil || !strings.Contains(err.Error(), want) || !bytes.Equal(saved(l), before) {
			t.Errorf("want %q and no change, got %v", want, err)
		}
	}
}

func TestNoRowIsPlannedTwice(t *testing.T) {
	for _, timed := range []bool{true, false} {
		rows := func(day, count int) *sample.Predictions {
			p := rowsOf(day, count)
			if !timed {
				p.Graph.Times = nil
			}
			return p
		}
		l, last := must(New(Settings{MaxError: 0.5}, rows(0, 1))), &Result{}
		for day := range 6 {
			last = step(l, day, rows(day, 300), answering(last, "ok"))
		}
		for day := range 6 {
			if r := step(l, 6, rows(day, 300), nil); r.Planned > 0 || (day == 0 && r.Old != 300) {
				t.Errorf("timed %v: day %d has %d new rows, and %d old", timed, day, r.Planned, r.Old)
			}
		}
		if r := step(l, 6, rows(0, 300), []Answer{{ID: "d0-0001", Label: "ok"}}); r.Late != 1 {
			t.Errorf("timed %v: %d answers are late", timed, r.Late)
		}
		if r := step(l, 6, rows(4, 310), nil); r.Planned != 10 {
			t.Errorf("timed %v: %d of 10 rows that came a day late were planned", timed, r.Planned)
		}
	}
}

func TestRowsDatedFarAheadBlockNothing(t *testing.T) {
	l, last := must(New(Settings{MaxError: 0.5}, rowsOf(0, 1))), &Result{}
	var misdated []*sample.Predictions
	for day := range 4 * grace {
		p := rowsOf(day, 300)
		if day == 3 { // a batch of that row alone
			p = rowsOf(day, 1)
		}
		if day == 1 || day == 3 {
			p.Graph.Times[0] = 1e6
			misdated = append(misdated, p)
		}
		if last = step(l, day, p, answering(last, "ok")); last.Planned != len(p.Graph.IDs) {
			t.Fatalf("day %d: %d rows were planned, and %d passed over", day, last.Planned, last.Old)
		}
		l = must(Load(bytes.NewReader(saved(l))))
	}
	for _, p := range misdated {
		if r := step(l, 4*grace, p, nil); r.Planned > 0 {
			t.Errorf("%d rows were planned twice", r.Planned)
		}
	}
}

func TestLateRowsArePlannedOnce(t *testing.T) {
	const days = 4 * grace
	l, _ := afterDays(Settings{MaxError: 0.5}, days, 300)
	for day := range days {
		if r := step(l, days, rowsOf(day, 300), nil); r.Planned > 0 {
			t.Errorf("day %d: %d rows were planned twice", day, r.Planned)
		}
	}
	if r := step(l, days, rowsOf(days-grace, 310), nil); r.Planned != 10 || r.Old != 300 {
		t.Errorf("of 10 late rows %d were planned, and %d rows are old", r.Planned, r.Old)
	}
	if r := step(l, days, rowsOf(days, 0), []Answer{{ID: rowsOf(days-grace, 1).Graph.IDs[0], Label: "ok"}}); r.Late != 1 {
		t.Errorf("%d answers for a recent batch are late", r.Late)
	}
}

func TestSizeDoesNotGrowWithSettledRows(t *testing.T) {
	short, _ := afterDays(Settings{MaxError: 0.2}, 100, 100)
	long, last := afterDays(Settings{MaxError: 0.2}, 1000, 100)
	if len(saved(long)) > len(saved(short))*11/10 {
		t.Errorf("%d bytes grew to %d", len(saved(short)), len(saved(long)))
	}
	if history := long.History(); history[len(history)-1] != last.Totals || len(history) < longestHistory/2 {
		t.Errorf("the history has %d points, and ends with %+v", len(history), history[len(history)-1])
	}
}
