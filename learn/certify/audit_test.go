package certify

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/model"
)

// auditCase has 200 nodes with no label, and returns their truth too.
func auditCase() (p *model.Prediction, truth *data.Graph) {
	truth = dealt(chain(300, 1), 80, 0, 20, 1)
	return predict(made(truth, forChain(1)), unlabelled(truth)), truth
}

// filledAudit draws an audit and gives it the true labels.
func filledAudit(p *model.Prediction, truth *data.Graph) (table [][]string, wrong int) {
	table = must(DrawAudit(p, 60, 7))
	for _, row := range table[1:] {
		node, _ := truth.Find(row[0])
		row[1] = truth.Classes[truth.Labels[node]]
		if row[1] != p.Class(node) {
			wrong++
		}
	}
	return table, wrong
}

func TestAuditCertifies(t *testing.T) {
	p, truth := auditCase()
	table, wrong := filledAudit(p, truth)
	report := must(CertifyAudit(t.Context(), p, table, Options{Kinds: []Kind{OneGraph}}))
	c := report.Find(report.Headline)
	if float64(c.RiskBound) != must(bound.Holdout(200, 60, wrong, 0.05)) || statusOf(c, "uniform") != Checked || !strings.Contains(c.Claim, "other 140 unlabelled nodes") {
		t.Errorf("got %+v, with %d errors", c, wrong)
	}

	// As a person might save it: sorted, with other columns, padding and a blank row.
	saved := [][]string{{"Ticket", "note", " Label ", "ID"}, {"", ""}}
	for _, row := range slices.Backward(table[1:]) {
		saved = append(saved, []string{row[2], "seen", " " + row[1], row[0]})
	}
	if again := must(CertifyAudit(t.Context(), p, saved, Options{})).Find(Holdout); !reflect.DeepEqual(again, c) {
		t.Errorf("got %+v, want %+v", again, c)
	}
	for _, row := range table[1:] {
		row[1] = "another class"
	}
	if c := must(CertifyAudit(t.Context(), p, table, Options{})).Find(Holdout); c.RiskBound != 1 || !c.Vacuous {
		t.Errorf("with every label new to the model: %+v", c)
	}
}

func TestAuditRefusals(t *testing.T) {
	p, truth := auditCase()
	cell := func(column int, text string) func([][]string) [][]string {
		return func(table [][]string) [][]string {
			table[3][column] = text
			return table
		}
	}
	drawn, _ := filledAudit(p, truth)
	for words, edit := range map[string]func([][]string) [][]string{
		"is empty":                    func([][]string) [][]string { return nil },
		"no rows":                     func(table [][]string) [][]string { return table[:1] },
		`one column called "id"`:      func(table [][]string) [][]string { return table[1:] },
		"missing 2 of its 60 rows":    func(table [][]string) [][]string { return slices.Delete(table, 5, 7) },
		"is in row 3 too":             cell(0, drawn[2][0]),
		"was not drawn":               cell(0, truth.IDs[slices.Index(truth.Splits, data.Train)]),
		"it has no label":             cell(1, " "),
		`"N/A" stands for no label`:   cell(1, "N/A"),
		`"null" stands for no label`:  cell(1, "null"),
		`"?" stands for no label`:     cell(1, "?"),
		`--same-class C1=c1`:          cell(1, "C1"),
		"row 4: its ticket is not":    cell(2, must(DrawAudit(p, 60, 8))[1][2]),
		`"" is not an audit's ticket`: func(table [][]string) [][]string { return [][]string{table[0], table[1][:2]} },
		"other predictions": func(table [][]string) [][]string { // the last row gone, and the tickets changed to suit
			for _, row := range table {
				row[2] = strings.Replace(row[2], "-60-", "-59-", 1)
			}
			return table[:60]
		},
	} {
		table, _ := filledAudit(p, truth)
		if _, err := CertifyAudit(t.Context(), p, edit(table), Options{}); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an error with %q", err, words)
		}
	}
	node := slices.Index(truth.Splits, data.NoSplit)
	p.Predicted[node] = 1 - p.Predicted[node]
	if _, err := CertifyAudit(t.Context(), p, drawn, Options{}); !errors.Is(err, errOtherPredictions) || !strings.Contains(err.Error(), "--add-labels, or") {
		t.Errorf("with one prediction changed: %v", err)
	}
	for _, size := range []int{-1, 0, 200} {
		if _, err := DrawAudit(p, size, 0); err == nil {
			t.Errorf("drew %d of 200 nodes", size)
		}
	}
	if _, err := DrawAudit(predict(p.Model, truth), 5, 0); err == nil {
		t.Error("drew from a graph whose nodes all have labels")
	}
}

func TestASlipInAnAuditCannotRaiseABound(t *testing.T) {
	p, truth := auditCase()
	table, wrong := filledAudit(p, truth)
	honest := must(CertifyAudit(t.Context(), p, table, Options{})).Find(Holdout)
	for _, row := range table[1:] {
		if node, _ := truth.Find(row[0]); row[1] != p.Class(node) {
			row[1] += "x"
		}
	}
	slipped := must(CertifyAudit(t.Context(), p, table, Options{})).Find(Holdout)
	for class, b := range slipped.PerClass {
		if wrong == 0 || b.Recall > honest.PerClass[class].Recall {
			t.Errorf("%d slips give %+v, and the truth %+v", wrong, b, honest.PerClass[class])
		}
	}
	before, after := honest.Inputs.(*HoldoutInputs), slipped.Inputs.(*HoldoutInputs)
	if after.Ticket != table[1][2] || after.LabelsHash == before.LabelsHash {
		t.Errorf("the inputs %+v and %+v do not tell the audits apart", before, after)
	}
}

func TestAuditIsUniform(t *testing.T) {
	const draws, size, pool = 2000, 20, 200
	p, truth := auditCase()
	times := make([]float64, truth.Nodes())
	for seed := range uint64(draws) {
		for _, row := range must(DrawAudit(p, size, seed))[1:] {
			node, _ := truth.Find(row[0])
			times[node]++
		}
	}
	const share = float64(size) / pool
	chiSquare := 0.0
	for node, drawn := range times {
		if truth.Splits[node] == data.NoSplit {
			chiSquare += math.Pow(drawn-draws*share, 2) / (draws * share * (1 - share))
		} else if drawn > 0 {
			t.Fatalf("drew the labelled node %d", node)
		}
	}
	if math.Abs(chiSquare-pool) > 4*math.Sqrt(2*pool) {
		t.Errorf("chi-square is %.0f, for %d nodes", chiSquare, pool)
	}
}
