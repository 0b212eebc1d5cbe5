// Package input turns files into bytes, text and lines within the limits on
// memory and expansion, and collects what reading has to tell the user.
package input

import (
	"context"
	"fmt"
	"io"

	"golang.org/x/text/encoding"

	"github.com/ballast-ml/ballast/data"
)

// Job is one reading of a graph or a table: what the user chose, the files that
// are open, and the messages so far.
type Job struct {
	Context    context.Context
	Path       string // names the data as a whole in messages
	Reading    data.Reading
	Predicting bool
	Encoding   encoding.Encoding // nil if none was named
	Memory     Budget

	Notes, Warnings []string
	Doubts          map[string]int // how many columns were warned of, by topic

	open []io.Closer
}

// Note records a choice that was made for the user.
func (j *Job) Note(format string, args ...any) {
	j.Notes = append(j.Notes, fmt.Sprintf(format, args...))
}

// Warn records a likely mistake.
func (j *Job) Warn(format string, args ...any) {
	j.Warnings = append(j.Warnings, fmt.Sprintf(format, args...))
}

// Close closes all that the job has opened.
func (j *Job) Close() {
	for _, file := range j.open {
		file.Close()
	}
}
