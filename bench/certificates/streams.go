package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/learn/certify/stream"
)

const (
	streamDays, streamRows = 60, 1000
	streamDraws            = 10 // of the data; the runs differ further in their coins

	// The classes lie at -separation and +separation, with unit noise. The model is calibrated for
	// that, and 81% of its predictions can be accepted at an error of 5%.
	separation = 1.245
)

// drift gives the chance that a prediction is wrong on a day, from the model's own doubt.
type drift func(day int, doubt float64) float64

func steady(_ int, doubt float64) float64 { return doubt }

// decay turns a growing share of the rows, up to a quarter, into coin tosses.
func decay(day int, doubt float64) float64 {
	share := 0.25 * float64(day) / streamDays
	return share/2 + (1-share)*doubt
}

// sudden makes every row a coin toss for 15 days, until the model is replaced.
func sudden(day int, doubt float64) float64 {
	if day >= 25 && day < 40 {
		return 0.5
	}
	return doubt
}

func level(risk float64) drift { return func(int, float64) float64 { return risk } }

func generateDay(number int, risk drift, random *rand.Rand) day {
	d := newDay([]string{"no", "yes"})
	for row := range streamRows {
		doubt := 1 / (1 + math.Exp(2*separation*math.Abs(separation+random.NormFloat64())))
		predicted := random.Int32N(2)
		truth := predicted
		if random.Float64() < risk(number, doubt) {
			truth = 1 - predicted
		}
		chances := []float64{doubt, doubt}
		chances[predicted] = 1 - doubt
		d.add(strconv.Itoa(number*streamRows+row), float64(number), truth, chances...)
	}
	return d
}

func generateStream(risk drift, seed uint64) (days []day) {
	random := rand.New(rand.NewPCG(seed, 0))
	for number := range streamDays {
		days = append(days, generateDay(number, risk, random))
	}
	return days
}

// oracle returns the share that one who knew the labels could accept, taking each batch's least doubtful rows.
func oracle(settings stream.Settings, days []day) float64 {
	type outcome struct{ doubt, wrong float64 }
	accepted, rows := 0, 0
	for _, d := range days {
		positive := slices.Index(d.Classes, settings.Positive)
		var outcomes []outcome
		var errors, members float64
		for node, truth := range d.truth {
			chances := d.Probabilities[node*len(d.Classes):][:len(d.Classes)]
			o, wrong := outcome{doubt: 1 - floats.Max(chances)}, floats.MaxIdx(chances) != int(truth)
			if positive >= 0 {
				o, wrong = outcome{doubt: chances[positive]}, int(truth) == positive
			}
			if wrong {
				o.wrong = 1
			}
			members += o.wrong
			outcomes = append(outcomes, o)
		}
		slices.SortStableFunc(outcomes, func(a, b outcome) int { return cmp.Compare(a.doubt, b.doubt) })
		longest := 0
		for at, o := range outcomes {
			errors += o.wrong
			if positive < 0 && errors <= settings.MaxError*float64(at+1) || positive >= 0 && errors <= (1-settings.MinRecall)*members {
				longest = at + 1
			}
		}
		accepted += longest
		rows += len(outcomes)
	}
	return float64(accepted) / float64(rows)
}

// streams counts how often a ledger breaks its promise, and how much it accepts.
func (e experiment) streams() {
	usual := stream.Settings{MaxError: 0.05}
	recall := stream.Settings{MinRecall: 0.9, Positive: "yes"}
	lab.Head(scoreTitles...)
	for _, c := range []struct {
		name     string
		risk     drift
		settings stream.Settings
		desk     desk
		trials   int
	}{
		{"steady", steady, usual, desk{}, e.trials},
		{"slow decay", decay, usual, desk{}, e.trials},
		{"a sudden break, mended 15 batches later", sudden, usual, desk{}, e.trials},
		{"5.5% wrong at every confidence", level(0.055), usual, desk{}, e.trials},
		{"every row wrong", level(1), usual, desk{}, e.trials},
		{"steady, `--check 0.05`", steady, stream.Settings{MaxError: 0.05, Check: 0.05}, desk{}, e.trials / 10},
		{"steady, answers 5 batches late", steady, usual, desk{late: 5}, e.trials / 10},
		{"the break, answers 5 batches late", sudden, usual, desk{late: 5}, e.trials / 10},
		{"steady, 1% never answered", steady, usual, desk{lost: 0.01}, e.trials / 10},
		{"steady, `--min-recall 0.9`", steady, recall, desk{}, e.trials / 4},
		{"the break, `--min-recall 0.9`", sudden, recall, desk{}, e.trials / 4},
		{"the break, `--no-hold`", sudden, stream.Settings{MaxError: 0.05, Mode: stream.NoHold}, desk{}, e.trials / 2},
	} {
		if !strings.Contains(c.name, e.only) {
			continue
		}
		var draws [streamDraws][]day
		best := 0.0
		for seed := range draws {
			draws[seed] = generateStream(c.risk, uint64(seed))
			best += oracle(c.settings, draws[seed]) / streamDraws
		}
		printScores(c.name, max(1, c.trials), best, func(seed uint64) score { return c.desk.work(c.settings, draws[seed%streamDraws], seed) })
	}
}
