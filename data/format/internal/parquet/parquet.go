// Package parquet reads a Parquet file as a table of typed columns.
package parquet

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// Magic is how a Parquet file starts.
const Magic = "PAR1"

// Open gives t the columns and rows of a file.
func Open(t *table.Table, content io.Reader) error {
	memory := &t.Job.Memory
	stored, err := memory.ReadAll(content)
	if err != nil {
		return err
	}
	var file *parquet.File
	var expanded uint64
	var unread error
	err = guarded(func() (err error) {
		file, err = parquet.OpenFile(bytes.NewReader(stored), int64(len(stored)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		if err == nil {
			unread = whyUnread(file.Metadata(), slices.Concat(leavesOf(file)...))
			expanded, err = expandedSize(stored, file.Metadata().RowGroups)
		}
		return err
	})
	switch {
	case err != nil && strings.Contains(strings.ToLower(err.Error()), "decryption"): // the library has no type for this error
		return errEncrypted
	case unread != nil:
		return unread
	case err != nil:
		return err
	case input.ExpandsTooFar(expanded, uint64(len(stored))):
		return input.ErrExpansion
	case file.NumRows() > memory.Limit/input.ValueCost:
		return memory.Exceeded()
	}
	l := &layout{table: t}
	t.Unit = "row"
	t.Scan = func(visit table.Visitor) error { return scan(file, l.fields, visit) }
	return guarded(func() error { l.addColumns(file); return nil })
}

// guarded reports the library's errors and panics as damage to the file.
func guarded(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil && err != io.EOF {
			err = input.Damaged(err)
		}
	}()
	return call()
}

// scan turns the library's rows into the table's.
func scan(file *parquet.File, fields []field, visit table.Visitor) error {
	var r record
	cells := make(table.Row, len(fields))
	read := func(row parquet.Row) error {
		err := guarded(func() error { // a value may lack the size that its type has
			r.values = r.values[:0]
			row.Range(func(_ int, values []parquet.Value) bool {
				r.values = append(r.values, values)
				return true
			})
			for i, write := range fields {
				cells[i] = write(cells[i][:0], r)
			}
			return nil
		})
		if err != nil {
			return err
		}
		r.row++
		return visit(r.row, cells)
	}
	for _, group := range file.RowGroups() {
		if group.NumRows() == 0 {
			continue
		}
		if err := eachRow(group, read); err != nil {
			return err
		}
	}
	return nil
}

func eachRow(group parquet.RowGroup, read func(parquet.Row) error) error {
	var rows parquet.Rows
	err := guarded(func() error { rows = group.Rows(); return nil })
	if err != nil {
		return err
	}
	defer guarded(rows.Close)
	batch := make([]parquet.Row, 64)
	for {
		n := 0
		err := guarded(func() (err error) { n, err = rows.ReadRows(batch); return err })
		for _, row := range batch[:n] {
			if err := read(row); err != nil {
				return err
			}
		}
		if err != nil || n == 0 {
			return input.ReplaceEOF(err, nil)
		}
	}
}
