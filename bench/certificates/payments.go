package main

import (
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/stream"
	"github.com/ballast-ml/ballast/model"
)

// payments streams the test rows of the payments through a ledger, and through a fresh audit for each batch.
func (e experiment) payments() {
	g := lab.Read("payments")
	m := lab.Train(g, learn.Options{Workers: e.workers})
	days := testDays(lab.Must(m.Predict(lab.Context, g, model.Options{HideTests: true, Workers: e.workers})))
	fraud := m.Classes()[lab.Must(m.PositiveClass(""))]
	fmt.Println(len(days), "batches")
	lab.Head(scoreTitles...)
	for _, c := range []struct {
		name     string
		settings stream.Settings
	}{
		{"`--max-error 0.05`", stream.Settings{MaxError: 0.05}},
		{"`--max-error 0.05 --check 0.2`", stream.Settings{MaxError: 0.05, Check: 0.2}},
		{"`--max-error 0.1`", stream.Settings{MaxError: 0.1}},
		{"`--min-recall 0.9 --check 0.3`", stream.Settings{MinRecall: 0.9, Positive: fraud, Check: 0.3}},
	} {
		printScores(c.name, e.trials, oracle(c.settings, days), func(seed uint64) score { return desk{}.work(c.settings, days, seed) })
	}
	lab.Head("a fresh audit for each batch", "sampled", "runs", "rate ever missed", "accepted")
	for _, rate := range []float64{0.05, 0.1} {
		for _, share := range []float64{0.1, 0.2, 0.3, 0.4} {
			printAudits(days, rate, share, max(1, e.trials/4))
		}
	}
}

// testDays cuts the test rows into batches by time. No prediction has seen a later row.
func testDays(p *model.Prediction) (days []day) {
	const span = 1000
	byPeriod := map[int][]int32{}
	for _, node := range p.Labelled(data.Test) {
		period := int(p.Graph.Times[node]) / span
		byPeriod[period] = append(byPeriod[period], node)
	}
	for _, period := range slices.Sorted(maps.Keys(byPeriod)) {
		d := newDay(p.Model.Classes())
		for _, node := range byPeriod[period] {
			d.add(p.Graph.IDs[node], p.Graph.Times[node], p.Labels[node], p.Result(int(node)).Probabilities...)
		}
		days = append(days, d)
	}
	return days
}

// printAudits judges the audits as a ledger is judged: by all the rows accepted so far.
func printAudits(days []day, rate, share float64, runs int) {
	var broken, meanAccepted float64
	for seed := range uint64(runs) {
		var accepted, wrong, rows int
		missed := 0.0
		for _, d := range days {
			for node, isAccepted := range d.audit(rate, share, seed) {
				if !isAccepted {
					continue
				}
				accepted++
				if floats.MaxIdx(d.Probabilities[node*len(d.Classes):][:len(d.Classes)]) != int(d.truth[node]) {
					wrong++
				}
			}
			rows += len(d.truth)
			if float64(wrong) > rate*float64(accepted) {
				missed = 1
			}
		}
		broken += missed / float64(runs)
		meanAccepted += float64(accepted) / float64(rows) / float64(runs)
	}
	lab.Row(fmt.Sprintf("`--max-error %g`", rate), fmt.Sprintf("%.0f%%", 100*share), fmt.Sprint(runs), fmt.Sprintf("%.1f%%", 100*broken), fmt.Sprintf("%.1f%%", 100*meanAccepted))
}

// audit labels a share of a batch, and returns the rows that it lets one accept.
func (d day) audit(rate, share float64, seed uint64) []bool {
	size := int(share * float64(len(d.truth)))
	if size == 0 {
		return nil
	}
	rows := lab.Must(sample.DrawAudit(d.Predictions, sample.AuditOptions{Size: size, Seed: seed}))
	for at, row := range rows {
		node, _ := d.Graph.Find(row.ID)
		rows[at].Label = d.Classes[d.truth[node]]
	}
	certifier := lab.Must(sample.FromAudit(d.Predictions, rows, stream.DefaultDelta))
	lab.Must(certifier.Selective(rate))
	return certifier.Decisions().Accepted
}
