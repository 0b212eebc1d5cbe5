// Package app defines the commands of ballast, on urfave/cli. Each has a file of
// its own, with a function that returns its cli.Command.
//
// A command's ArgsUsage is checked before its action runs, its UsageText holds
// an example on each line, and its flags are made by the functions of flags.go.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"

	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
)

// The exit statuses.
const (
	StatusDone        = 0
	StatusFailed      = 1 // bad input, or any other failure
	StatusUsage       = 2
	StatusTooRisky    = 3  // --max-risk is not met, or the rate of stream --no-hold
	StatusTryAgain    = 75 // a shard's step failed on the machine, not on its input
	StatusInterrupted = 130
)

// newApp returns every command, in the order of the help.
func newApp(s *state) *cli.App {
	app := &cli.App{
		Name:  "ballast",
		Usage: "Ballast labels the nodes of a graph, and certifies how often it will be wrong.",
		Commands: []*cli.Command{
			demoCommand(s), inspectCommand(s), trainCommand(s),
			predictCommand(s), evaluateCommand(s), certifyCommand(s), streamCommand(s), compareCommand(s), explainCommand(s), reportCommand(s),
			inferCommand(s), generateCommand(s), fetchCommand(s), completionCommand(s), helpCommand(s),
			shardTrainCommand(s), shardPredictCommand(s), shardStepCommand(s),
		},
		Writer:                    s.stdout,
		HideHelp:                  true, // or an argument called "help" would be taken for a command
		BashComplete:              s.complete,
		DisableSliceFlagSeparator: true,                         // a column's name may hold a comma
		ExitErrHandler:            func(*cli.Context, error) {}, // main exits
	}
	for _, command := range app.Commands {
		command.HideHelp = true
		command.BashComplete = s.complete
		command.OnUsageError = flagError
		command.Before = func(c *cli.Context) error {
			s.parsed = c
			return checkArguments(c)
		}
	}
	return app
}

// Run carries out a command line, given without the program's name, and returns
// the exit status.
func Run(ctx context.Context, version string, line []string, stdout, stderr io.Writer) int {
	s := &state{ctx: ctx, stdout: text.Escaping(stdout), screen: stdout, Console: text.Console{Stream: stderr}}
	if len(line) > 0 && line[0] == "--version" {
		_, err := fmt.Fprintf(stdout, "ballast %s (%s, %s/%s)\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return s.exit(err)
	}
	return s.exit(s.run(newApp(s), line))
}

func (s *state) run(app *cli.App, line []string) error {
	if len(line) > 0 && line[0] == completeCommand {
		return s.runCompletion(app, line)
	}
	line, err := s.reorder(app, line)
	if err != nil {
		return err
	}
	return app.RunContext(s.ctx, append([]string{app.Name}, line...))
}

// exit reports how a command ended, and returns its status.
func (s *state) exit(err error) int {
	misused := errors.As(err, new(usageError))
	switch {
	case err == nil:
		return StatusDone
	case s.ctx.Err() != nil && s.replaced == nil:
		s.Fail("interrupted; no file was changed")
		return StatusInterrupted
	case s.ctx.Err() != nil:
		s.Fail("interrupted; " + english.WordSeries(s.replaced, "and") + " had already been written in full")
		return StatusInterrupted
	case misused && (s.command == nil || s.command.Name == "help"):
		s.Fail(err.Error(), "Run 'ballast help' for the commands.")
		return StatusUsage
	case misused:
		s.Fail(err.Error(), "Usage: "+synopsis(s.command), "Run 'ballast help "+s.command.Name+"' for its flags and examples.")
		return StatusUsage
	}
	if failure, ok := err.(*fs.PathError); ok && failure.Op == "write" {
		err = fmt.Errorf("cannot write %s: %w", failure.Path, failure.Err)
	}
	s.Fail(err.Error())
	if exit, ok := err.(cli.ExitCoder); ok {
		return exit.ExitCode()
	}
	return StatusFailed
}
