package stream

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/sample"
)

var (
	classes = []string{"fraud", "ok"}
	monday  = time.Date(2025, time.March, 3, 0, 0, 0, 0, time.UTC)
	usual   = Settings{MaxError: 0.05}
)

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func coins(seed int) *rand.ChaCha8 { return rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}) }

// rowsOf returns a day's rows, all predicted to be "ok" with little doubt.
func rowsOf(day, count int) *sample.Predictions {
	p := &sample.Predictions{Graph: &data.Graph{Times: []float64{}}, Classes: classes, Probabilities: []float64{}}
	for at := range count {
		doubt := 0.001 + 0.002*float64(at%7)
		p.Graph.IDs = append(p.Graph.IDs, fmt.Sprintf("d%d-%04d", day, at))
		p.Graph.Times = append(p.Graph.Times, float64(day))
		p.Labels = append(p.Labels, data.Unlabelled)
		p.Splits = append(p.Splits, data.NoSplit)
		p.Probabilities = append(p.Probabilities, doubt, 1-doubt)
	}
	return p
}

func withAction(r *Result, action Action) (ids []string) {
	for _, row := range r.Actions {
		if row.Action == action {
			ids = append(ids, row.ID)
		}
	}
	return ids
}

// answering gives every row under review one label.
func answering(r *Result, label string) (answers []Answer) {
	for _, id := range withAction(r, Review) {
		answers = append(answers, Answer{ID: id, Label: label})
	}
	return answers
}

// step is a run whose output reaches the user.
func step(l *Ledger, day int, p *sample.Predictions, answers []Answer) *Result {
	result := must(l.Step(Input{Predictions: p, Answers: answers}, monday.AddDate(0, 0, day), coins(day)))
	l.Delivered()
	return result
}

// afterDays returns a ledger whose model was always right, and its last result.
func afterDays(settings Settings, days, count int) (*Ledger, *Result) {
	l, last := must(New(settings, rowsOf(0, 1))), &Result{}
	for day := range days {
		last = step(l, day, rowsOf(day, count), answering(last, "ok"))
	}
	return l, last
}

func saved(l *Ledger) []byte {
	var file bytes.Buffer
	must(0, l.Save(&file))
	return file.Bytes()
}
