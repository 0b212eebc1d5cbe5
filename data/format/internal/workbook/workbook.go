// Package workbook reads a sheet of an Excel workbook as a table, and writes one.
package workbook

import (
	"bufio"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data/format/internal/delimited"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// Starts reports whether content starts as a workbook does. Other archives start so too, and [Open] refuses them.
func Starts(content *bufio.Reader) bool {
	return input.StartsWith(content, zipMagic) || input.StartsWith(content, compoundMagic)
}

// Sheets returns the names of the visible sheets.
func Sheets(job *input.Job, content io.Reader) (names []string, err error) {
	err = withBook(job, content, func(b *book) error {
		for _, s := range where(b.sheets, func(s sheet) bool { return !s.hidden }) {
			names = append(names, s.name)
		}
		return nil
	})
	return names, err
}

// Open gives t the columns and rows of one sheet. Of several, it prefers the sheet
// whose name matches, if there is a pattern, and then the one with known headings.
func Open(t *table.Table, content io.Reader, named *regexp.Regexp, known table.Vocabulary) error {
	t.Unit = "row"
	t.Separator = ',' // numbers that were typed as text are read as in CSV
	return withBook(t.Job, content, func(b *book) error {
		filled, err := b.filledSheets(named)
		if err != nil || len(filled) == 0 {
			return err
		}
		chosen, err := choose(t, filled, named, known)
		if err != nil || len(chosen.first) == 0 {
			return err
		}
		if len(filled) > 1 {
			t.Unit = "sheet " + input.Quote(chosen.name) + ", row"
		}
		return b.fill(t, chosen, known)
	})
}

// filledSheets returns the sheets that are not empty, each with its first rows. One that has
// the table's name counts even if it is empty, so that no other is read in its place.
func (b *book) filledSheets(named *regexp.Regexp) (filled []sheet, err error) {
	for _, s := range b.sheets {
		rows, err := b.readRows(s.name, sampleRows)
		if err != nil {
			return nil, err
		}
		s.first = withoutBlanks(rows)
		if len(s.first) > 0 || !s.hidden && s.isNamed(named) {
			filled = append(filled, s)
		}
	}
	return filled, nil
}

// choose returns the one visible sheet that can be meant, and names the others.
func choose(t *table.Table, filled []sheet, named *regexp.Regexp, known table.Vocabulary) (sheet, error) {
	visible := where(filled, func(s sheet) bool { return !s.hidden })
	found := where(visible, func(s sheet) bool { return len(visible) == 1 || s.isNamed(named) })
	byHeader := len(found) == 0
	if byHeader {
		found = where(visible, func(s sheet) bool { return delimited.HasHeader(s.sample(), known) })
	}
	switch {
	case len(visible) == 0:
		return sheet{}, t.Errorf(0, "all of its data is in hidden sheets: %s; unhide the one to read", names(filled))
	case len(found) != 1 && named != nil:
		return sheet{}, t.Errorf(0, "it has the sheets %s; call the one to read %q, or hide the others; if they are parts of one table, put their rows in one sheet", names(visible), t.Holds)
	case len(found) != 1:
		return sheet{}, t.Errorf(0, "it has the sheets %s; hide all but the one to read, or if they are parts of one table, put their rows in one sheet", names(visible))
	}
	chosen := found[0]
	others := where(filled, func(s sheet) bool { return s.name != chosen.name })
	switch {
	case byHeader && t.Holds == "": // a list of ids needs no header, so another sheet may be meant
		t.Warn("other-sheets", "read the sheet %q for its header, and not %s; hide the sheets that are not meant", chosen.name, names(others))
	case len(others) > 0:
		t.Note("took the %s from the sheet %q, and not from %s", strings.TrimSpace(t.Holds+" table"), chosen.name, names(others))
	}
	return chosen, nil
}

func (s sheet) isNamed(pattern *regexp.Regexp) bool {
	return pattern != nil && pattern.MatchString(s.name)
}

func where(sheets []sheet, keep func(sheet) bool) []sheet {
	return slices.DeleteFunc(slices.Clone(sheets), func(s sheet) bool { return !keep(s) })
}

func names(sheets []sheet) string {
	var all []string
	for _, s := range sheets {
		all = append(all, s.name)
	}
	return input.List(all)
}
