package sample

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// AuditRow is one node of an audit.
type AuditRow struct {
	ID     string
	Label  string // blank, until someone fills it in
	Ticket string // ties the row to its draw and to the predictions, which it does not show

	// Line is the row's line in its file, for messages. If it is 0, the rows are counted
	// as a spreadsheet would, with the header as line 1.
	Line int
}

// tidyRows returns the rows that are not blank, trimmed and numbered: one or more, with one ticket.
func tidyRows(filled []AuditRow) (rows []AuditRow, err error) {
	for at, row := range filled {
		if strings.TrimSpace(row.ID+row.Label+row.Ticket) == "" {
			continue
		}
		row.Label, row.Ticket = strings.TrimSpace(row.Label), strings.TrimSpace(row.Ticket)
		row.Line = cmp.Or(row.Line, at+2)
		rows = append(rows, row)
		if row.Ticket != rows[0].Ticket {
			return nil, fmt.Errorf("row %d: its ticket is not that of row %d: an audit is one draw, with no rows added", row.Line, rows[0].Line)
		}
	}
	if len(rows) == 0 {
		return nil, errors.New("the audit has no rows below its header")
	}
	return rows, nil
}

// fill gives each drawn node the class that its row has. A running audit ends before
// the first node that has none.
func (t *sample) fill(p *Predictions, rows []AuditRow) error {
	rowOf, err := placeRows(p.Graph, t.nodes, rows)
	if err != nil {
		return err
	}
	classes := p.Classes
	var counted []AuditRow
	var unknown []string
	for place, row := range rowOf {
		if row == nil && t.running {
			break
		} else if row == nil {
			return fmt.Errorf("the audit is missing %d of its %s, such as that of the node %q: without them the sample is not uniform",
				len(t.nodes)-len(rows), words.Count(len(t.nodes), "row"), p.Graph.IDs[t.nodes[place]])
		}
		class, err := p.Graph.Reading.ClassOf(row.Label, classes)
		if err == nil && class == "" && t.running {
			break
		} else if err == nil && class == "" {
			err = noLabel(row.Label)
		}
		if err != nil {
			return fmt.Errorf("row %d, node %q: %w", row.Line, row.ID, err)
		}
		label := int32(slices.Index(classes, class))
		if label < 0 {
			label = Unseen
			unknown = append(unknown, class)
		}
		t.labels = append(t.labels, label)
		counted = append(counted, *row)
	}
	if unknown != nil {
		t.cautions = append(t.cautions, fmt.Sprintf("the audit gives %s a class that the model lacks, such as %q, and each counts as an error; "+
			"if that is a slip, correct it or use --same-class", words.Count(len(unknown), "node"), unknown[0]))
	}
	t.labelsHash = hashLabels(counted)
	if t.running {
		return t.stop(p.Graph, rows)
	}
	return nil
}

// stop returns the rest of a running audit to the population.
func (t *sample) stop(g *data.Graph, rows []AuditRow) error {
	done := len(t.labels)
	if done == 0 {
		return fmt.Errorf("a running audit is labelled from the top, and its first node, %q, has no label", g.IDs[t.nodes[0]])
	}
	beyond := len(slices.DeleteFunc(slices.Clone(rows), func(row AuditRow) bool { return row.Label == "" })) - done
	if beyond > 0 {
		t.cautions = append(t.cautions, fmt.Sprintf("the running audit stops at the node %q, which has no label; that leaves out %s after its first %d",
			g.IDs[t.nodes[done]], words.Count(beyond, "filled-in row"), done))
	}
	t.nodes, t.others = t.nodes[:done], slices.Concat(t.nodes[done:], t.others)
	return nil
}

// placeRows returns the row of each drawn node, or nil.
func placeRows(g *data.Graph, nodes []int32, rows []AuditRow) ([]*AuditRow, error) {
	placeOf := make(map[string]int, len(nodes))
	for place, node := range nodes {
		placeOf[g.IDs[node]] = place
	}
	rowOf := make([]*AuditRow, len(nodes))
	for _, row := range rows {
		place, drawn := placeOf[row.ID]
		if !drawn {
			place, drawn = placeOf[strings.TrimSpace(row.ID)]
		}
		switch {
		case !drawn:
			return nil, fmt.Errorf("row %d: the node %q was not drawn: no node can stand in for another (a spreadsheet may have changed its id)", row.Line, row.ID)
		case rowOf[place] != nil:
			return nil, fmt.Errorf("row %d: the node %q is in row %d too", row.Line, row.ID, rowOf[place].Line)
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
func hashLabels(rows []AuditRow) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("%q %q\n", strings.TrimSpace(row.ID), row.Label))
	}
	slices.Sort(lines)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(lines, ""))))
}
