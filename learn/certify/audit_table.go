package certify

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model"
)

type auditRow struct {
	number            int // from 1, the header
	id, label, ticket string
}

// readAudit returns the rows that are not blank: one or more, with one ticket.
func readAudit(table [][]string) (rows []auditRow, err error) {
	if len(table) == 0 {
		return nil, errors.New("the audit is empty")
	}
	id, idErr := auditColumn(table[0], "id")
	label, labelErr := auditColumn(table[0], "label")
	ticket, ticketErr := auditColumn(table[0], "ticket")
	if err := cmp.Or(idErr, labelErr, ticketErr); err != nil {
		return nil, err
	}
	for at, cells := range table[1:] {
		if strings.TrimSpace(strings.Join(cells, "")) == "" {
			continue
		}
		cells = slices.Concat(cells, make([]string, len(table[0])))
		row := auditRow{at + 2, cells[id], strings.TrimSpace(cells[label]), strings.TrimSpace(cells[ticket])}
		rows = append(rows, row)
		if row.ticket != rows[0].ticket {
			return nil, fmt.Errorf("row %d: its ticket is not that of row %d: an audit is one draw, with no rows added", row.number, rows[0].number)
		}
	}
	if len(rows) == 0 {
		return nil, errors.New("the audit has no rows below its header")
	}
	return rows, nil
}

func auditColumn(header []string, name string) (int, error) {
	named := func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) }
	at := slices.IndexFunc(header, named)
	if at < 0 || slices.ContainsFunc(header[at+1:], named) {
		return 0, fmt.Errorf("row 1: an audit needs exactly one column called %q, and its header is %q", name, header)
	}
	return at, nil
}

// fillAudit returns the class that the rows give to each drawn node.
func fillAudit(p *model.Prediction, nodes []int32, rows []auditRow) ([]int32, error) {
	placeOf := make(map[string]int, len(nodes))
	for place, node := range nodes {
		placeOf[p.Graph.IDs[node]] = place
	}
	classes := p.Model.Classes()
	labels, rowOf := make([]int32, len(nodes)), make([]int, len(nodes))
	for _, row := range rows {
		place, drawn := placeOf[row.id]
		if !drawn {
			place, drawn = placeOf[strings.TrimSpace(row.id)]
		}
		switch {
		case !drawn:
			return nil, fmt.Errorf("row %d: the node %q was not drawn: no node can stand in for another (a spreadsheet may have changed its id)", row.number, row.id)
		case rowOf[place] > 0:
			return nil, fmt.Errorf("row %d: the node %q is in row %d too", row.number, row.id, rowOf[place])
		}
		label, err := auditClass(row.label, classes, p.Graph.Reading)
		if err != nil {
			return nil, fmt.Errorf("row %d, node %q: %w", row.number, row.id, err)
		}
		labels[place], rowOf[place] = label, row.number
	}
	if missing := slices.Index(rowOf, 0); missing >= 0 {
		return nil, fmt.Errorf("the audit is missing %d of its %s, such as that of the node %q: without them the sample is not uniform",
			len(nodes)-len(rows), count(len(nodes), "row"), p.Graph.IDs[nodes[missing]])
	}
	return labels, nil
}

// auditClass reads a label as the data's labels were read. A class that the
// model lacks counts as an error, unless it looks like a slip or like no answer.
func auditClass(label string, classes []string, reading data.Reading) (int32, error) {
	const needed = "every drawn node needs one, since skipping the hard ones would bias the sample"
	if label == "" || slices.Contains(reading.Unlabelled, label) {
		return 0, errors.New("it has no label: " + needed)
	}
	label = cmp.Or(reading.SameClass[label], label)
	if class := slices.Index(classes, label); class >= 0 {
		return int32(class), nil
	}
	value, err := strconv.ParseFloat(label, 64)
	for _, class := range classes {
		other, otherErr := strconv.ParseFloat(class, 64)
		if strings.EqualFold(label, class) || (err == nil && otherErr == nil && value == other) {
			return 0, fmt.Errorf("the model spells the class %q as %q", label, class)
		}
	}
	if data.MeansNoLabel(label) {
		return 0, fmt.Errorf("%q stands for no label: %s", label, needed)
	}
	return model.Unseen, nil
}

// hashLabels identifies an audit's answers, whatever the order of its rows.
func hashLabels(rows []auditRow) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("%q %q\n", strings.TrimSpace(row.id), row.label))
	}
	slices.Sort(lines)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(lines, ""))))
}
