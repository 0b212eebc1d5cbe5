package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

var (
	comparison = regexp.MustCompile(`(?s)^(.+?)(>=|<=|!=|==|=|>|<)(.*)$`)
	isoDate    = regexp.MustCompile(`^\d{4}-\d\d(-\d\d([T ]\d\d.*)?)?$`)
)

// Select returns, by node, whether it meets all of the conditions. The graph is the one
// that [Read] gave with this path and these options. A condition is the name of a table
// of ids, or COLUMN=VALUE, or the same with !=, <, <=, > or >=. Those last four compare
// numbers, or dates such as 2024-05-31; a date stands for all of its day or month, in UTC.
// It is an error if no node is left. The warnings tell of ids that are not in the graph.
func (o Options) Select(ctx context.Context, path string, g *data.Graph, conditions ...string) (nodes []bool, warnings []string, err error) {
	nodes = slices.Repeat([]bool{true}, g.Nodes())
	for _, condition := range conditions {
		var meets []bool
		var warning string
		parts := comparison.FindStringSubmatch(condition)
		if _, absent := os.Stat(condition); absent == nil {
			meets, warning, err = o.listed(ctx, condition, g)
		} else if parts != nil {
			meets, err = o.compared(ctx, path, g, strings.TrimSpace(parts[1]), parts[2], strings.TrimSpace(parts[3]))
		} else {
			err = errors.New("it is neither a file of ids nor a condition such as COLUMN=VALUE or COLUMN>=VALUE")
		}
		if err != nil {
			return nil, nil, fmt.Errorf("--among %s: %w", condition, err)
		}
		if warning != "" {
			warnings = append(warnings, warning)
		}
		for node := range nodes {
			nodes[node] = nodes[node] && meets[node]
		}
	}
	if !slices.Contains(nodes, true) {
		return nil, nil, fmt.Errorf("--among: no node meets all of %s", input.List(conditions))
	}
	return nodes, warnings, nil
}

func (o Options) listed(ctx context.Context, path string, g *data.Graph) (meets []bool, warning string, err error) {
	set, err := newDataset(ctx, path, o)
	if err != nil {
		return nil, "", err
	}
	defer set.Close()
	rows, err := readMentions(set, path, g, false)
	if err != nil {
		return nil, "", err
	}
	meets = make([]bool, g.Nodes())
	var strangers []string
	for _, row := range rows {
		if node, found := g.Find(row.ID); found {
			meets[node] = true
		} else {
			strangers = append(strangers, row.ID)
		}
	}
	if len(strangers) == len(rows) {
		return nil, "", errors.New("it matches no node, since none of its ids is in the data")
	} else if strangers != nil {
		warning = fmt.Sprintf("%s names %s that the data lacks, such as %s", path, input.Count(len(strangers), "node"), input.Quote(strangers[0]))
	}
	return meets, warning, nil
}

func (o Options) compared(ctx context.Context, path string, g *data.Graph, column, operator, value string) ([]bool, error) {
	columns, err := o.readColumns(ctx, path, g, []string{column}, isoDate.MatchString(value))
	if err != nil {
		return nil, err
	}
	meets := make([]bool, g.Nodes())
	_, isTruth := number.Truths[value] // whose capitals differ between formats
	var examples []string
	for node, cell := range columns[0] {
		order, ordered := o.order(cell, value)
		equal := ordered && order == 0 || norm.NFC.String(cell) == norm.NFC.String(value) || isTruth && strings.EqualFold(cell, value)
		switch {
		case operator == "=" || operator == "==":
			meets[node] = equal
		case operator == "!=":
			meets[node] = !equal
		case ordered:
			meets[node] = strings.Contains(operator, []string{"<", "=", ">"}[order+1])
		case !naming.MissingNumber([]byte(cell)):
			return nil, fmt.Errorf("the node %s has %s, which cannot be compared with %s; both must be numbers, or dates such as 2024-05-31",
				input.Quote(g.IDs[node]), input.Quote(cell), input.Quote(value))
		}
		if len(examples) < 4 && !slices.Contains(examples, cell) {
			examples = append(examples, cell)
		}
	}
	if !slices.Contains(meets, true) {
		return nil, fmt.Errorf("it matches no node; the column has values such as %s", input.List(examples))
	}
	if operator == "!=" && dropsClass(g, meets, value) {
		return nil, errors.New("it would drop the labelled nodes of that class and keep the unlabelled ones, so no test would stand for the rest; use a column other than the label")
	}
	return meets, nil
}

// dropsClass reports whether a selection is every node, some of them unlabelled, but those labelled as a class.
func dropsClass(g *data.Graph, meets []bool, class string) bool {
	dropped := slices.Index(g.Classes, class)
	for node, label := range g.Labels {
		if meets[node] == (int(label) == dropped) {
			return false
		}
	}
	return dropped >= 0 && slices.Contains(g.Labels, data.Unlabelled)
}

// order compares a cell with a value, if both are numbers or both are dates.
func (o Options) order(cell, value string) (order int, ordered bool) {
	if isoDate.MatchString(value) && isoDate.MatchString(cell) {
		shared := min(len(cell), len(value))
		return strings.Compare(strings.Replace(cell[:shared], "T", " ", 1), strings.Replace(value[:shared], "T", " ", 1)), true
	}
	mark := cmp.Or(o.Reading.Decimal, ".")[0]
	x, isNumber := number.ParsePlain([]byte(cell), mark)
	y, isLimit := number.ParsePlain([]byte(strings.Replace(value, ".", string(mark), 1)), mark)
	if x == y && cell != value && max(x, -x) >= 1<<53 { // long ids, which rounding has made equal
		return cmp.Or(cmp.Compare(len(cell), len(value)), strings.Compare(cell, value)), isNumber && isLimit
	}
	return cmp.Compare(x, y), isNumber && isLimit
}
