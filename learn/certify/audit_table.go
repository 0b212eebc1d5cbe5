package certify

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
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

// fill gives each drawn node the class that its row has. A running audit ends before
// the first node that has none.
func (t *sample) fill(p *model.Prediction, rows []auditRow) error {
	rowOf, err := placeRows(p.Graph, t.nodes, rows)
	if err != nil {
		return err
	}
	classes := p.Model.Classes()
	var counted []auditRow
	var unknown []string
	for place, row := range rowOf {
		if row == nil && t.running {
			break
		} else if row == nil {
			return fmt.Errorf("the audit is missing %d of its %s, such as that of the node %q: without them the sample is not uniform",
				len(t.nodes)-len(rows), count(len(t.nodes), "row"), p.Graph.IDs[t.nodes[place]])
		}
		class, err := p.Graph.Reading.ClassOf(row.label, classes)
		if err == nil && class == "" && t.running {
			break
		} else if err == nil && class == "" {
			err = noLabel(row.label)
		}
		if err != nil {
			return fmt.Errorf("row %d, node %q: %w", row.number, row.id, err)
		}
		label := int32(slices.Index(classes, class))
		if label < 0 {
			label = model.Unseen
			unknown = append(unknown, class)
		}
		t.labels = append(t.labels, label)
		counted = append(counted, *row)
	}
	if unknown != nil {
		t.cautions = append(t.cautions, fmt.Sprintf("the audit gives %s a class that the model lacks, such as %q, and each counts as an error; "+
			"if that is a slip, correct it or use --same-class", count(len(unknown), "node"), unknown[0]))
	}
	t.labelsHash = hashLabels(counted)
	if t.running {
		return t.stop(p.Graph, rows)
	}
	return nil
}

// stop returns the rest of a running audit to the population.
func (t *sample) stop(g *data.Graph, rows []auditRow) error {
	done := len(t.labels)
	if done == 0 {
		return fmt.Errorf("a running audit is labelled from the top, and its first node, %q, has no label", g.IDs[t.nodes[0]])
	}
	beyond := len(slices.DeleteFunc(slices.Clone(rows), func(row auditRow) bool { return row.label == "" })) - done
	if beyond > 0 {
		t.cautions = append(t.cautions, fmt.Sprintf("the running audit stops at the node %q, which has no label; that leaves out %s after its first %d",
			g.IDs[t.nodes[done]], count(beyond, "filled-in row"), done))
	}
	t.nodes, t.others = t.nodes[:done], slices.Concat(t.nodes[done:], t.others)
	return nil
}

// placeRows returns the row of each drawn node, or nil.
func placeRows(g *data.Graph, nodes []int32, rows []auditRow) ([]*auditRow, error) {
	placeOf := make(map[string]int, len(nodes))
	for place, node := range nodes {
		placeOf[g.IDs[node]] = place
	}
	rowOf := make([]*auditRow, len(nodes))
	for _, row := range rows {
		place, drawn := placeOf[row.id]
		if !drawn {
			place, drawn = placeOf[strings.TrimSpace(row.id)]
		}
		switch {
		case !drawn:
			return nil, fmt.Errorf("row %d: the node %q was not drawn: no node can stand in for another (a spreadsheet may have changed its id)", row.number, row.id)
		case rowOf[place] != nil:
			return nil, fmt.Errorf("row %d: the node %q is in row %d too", row.number, row.id, rowOf[place].number)
		}
		rowOf[place] = &row
	}
	return rowOf, nil
}

func noLabel(cell string) error {
	const needed = "every drawn node needs one, since skipping the hard ones would bias the sample"
	if cell == "" {
		return errors.New("it has no label: " + needed)
	}
	return fmt.Errorf("%q stands for no label: %s", cell, needed)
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
