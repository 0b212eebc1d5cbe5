package shards

import (
	"regexp"

	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/inference/sharded"
)

type Stop = sharded.Stop

const (
	DefaultRounds = sharded.DefaultRounds
	Stalled       = sharded.Stalled
	Capped        = sharded.Capped
)

var whyStop = sharded.WhyStop

func (l *leader) hear(m *memory, take func(shard int, r *report)) error {
	return l.collectReports(m, take)
}

// The rest stands in until report.Warnings is a []format.Warning.

func (r *report) warn(warnings ...format.Warning) {
	for _, w := range warnings {
		r.Warnings = append(r.Warnings, w.Text)
	}
}

var particulars = regexp.MustCompile(`such as "[^"]*"|first is "[^"]*"|[\d.,%]+(?: \pL+)?|("[^"]*")`)

func (r *report) warnings() (typed []format.Warning) {
	for _, text := range r.Warnings {
		typed = append(typed, format.Warning{Code: particulars.ReplaceAllString(text, "$1"), Text: text})
	}
	return typed
}
