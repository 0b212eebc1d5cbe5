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

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/schema"
	"github.com/ballast-ml/ballast/data/format/internal/table"
)

var comparison = regexp.MustCompile(`(?s)^(.+?)(>=|<=|!=|==|=|>|<)(.*)$`)

// operators lists the signs that meet each operator.
var operators = map[string][]schema.Sign{
	"=": {schema.Equal}, "==": {schema.Equal}, "!=": {schema.Less, schema.Greater, schema.Unequal},
	"<": {schema.Less}, "<=": {schema.Less, schema.Equal}, ">": {schema.Greater}, ">=": {schema.Greater, schema.Equal},
}

// Select returns, by node, whether it meets all of the conditions. The graph is the one
// that [Read] gave with this path and these options. A condition is the name of a table
// of ids, or COLUMN=VALUE, or the same with !=, <, <=, > or >=. The column and the value are
// read as Read reads that column. The last four operators compare numbers or dates; a date
// stands for all of its day or month, in UTC. It is an error if no node is left, or if a condition
// drops nodes for their labels and keeps unlabelled ones. The warnings tell of ids that are not
// in the graph, and of guesses in reading a column that Read left out.
func (o Options) Select(ctx context.Context, path string, g *data.Graph, conditions ...string) (nodes []bool, warnings []data.Warning, err error) {
	nodes = slices.Repeat([]bool{true}, g.Nodes())
	for _, condition := range conditions {
		var meets []bool
		var found []data.Warning
		parts := comparison.FindStringSubmatch(condition)
		if _, absent := os.Stat(condition); absent == nil {
			meets, found, err = o.listed(ctx, condition, g)
		} else if parts != nil {
			meets, found, err = o.compared(ctx, path, g, strings.TrimSpace(parts[1]), parts[2], strings.TrimSpace(parts[3]))
		} else {
			err = errors.New("it is neither a file of ids nor a condition such as COLUMN=VALUE or COLUMN>=VALUE")
		}
		if err != nil {
			return nil, nil, fmt.Errorf("--among %s: %w", condition, err)
		}
		warnings = append(warnings, found...)
		for node := range nodes {
			nodes[node] = nodes[node] && meets[node]
		}
	}
	if !slices.Contains(nodes, true) {
		return nil, nil, fmt.Errorf("--among: no node meets all of %s", input.List(conditions))
	}
	return nodes, warnings, nil
}

func (o Options) listed(ctx context.Context, path string, g *data.Graph) (meets []bool, warnings []data.Warning, err error) {
	set, err := newDataset(ctx, path, o)
	if err != nil {
		return nil, nil, err
	}
	defer set.Close()
	rows, err := readMentions(set, path, g, false)
	if err != nil {
		return nil, nil, err
	}
	warnings = warningsOf(set)
	meets = make([]bool, g.Nodes())
	var unknown []string
	for _, row := range rows {
		if node, found := g.Find(row.ID); found {
			meets[node] = true
		} else {
			unknown = append(unknown, row.ID)
		}
	}
	if len(unknown) == len(rows) {
		return nil, nil, errors.New("it matches no node, since none of its ids is in the data")
	} else if unknown != nil {
		text := fmt.Sprintf("%s names %s that the data lacks, such as %s", path, input.Count(len(unknown), "node"), input.Quote(unknown[0]))
		warnings = append(warnings, data.Warning{Code: "unknown-ids", Subject: path, Text: text})
	}
	return meets, warnings, checkNotByLabel(g, meets, false)
}

func (o Options) compared(ctx context.Context, path string, g *data.Graph, column, operator, value string) (meets []bool, warnings []data.Warning, err error) {
	set, err := o.openAgain(ctx, path, g)
	if err != nil {
		return nil, nil, err
	}
	defer set.Close()
	operand, err := schema.ReadOperand(set, g, column)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, nil, err
	}
	set.Warnings = nil // which Read gave
	clear(set.Warned)
	compare := operand.Match
	if strings.ContainsAny(operator, "<>") {
		compare = operand.Order
	}
	signs, err := compare(value)
	if err != nil {
		return nil, nil, err
	}
	meets = make([]bool, len(signs))
	for node, sign := range signs {
		meets[node] = slices.Contains(operators[operator], sign)
	}
	if !slices.Contains(meets, true) {
		return nil, nil, fmt.Errorf("it matches no node; the column has values such as %s", input.List(operand.Examples()))
	}
	if operand.Role == table.RoleIgnored {
		warnings = slices.Compact(warningsOf(set))
	}
	return meets, warnings, checkNotByLabel(g, meets, operand.Role == table.RoleLabel)
}
