// Package lint warns of what is probably a mistake in data that can be read:
// leaks, near spellings and doubtful joins. It never changes the graph.
package lint

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
	"golang.org/x/text/unicode/norm"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// classSpellings warns, in one line, of classes that are spelled almost alike.
func classSpellings(set *table.Dataset, classes []string) {
	pairs := lookalikes(classes)
	if len(pairs) == 0 {
		return
	}
	var flags []string
	for _, pair := range pairs {
		flags = append(flags, "--same-class "+shellescape.Quote(pair[0]+"="+pair[1]))
	}
	first, second := input.Quote(pairs[0][0]), input.Quote(pairs[0][1])
	if len(pairs) == 1 {
		set.Warn("similar-classes", "the classes %s and %s are kept apart; if they are one, use %s", first, second, flags[0])
		return
	}
	set.Warn("similar-classes", "the classes %s and %s are kept apart, like %s; if each is one class, use %s", first, second, input.Count(len(pairs)-1, "more pair"), strings.Join(flags, " "))
}

// Graph warns of all that shows only in the finished graph.
func Graph(set *table.Dataset, g *data.Graph, merges data.Merges) {
	classSpellings(set, g.Classes)
	for _, name := range g.Classes {
		if naming.MissingClass(looseForm(name)) && set.Reading.SameClass[name] != name {
			set.WarnAbout(name, "unknown-as-class", "%s is treated as a class; if it means that the class is not known, use --unlabelled=%s", input.Quote(name), shellescape.Quote(name))
		}
	}
	if need := input.TrainingMemory(g); 2*need > set.Memory.Limit && !set.Predicting {
		set.Warn("memory", "one fit is estimated at %s, and tuning can take twice that, which is over the limit of %s; "+
			"under --max-memory it leaves out what does not fit, and --no-tune leaves out all of it",
			humanize.IBytes(uint64(need)), humanize.IBytes(uint64(set.Memory.Limit)))
	}
	if merges.UnequalWeights > 0 {
		set.Edges.Warn("merged-weights", "merged %s into a heavier one between the same nodes; weights are not added up", input.Count(merges.UnequalWeights, "edge"))
	}
	if t := set.Features; t != nil && merges.RepeatedCounts > 0 && t.Columns.WithRole(table.RoleValue) != nil {
		t.Warn("summed-counts", "added the values of %s to others of the same node and feature", input.Count(merges.RepeatedCounts, "row"))
	}
	warnOfLeaks(set.Job, g)
	warnOfJoin(set, g)
	nameUnusedColumns(set)
	if g.Edges.Len() == 0 && (set.Edges != nil || len(set.Related) == 0) && !set.OtherModel {
		set.Warn(input.NoEdges, "the graph has no edges, so each node is judged by its own features alone")
	}
	unlabelled := 0
	for node, split := range g.Splits {
		if split != data.NoSplit && g.Labels[node] == data.Unlabelled {
			unlabelled++
		}
	}
	if unlabelled > 0 && !set.Predicting {
		set.Warn("split-without-label", "%s with a split but no label cannot be used for training or testing", input.Count(unlabelled, "node"))
	}
}

// totalKeys holds what spreadsheets call a row of totals.
var totalKeys = strings.Fields(`total totals grandtotal subtotal sum summe gesamt gesamtsumme gesamtergebnis ergebnis insgesamt
	totalgénéral somme totalgeneral suma totalgeral soma totale totalecomplessivo totaal eindtotaal summa totalt totalsumma
	ialt yhteensä razem sumakońcowa celkem celkovýsoučet összesen toplam geneltoplam итого итог общийитог всего 合計 総計 合计 总计 합계`)

// Total warns if the last of the ids in column c is a spreadsheet's row of totals.
func Total(c *table.Column, ids []string) {
	if last := len(ids) - 1; last >= 0 && slices.Contains(totalKeys, strings.TrimSuffix(naming.Key(ids[last]), ":")) {
		c.Table.Job.Warn("total-row", "%v", c.Errorf(last, "the last row, %s, was read as a node; remove it if it is a total", input.Quote(ids[last])))
	}
}

// Spellings warns of the first two values of a column that look like one.
func Spellings(c *table.Column, values []string) {
	if pairs := lookalikes(values); len(pairs) > 0 {
		c.Warn("similar-levels", "in column %q, %s and %s are kept apart; if they are one, spell them alike", c.Name, input.Quote(pairs[0][0]), input.Quote(pairs[0][1]))
	}
}

// NearMiss says, in brackets, what an unlisted id may have meant: a cell of an
// unused column of the nodes, or a listed id that is spelled otherwise.
func NearMiss(id string, listed []string, nodes table.Columns) string {
	if id == "" {
		return " (a blank cell)"
	}
	for _, c := range nodes.All(func(c *table.Column) bool { return c.Role == table.RoleIgnored }) {
		for _, cell := range c.Texts() {
			if string(cell) == id {
				return fmt.Sprintf(" (it is in the column %q: try --id %s)", c.Heading, c.Flag())
			}
		}
	}
	wanted := looseForm(id)
	if digits, ok := number.Ungroup(id, '.'); ok {
		wanted = looseForm(digits)
	}
	for _, other := range listed {
		if other != id && looseForm(other) == wanted {
			return fmt.Sprintf(" (ids are text, so it is not the listed %s)", input.Quote(other))
		}
	}
	switch {
	case len(listed) == 0:
	case LooksRounded(id):
		return " (" + Rounded + ")"
	case LooksRounded(listed[0]):
		return fmt.Sprintf(" (the first listed id is %s: %s)", input.Quote(listed[0]), Rounded)
	case listsSeveral(strings.ReplaceAll(id, ":", " "), " ,;|", func(part string) bool { return slices.Contains(listed, part) }), strings.HasSuffix(id, ":"):
		return " (if this is an adjacency list, " + input.OneEdgeToARow + ")"
	}
	return ""
}

// Respelled pairs each of some unlisted names with a listed one that a person would take for the same.
func Respelled(unlisted, listed []string) (pairs [][2]string) {
	if len(unlisted) == 0 {
		return nil
	}
	spelled := map[string]string{}
	for _, name := range listed {
		spelled[looseForm(name)] = name
	}
	for _, name := range unlisted {
		if twin, found := spelled[looseForm(name)]; found {
			pairs = append(pairs, [2]string{name, twin})
		}
	}
	return pairs
}

// looseForm is the same for names that a person would take for one: equal
// numbers, or words that differ in case, spacing, the width or encoding of
// their letters, or a final full stop.
func looseForm(name string) string {
	if naming.Whole([]byte(name)) >= 0 {
		return name
	}
	value, isNumber := number.ParsePlain([]byte(name), '.')
	if isNumber && value == 0 {
		return "0"
	}
	if size := math.Abs(value); isNumber && len(name) < 64 && size > 1e-60 && size < 1e60 {
		if exact, ok := new(big.Rat).SetString(name); ok { // a float would confuse long ids
			return exact.RatString()
		}
	}
	return strings.ToLower(norm.NFKC.String(strings.Join(strings.Fields(strings.TrimSuffix(name, ".")), " ")))
}

// lookalikes returns each name that has the loose form of an earlier one, after that one.
func lookalikes(names []string) (pairs [][2]string) {
	seen := map[string]string{}
	for _, name := range names {
		loose := looseForm(name)
		if earlier, ok := seen[loose]; ok {
			pairs = append(pairs, [2]string{earlier, name})
		}
		seen[loose] = name
	}
	return pairs
}
