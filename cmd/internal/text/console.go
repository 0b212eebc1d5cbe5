package text

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// Console shows messages and progress on standard error.
type Console struct {
	Stream io.Writer
	Quiet  bool // no notes, progress or colour; warnings and errors remain

	mutex sync.Mutex
	task  *Task // the one on display, if any
}

// Note says something that is worth knowing, unless the console is quiet.
func (c *Console) Note(format string, args ...any) {
	if !c.Quiet {
		c.message("note:", "2", fmt.Sprintf(format, args...))
	}
}

// Warn reports a likely mistake, or a result that should not be trusted.
func (c *Console) Warn(format string, args ...any) {
	c.message("warning:", "1;33", fmt.Sprintf(format, args...))
}

// Fail reports why the command stops, with any lines of advice below.
func (c *Console) Fail(cause string, advice ...string) {
	c.message("ballast:", "1;31", cause)
	for _, line := range advice {
		fmt.Fprintln(c.Stream, printable(line))
	}
}

// message wraps only on a terminal, so that a log has a line for each message.
func (c *Console) message(label, colour, text string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.task.erase()
	var page Page
	if isTerminal(c.Stream) {
		page.Hanging("", len(label)+1, text)
		text = page.String()[len(label)+1:]
	} else {
		text = printable(text) + "\n"
	}
	fmt.Fprint(c.Stream, style(!c.Quiet && CanStyle(c.Stream), colour, label), " ", text)
}

// Task is work whose progress is shown: as a spinner until it reports a
// fraction, and then as a bar. It leaves no trace, and a quick one never appears.
// In a file or a pipe, a long one writes a plain line now and then.
type Task struct {
	console  *Console
	activity string
	fraction float64 // negative while unknown
	started  time.Time
	bar      *progressbar.ProgressBar
}

const (
	firstFrame = 250 * time.Millisecond
	nextFrame  = 100 * time.Millisecond
	barSteps   = 1000
)

// Lines of progress come after firstLine, and then ever more rarely, up to longestPause.
const firstLine, longestPause = 5 * time.Second, time.Minute

// Begin starts a task, which must be ended before any result is printed.
func (c *Console) Begin(activity string) *Task {
	t := &Task{console: c, activity: activity, fraction: -1, started: time.Now()}
	if c.Quiet {
		return t
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.task.erase()
	c.task = t
	if isTerminal(c.Stream) {
		time.AfterFunc(firstFrame, t.draw)
	} else {
		time.AfterFunc(firstLine, t.log)
	}
	return t
}

// Report sets how much is done, from 0 to 1, and unless it is empty, the activity.
func (t *Task) Report(fraction float64, activity string) {
	t.console.mutex.Lock()
	defer t.console.mutex.Unlock()
	if t.fraction < 0 { // the spinner gives way to a bar
		t.erase()
		t.bar = nil
	}
	t.fraction = max(fraction, 0)
	if activity != "" {
		t.activity = activity
	}
}

// End erases the task. Calling it again does nothing.
func (t *Task) End() {
	t.console.mutex.Lock()
	defer t.console.mutex.Unlock()
	if t.console.task == t {
		t.erase()
		t.console.task = nil
	}
}

func (t *Task) log() {
	t.console.mutex.Lock()
	defer t.console.mutex.Unlock()
	if t.console.task != t {
		return
	}
	elapsed := time.Since(t.started)
	line := fmt.Sprintf("progress: %s, %.0f s", printable(t.activity), elapsed.Seconds())
	if t.fraction >= 0 {
		line += fmt.Sprintf(", about %d%%", min(99, int(100*t.fraction)))
	}
	fmt.Fprintln(t.console.Stream, line)
	time.AfterFunc(min(longestPause, max(firstLine, elapsed/4)), t.log)
}

func (t *Task) draw() {
	t.console.mutex.Lock()
	defer t.console.mutex.Unlock()
	if t.console.task != t {
		return
	}
	if t.bar == nil {
		steps := -1
		if t.fraction >= 0 {
			steps = barSteps
		}
		t.bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(t.console.Stream),
			progressbar.OptionSetWidth(30), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSpinnerType(9))
	}
	t.bar.Describe(fmt.Sprintf("%-14s %4.0f s", Shorten(printable(t.activity), 24), time.Since(t.started).Seconds()))
	if t.fraction >= 0 { // a full bar would refuse to be drawn again
		_ = t.bar.Set(min(int(t.fraction*barSteps), barSteps-1))
	}
	time.AfterFunc(nextFrame, t.draw)
}

func (t *Task) erase() {
	if t == nil || t.bar == nil {
		return
	}
	_ = t.bar.Clear()
	if CanStyle(t.console.Stream) { // the rest of the line may hold an echoed ^C
		fmt.Fprint(t.console.Stream, "\r\x1b[K")
	}
}
