package input

import "fmt"

// Code names a kind of warning. Each kind is worded in one place.
type Code string

// The codes that callers act on. The others are written where they are worded.
const (
	NoEdges    Code = "no-edges"
	AddedNodes Code = "added-nodes"
)

// Warning is a likely mistake in the input.
type Warning struct {
	Code    Code
	Subject string // the table, column, feature or class that it is about, if any
	Text    string
}

// Note records a choice that was made for the user.
func (j *Job) Note(format string, args ...any) {
	j.Notes = append(j.Notes, fmt.Sprintf(format, args...))
}

// Warn records a likely mistake in the data as a whole.
func (j *Job) Warn(code Code, format string, args ...any) { j.WarnAbout("", code, format, args...) }

// WarnAbout records a likely mistake in one table, column, feature or class.
func (j *Job) WarnAbout(subject string, code Code, format string, args ...any) {
	j.Warnings = append(j.Warnings, Warning{code, subject, fmt.Sprintf(format, args...)})
}

// Unused names the files or arrays at path that are no part of the graph. Any advice follows them.
func (j *Job) Unused(path string, names []string, advice string) {
	if len(names) == 0 {
		return
	}
	text := fmt.Sprintf("%s: did not use %s%s", path, listOf(names, 100), advice)
	if j.Predicting { // training has warned of them
		j.Note("%s", text)
	} else {
		j.Warn("unused-files", "%s", text)
	}
}
