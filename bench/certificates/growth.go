package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/learn/certify/stream"
)

// growth measures a ledger's size, and the processor time to load, step and save it, over ten times the usual stream.
func (e experiment) growth() {
	const window = 30 // runs
	random := rand.New(rand.NewPCG(0, 0))
	coins := rand.NewChaCha8([32]byte{})
	var file bytes.Buffer
	var answers []stream.Answer
	var sizes []int
	var times []time.Duration
	truth := map[string]string{}
	lab.Head("batches", "rows", "median ledger, kB", "median run, ms")
	for number := range 10 * streamDays {
		d := generateDay(number, steady, random)
		for node, id := range d.Graph.IDs {
			truth[id] = d.Classes[d.truth[node]]
		}
		if number == 0 {
			lab.Check(lab.Must(stream.New(stream.Settings{MaxError: 0.05}, d.Predictions)).Save(&file))
		}
		start := processorTime()
		ledger := lab.Must(stream.Load(&file))
		result := lab.Must(ledger.Step(stream.Input{Predictions: d.Predictions, Answers: answers}, dateOf(number), coins))
		ledger.Delivered()
		lab.Check(ledger.Save(&file))
		times = append(times, processorTime()-start)
		sizes = append(sizes, file.Len())
		answers = nil
		for _, row := range result.Actions {
			if row.Action == stream.Review {
				answers = append(answers, stream.Answer{ID: row.ID, Label: truth[row.ID]})
			}
		}
		if result.Batches == streamDays || result.Batches == 10*streamDays {
			size, took := median(sizes[len(sizes)-window:]), median(times[len(times)-window:])
			lab.Row(fmt.Sprint(result.Batches), fmt.Sprint(result.Rows), fmt.Sprint(size/1000), fmt.Sprintf("%.1f", 1000*took.Seconds()))
		}
	}
}

func median[Value cmp.Ordered](values []Value) Value {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
