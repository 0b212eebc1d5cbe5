package main

// A desk feeds batches to a ledger, answers its reviews, and keeps the true score.

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/stream"
)

// day is a batch of predictions, with each row's true class.
type day struct {
	*sample.Predictions
	truth []int32
}

func newDay(classes []string) day {
	return day{Predictions: &sample.Predictions{Graph: &data.Graph{}, Classes: classes}}
}

func (d *day) add(id string, when float64, truth int32, probabilities ...float64) {
	d.Graph.IDs = append(d.Graph.IDs, id)
	d.Graph.Times = append(d.Graph.Times, when)
	d.Labels = append(d.Labels, data.Unlabelled)
	d.Splits = append(d.Splits, data.NoSplit)
	d.Probabilities = append(d.Probabilities, probabilities...)
	d.truth = append(d.truth, truth)
}

// desk says how reviews are answered. At its zero value, all are answered overnight.
type desk struct {
	late int     // further days that an answer takes
	lost float64 // the share of the reviews that are never answered
}

// score is the outcome of one stream.
type score struct {
	stream.Status
	wrong        int  // of the accepted rows
	broken       bool // the promised rate was ever missed
	falseBound   bool // the printed bound was ever false
	firstRelease int  // the batch; 0 for never
}

// work runs a ledger over the days, and then once more for the last answers.
func (d desk) work(settings stream.Settings, days []day, seed uint64) (s score) {
	coins := rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)})
	random := rand.New(rand.NewPCG(seed, 1))
	ledger := lab.Must(stream.New(settings, days[0].Predictions))
	open := map[string]string{} // the true classes of the rows that are neither accepted nor asked for
	due := map[int][]stream.Answer{}
	for today := range len(days) + 1 {
		batch := newDay(days[0].Classes)
		batch.Graph.Times, batch.Probabilities = []float64{}, []float64{}
		if today < len(days) {
			batch = days[today]
		}
		for node, id := range batch.Graph.IDs {
			open[id] = batch.Classes[batch.truth[node]]
		}
		result := lab.Must(ledger.Step(stream.Input{Predictions: batch.Predictions, Answers: due[today]}, dateOf(today), coins))
		ledger.Delivered()
		earlier := s.wrong
		for _, row := range result.Actions {
			truth, isOpen := open[row.ID]
			if !isOpen || row.Action == stream.Wait {
				continue
			}
			delete(open, row.ID)
			if row.Action == stream.Review && random.Float64() >= d.lost {
				due[today+1+d.late] = append(due[today+1+d.late], stream.Answer{ID: row.ID, Label: truth})
			} else if row.Action == stream.Accept && truth != row.Predicted && (settings.Positive == "" || truth == settings.Positive) {
				s.wrong++
			}
		}
		s.judge(result.Status, earlier)
	}
	return s
}

func dateOf(day int) time.Time { return time.Date(2025, time.March, 1+day, 0, 0, 0, 0, time.UTC) }

// judge compares a status with the truth. Without a hold and with prompt answers, the bound is about the earlier runs' errors.
func (s *score) judge(status stream.Status, earlier int) {
	s.Status = status
	if s.Accepted == 0 {
		return
	}
	if s.firstRelease == 0 {
		s.firstRelease = s.Batches
	}
	covered := s.wrong
	if s.Uncovered > 0 {
		covered = earlier
	}
	s.falseBound = s.falseBound || covered > s.MostWrong
	if p := s.Settings.MinRecall; p > 0 {
		s.broken = s.broken || float64(s.Caught) < p*float64(s.Caught+s.wrong)
	} else {
		s.broken = s.broken || float64(s.wrong) > s.Settings.MaxError*float64(s.Accepted+s.Uncovered)
	}
}

var scoreTitles = []string{"stream", "runs", "rate ever missed", "bound ever false", "accepted", "checks", "first release, batch", "oracle"}

// printScores prints a row of means over the runs.
func printScores(name string, runs int, oracle float64, run func(seed uint64) score) {
	var broken, falseBound, accepted, checks, first, released float64
	for seed := range uint64(runs) {
		s := run(seed)
		accepted += float64(s.Accepted) / float64(s.Rows)
		checks += float64(s.Checks) / float64(s.Rows)
		first += float64(s.firstRelease)
		released += min(1, float64(s.firstRelease))
		if s.broken {
			broken++
		}
		if s.falseBound {
			falseBound++
		}
	}
	percent := func(sum float64) string { return fmt.Sprintf("%.1f%%", 100*sum/float64(runs)) }
	when := "mostly never"
	if 2*released > float64(runs) {
		when = fmt.Sprintf("%.0f", first/released)
	}
	lab.Row(name, fmt.Sprint(runs), percent(broken), percent(falseBound), percent(accepted), percent(checks), when, fmt.Sprintf("%.0f%%", 100*oracle))
}
