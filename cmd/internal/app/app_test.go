package app

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
)

// dryRun parses a command line with commands that then do nothing.
func dryRun(line ...string) error {
	s := newState(io.Discard)
	app := newApp(s)
	for _, c := range app.Commands {
		c.Action = func(*cli.Context) error { return nil }
	}
	return s.run(app, line)
}

func newState(stdout io.Writer) *state {
	return &state{ctx: context.Background(), stdout: stdout, Console: text.Console{Stream: io.Discard}}
}

func commands() []*cli.Command { return newApp(newState(io.Discard)).Commands }

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	shellWords := regexp.MustCompile(`"[^"]*"|\S+`)
	for _, c := range commands() {
		for example := range strings.SplitSeq(c.UsageText, "\n") {
			line := regexp.MustCompile(`ballast (` + c.Name + `[^|)]*)`).FindStringSubmatch(example)
			if line == nil {
				t.Fatalf("%q does not run %s", example, c.Name)
			}
			if err := dryRun(shellWords.FindAllString(line[1], -1)...); err != nil {
				t.Errorf("%s: %v", example, err)
			}
		}
	}
}

// The library drops the help silently if its template fails.
func TestHelpIsWholeAndFitsTheScreen(t *testing.T) {
	for _, c := range commands() {
		var help strings.Builder
		Run(t.Context(), "", []string{"help", c.Name}, &help, io.Discard)
		if wide := regexp.MustCompile(`.{81,}`).FindString(help.String()); wide != "" {
			t.Errorf("%s: %q is too wide", c.Name, wide)
		}
		parts := []string{c.Usage, "\nExamples\n"}
		for _, flag := range c.Flags {
			parts = append(parts, longName(flag)+" ", "\n\n"+flag.(cli.CategorizableFlag).GetCategory()+"\n")
		}
		for _, part := range parts {
			if !strings.Contains(help.String(), part) {
				t.Errorf("the help of %s lacks %q", c.Name, part)
			}
		}
	}
}

func TestReferenceHasEveryCommandAndFlag(t *testing.T) {
	reference, err := os.ReadFile("../../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	known := map[string]bool{"--version": true, "--help": true}
	for _, c := range commands() {
		if c.Hidden {
			continue
		}
		known[c.Name] = true
		for _, flag := range c.Flags {
			known[longName(flag)] = true
		}
	}
	for name := range known {
		if !regexp.MustCompile("`" + name + "[ `]").Match(reference) {
			t.Errorf("%s is not in the reference", name)
		}
	}
	for _, name := range regexp.MustCompile(`--[a-z][a-z-]*`).FindAllString(string(reference), -1) {
		if !known[name] {
			t.Errorf("no command has %s", name)
		}
	}
}

func TestSizes(t *testing.T) {
	for value, want := range map[string]int64{
		"100": 100, "2kB": 2000, "2K": 2048, "1.5 GiB": 3 << 29, "500MB": 5e8, "4G": 4 << 30, "4 gi": 4 << 30,
		"": 0, "0": 0, "-1G": 0, "1e3": 0, "GB": 0, "1,5G": 0, "99999999999T": 0,
	} {
		var got int64
		if err := sizeFlag(&got, "size SIZE", "").(*cli.GenericFlag).Destination.Set(value); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q gives %d and %v, want %d", value, got, err, want)
		}
	}
}

func TestInterruptedWriteKeepsTheEarlierFile(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "output")
	if err := os.WriteFile(path, []byte("earlier"), 0o666); err != nil {
		t.Fatal(err)
	}
	s := newState(io.Discard)
	ctx, interrupt := context.WithCancel(s.ctx)
	defer interrupt()
	s.ctx = ctx
	err := s.replace(path, func(w io.Writer) error {
		_, first := w.Write(make([]byte, 1<<20))
		interrupt()
		_, second := w.Write([]byte("more"))
		return errors.Join(first, second)
	})
	content, _ := os.ReadFile(path)
	files, _ := os.ReadDir(folder)
	if status := s.exit(err); status != StatusInterrupted || string(content) != "earlier" || len(files) != 1 {
		t.Errorf("status %d, with %d bytes in the output and %d files", status, len(content), len(files))
	}
}
