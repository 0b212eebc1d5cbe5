package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ballast-ml/ballast/data/format/internal/date"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// Sign says how a node's value stands to the value of a condition.
type Sign int8

// The signs. The first three are those of [cmp.Compare].
const (
	Less Sign = iota - 1
	Equal
	Greater
	Unequal // it is missing, or is other text
)

// errText means that a column holds neither numbers nor dates.
var errText = errors.New("its cells cannot be compared by size, since they are neither all numbers nor dates")

// Order compares each node's number or date with a value. Ids and categories
// will do, if they can be read as such.
func (o *Operand) Order(value string) ([]Sign, error) {
	if naming.MissingNumber([]byte(value)) {
		return nil, errors.New("a missing value has no size; use = or !=")
	}
	signs, err := o.byValue(value)
	if errors.Is(err, errText) {
		return nil, fmt.Errorf("column %q has values such as %s: %w", o.Name, input.List(o.Examples()), err)
	}
	return signs, err
}

// Match is Equal for each node that has a value. A blank value matches the missing ones.
func (o *Operand) Match(value string) ([]Sign, error) {
	value = norm.NFC.String(value)
	switch o.Role {
	case table.RoleLabel:
		class, err := o.graph.Reading.ClassOf(value, o.graph.Classes)
		return o.byText(func(cell string) bool { return cell == class }), err
	case table.RoleID:
		return o.byText(func(cell string) bool { return cell == value }), nil
	case table.RoleSplit:
		value = splitName(value)
	}
	if !o.holdsNames() {
		signs, err := o.byValue(value)
		if !errors.Is(err, errText) {
			return signs, err
		}
	}
	value = naming.Plain(value)
	return o.byText(func(cell string) bool {
		return naming.Plain(cell) == value || value == "" && naming.Missing([]byte(cell))
	}), nil
}

// holdsNames reports whether the cells are text, however they look. That includes a column
// that was left out, if it tells 007 from 7.
func (o *Operand) holdsNames() bool {
	if o.Role != table.RoleIgnored {
		return o.Role == table.RoleLink || o.Role == table.RoleKey || o.Role == table.RoleGraph || o.Kind == table.RoleCategory || o.Kind == table.RoleText
	}
	spellings := map[string]string{}
	for _, cell := range o.texts() {
		digits := strings.TrimLeft(cell, "0")
		if other, seen := spellings[digits]; seen && other != cell {
			return true
		}
		if naming.Whole([]byte(digits)) > 0 {
			spellings[digits] = cell
		}
	}
	return false
}

func (o *Operand) byText(matches func(cell string) bool) []Sign {
	signs := slices.Repeat([]Sign{Unequal}, o.Len())
	for node, cell := range o.Texts() {
		if matches(norm.NFC.String(string(cell))) {
			signs[node] = Equal
		}
	}
	return signs
}

// bySize compares values, of which NaN is missing, with the interval from start up to end.
func bySize(values []float64, start, end float64) []Sign {
	signs := make([]Sign, len(values))
	for node, value := range values {
		switch {
		case math.IsNaN(value) != math.IsNaN(start):
			signs[node] = Unequal
		case value < start:
			signs[node] = Less
		case value >= end:
			signs[node] = Greater
		}
	}
	return signs
}

// byValue compares numbers or dates, whichever the column holds.
func (o *Operand) byValue(value string) ([]Sign, error) {
	signs, err := o.byNumber(value)
	if errors.Is(err, errText) {
		return o.byDate(value)
	}
	return signs, err
}

func (o *Operand) byNumber(value string) ([]Sign, error) {
	if o.Kind == table.RoleDate {
		return nil, errText
	}
	c := *o.Column // since reading uses up the cells
	isFeature := c.Kind == table.RoleNumber || c.Kind == table.RoleCount
	unit := number.SharedUnit(&c)
	c.Kind = table.RoleNumber
	s := surveyNumbers(table.Columns{&c})[0]
	if s.Column == nil { // the work was cancelled
		return nil, c.Table.Job.Context.Err()
	}
	if c.Type == table.Text { // and so no duration, whose "days" may look like a unit
		value = strings.TrimSpace(strings.TrimSuffix(value, unit))
	}
	if !isFeature && (!s.IsNumeric() || s.Words > 0) {
		return nil, errText
	}
	values := make([]float64, c.Len())
	if err := s.Read(o.sharedMark, "correct it", func(node int, value float64) { values[node] = value }); err != nil {
		return nil, err
	}
	if naming.MissingNumber([]byte(value)) {
		return bySize(values, math.NaN(), math.NaN()), nil
	}
	limit, err := s.Literal(o.sharedMark, value)
	if err != nil {
		return nil, err
	}
	signs := bySize(values, limit, math.Nextafter(limit, math.Inf(1)))
	o.breakTies(signs, value)
	return signs, nil
}

// breakTies compares long whole numbers, such as ids, by their digits, since rounding makes some equal.
func (o *Operand) breakTies(signs []Sign, value string) {
	var limit, whole big.Int
	if _, ok := limit.SetString(value, 10); !ok || limit.BitLen() <= 53 {
		return
	}
	for node, cell := range o.Texts() {
		if _, ok := whole.SetString(string(cell), 10); ok {
			signs[node] = Sign(whole.Cmp(&limit))
		}
	}
}

var isoMonth = regexp.MustCompile(`^\d{4}-\d\d$`)

func (o *Operand) byDate(value string) ([]Sign, error) {
	c := *o.Column
	c.Rewrite(c.Len(), func(node int, old [][]byte) []byte {
		if c.Type == table.Text && isoMonth.Match(old[node]) {
			return []byte(string(old[node]) + "-01")
		}
		return old[node]
	})
	given := c.Table.Job.Reading.DateOrder
	dates := date.Read(&c, given)
	switch {
	case !dates.IsDates():
		return nil, errText
	case dates.Ambiguous != "" && given == "":
		return nil, fmt.Errorf(unknownOrder, c.Name, input.Quote(dates.Ambiguous))
	case naming.MissingNumber([]byte(value)):
		return bySize(dates.Seconds, math.NaN(), math.NaN()), nil
	}
	start, end, err := date.Period(value, cmp.Or(dates.Order, given))
	if err != nil {
		return nil, fmt.Errorf("column %q holds dates, and %w", c.Name, err)
	}
	return bySize(dates.Seconds, start, end), nil
}
