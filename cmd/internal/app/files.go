package app

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// claim checks, before the long work, that an output can be written, and records
// it for protect. An empty path is ignored.
func (s *state) claim(path string) error {
	if isStdout(path) && s.json {
		return usage("--json takes standard output, so -o must name a file")
	}
	if path == "" || isStdout(path) {
		return nil
	}
	folder, name := filepath.Split(path)
	if name == "" {
		return usage("%s names a folder, and the output is a file", path)
	}
	if _, err := os.Stat(folder + "."); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: there is no folder %s; make it first", path, filepath.Dir(path))
	}
	earlier, err := os.Stat(path)
	switch {
	case err == nil && !earlier.Mode().IsRegular() && !earlier.IsDir():
		return nil // a trial write would close a pipe
	case err == nil && earlier.Mode().Perm()&0o222 == 0:
		return fmt.Errorf("cannot write %s: it is read-only", path)
	}
	s.outputs = append(s.outputs, path)
	errTrial := errors.New("only a trial")
	if err := format.Replace(path, func(io.Writer) error { return errTrial }); !errors.Is(err, errTrial) {
		return err
	}
	return nil
}

func isStdout(path string) bool { return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" }

// protect refuses to go on if one of the inputs has been claimed as an output.
func (s *state) protect(inputs ...string) error {
	for _, output := range s.outputs {
		for _, input := range inputs {
			if sameFile(input, output) {
				return usage("%s is an input, and writing to it would destroy it; name another file for the output", output)
			}
			if sameFile(input, filepath.Dir(output)) && format.WouldRead(output) {
				return usage("%s would be read as one of the graph's tables; name another file for the output, such as %s", output, filepath.Join(input, "predictions.csv"))
			}
		}
	}
	return nil
}

func sameFile(first, second string) bool {
	a, errFirst := os.Stat(first)
	b, errSecond := os.Stat(second)
	return errFirst == nil && errSecond == nil && os.SameFile(a, b)
}

// load passes an input file to read, and names the file in any error.
func load[Content any](s *state, path string, read func(io.Reader) (Content, error)) (content Content, err error) {
	if err := s.protect(path); err != nil {
		return content, err
	}
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		content, err = read(file)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return content, err
}

// replace writes a claimed file whole or not at all; an interruption is a
// failure. An empty path stands for standard output.
func (s *state) replace(path string, write func(io.Writer) error) error {
	if path == "" || isStdout(path) {
		buffer := bufio.NewWriterSize(interruptible{s.ctx, s.stdout}, 1<<16)
		if err := write(buffer); err != nil {
			return err
		}
		return buffer.Flush()
	}
	defer s.Begin("writing").End()
	err := format.Replace(path, func(w io.Writer) error { return write(interruptible{s.ctx, w}) })
	if err == nil {
		s.replaced = append(s.replaced, path)
	}
	return err
}

type interruptible struct {
	ctx    context.Context
	writer io.Writer
}

func (w interruptible) Write(content []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.writer.Write(content)
}

func rawFlag(dst *bool) cli.Flag {
	return boolFlag(dst, "raw", "put no apostrophe before text that a spreadsheet would run as a formula")
}

// unwrittenFormats are the extensions that a user might expect to choose a format.
var unwrittenFormats = []string{".json", ".jsonl", ".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".feather", ".arrow", ".npz", ".zip", ".zst", ".xz", ".bz2"}

// writeOutput writes a table in the format that the path names.
func (s *state) writeOutput(path string, table format.Output) error {
	if slices.Contains(unwrittenFormats, filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))) {
		s.Warn("%s holds CSV, whatever its name; a table can be written as .csv, .tsv, .parquet or .xlsx", path)
	}
	guarded := 0
	err := s.replace(path, func(w io.Writer) (err error) {
		guarded, err = format.WriteTable(w, path, table)
		return err
	})
	if err == nil && guarded > 0 {
		s.Note("put an apostrophe before %s that a spreadsheet would run as a formula; --raw leaves it out", words.Count(guarded, "cell"))
	}
	return err
}

// writeTable is writeOutput for rows of text, of which the first is the header.
func (s *state) writeTable(path string, raw bool, rows iter.Seq[[]string]) error {
	cells := slices.Collect(rows)
	table := format.Output{Rows: len(cells) - 1, Raw: raw}
	for at, name := range cells[0] {
		table.Columns = append(table.Columns, format.OutputColumn{Name: name, Text: func(row int) string { return cells[1+row][at] }})
	}
	return s.writeOutput(path, table)
}

// wrote reports a table, unless it went to standard output.
func (s *state) wrote(path string, rows int, noun string) error {
	if s.json {
		return writeJSON(s.stdout, struct {
			Output string `json:"output"`
			Rows   int    `json:"rows"`
		}{path, rows})
	}
	if path != "" && !isStdout(path) {
		s.Note("wrote %s to %s", words.Count(rows, noun), path)
	}
	return nil
}
