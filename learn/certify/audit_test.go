package certify

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/model"
)

// auditCase has 200 nodes with no label, and returns their truth too.
func auditCase() (p *model.Prediction, truth *data.Graph) {
	truth = dealt(chain(300, 1), 80, 0, 20, 1)
	return predict(made(truth, forChain(1)), unlabelled(truth)), truth
}

// fill gives the first rows of an audit their true labels, and counts the wrong predictions among them.
func fill(audit *Audit, rows int, p *model.Prediction, truth *data.Graph) (wrong int) {
	for at := range rows {
		row := &audit.Rows[at]
		node, _ := truth.Find(row.ID)
		row.Label = truth.Classes[truth.Labels[node]]
		if row.Label != p.Class(node) {
			wrong++
		}
	}
	return wrong
}

func filledAudit(p *model.Prediction, truth *data.Graph) (audit *Audit, wrong int) {
	audit = must(DrawAudit(p, AuditOptions{Size: 60, Seed: 7}))
	return audit, fill(audit, 60, p, truth)
}

func audited(t *testing.T, p *model.Prediction, audit *Audit) (*Report, error) {
	return Certify(t.Context(), p, Options{Audit: audit})
}

// readBack returns the audit in a file with this text.
func readBack(t *testing.T, text string) (*Audit, error) {
	path := filepath.Join(t.TempDir(), "audit.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return ReadAudit(t.Context(), path, format.Options{})
}

func TestAuditCertifies(t *testing.T) {
	p, truth := auditCase()
	audit, wrong := filledAudit(p, truth)
	report := must(Certify(t.Context(), p, Options{Kinds: []Kind{OneGraph}, Audit: audit}))
	c := report.Find(report.Headline)
	if !near(float64(c.RiskBound), holdoutBound(200, 60, wrong)) || statusOf(c, "uniform") != Checked || !strings.Contains(c.Claim, "other 140 unlabelled nodes") {
		t.Errorf("got %+v, with %d errors", c, wrong)
	}

	// As a person might save it: sorted, with other columns, padding and a blank row.
	saved := "Ticket,note, Label ,ID\n,,,\n"
	for _, row := range slices.Backward(audit.Rows) {
		saved += fmt.Sprintf("%s,seen, %s,%s\n", row.Ticket, row.Label, row.ID)
	}
	if again := must(audited(t, p, must(readBack(t, saved)))).Find(Holdout); !reflect.DeepEqual(again, c) {
		t.Errorf("got %+v, want %+v", again, c)
	}
	for at := range audit.Rows {
		audit.Rows[at].Label = "another class"
	}
	if c := must(audited(t, p, audit)).Find(Holdout); c.RiskBound != 1 || !c.Vacuous {
		t.Errorf("with every label new to the model: %+v", c)
	}
}

func TestAnAuditSurvivesItsFile(t *testing.T) {
	audit := &Audit{Rows: []AuditRow{{ID: "=1+1", Label: "a, b", Ticket: "t", Line: 2}, {ID: "007", Ticket: "t", Line: 3}}}
	var file strings.Builder
	if err := audit.Save(&file); err != nil || !strings.Contains(file.String(), "'=1+1") {
		t.Fatalf("wrote %q: %v", file.String(), err)
	}
	if got := must(readBack(t, file.String())); !reflect.DeepEqual(got, audit) {
		t.Errorf("got %+v, want %+v", got, audit)
	}
	if _, err := readBack(t, "id,label\n1,a\n"); err == nil || !strings.Contains(err.Error(), `"ticket"`) {
		t.Errorf("without tickets: %v", err)
	}
}

func TestAuditErrorsCountRowsAsTheFileDoes(t *testing.T) {
	p, _ := auditCase()
	audit := must(readBack(t, "id,label,ticket\n1,c0,one\n\n\n2,c0,another\n"))
	if _, err := audited(t, p, audit); err == nil || !strings.Contains(err.Error(), "row 5: its ticket is not that of row 2") {
		t.Errorf("got %v", err)
	}
}

func TestAuditRefusals(t *testing.T) {
	p, truth := auditCase()
	drawn, _ := filledAudit(p, truth)
	another := must(DrawAudit(p, AuditOptions{Size: 60, Seed: 8}))
	for words, edit := range map[string]func(a *Audit){
		"no rows":                     func(a *Audit) { a.Rows = nil },
		"missing 2 of its 60 rows":    func(a *Audit) { a.Rows = slices.Delete(a.Rows, 4, 6) },
		"is in row 3 too":             func(a *Audit) { a.Rows[2].ID = a.Rows[1].ID },
		"was not drawn":               func(a *Audit) { a.Rows[2].ID = truth.IDs[slices.Index(truth.Splits, data.Train)] },
		"it has no label":             func(a *Audit) { a.Rows[2].Label = " " },
		`"N/A" stands for no label`:   func(a *Audit) { a.Rows[2].Label = "N/A" },
		`"null" stands for no label`:  func(a *Audit) { a.Rows[2].Label = "null" },
		`"?" stands for no label`:     func(a *Audit) { a.Rows[2].Label = "?" },
		`--same-class C1=c1`:          func(a *Audit) { a.Rows[2].Label = "C1" },
		"row 4: its ticket is not":    func(a *Audit) { a.Rows[2].Ticket = another.Rows[0].Ticket },
		`"" is not an audit's ticket`: func(a *Audit) { a.Rows = []AuditRow{{ID: a.Rows[0].ID, Label: "c0"}} },
		"other predictions": func(a *Audit) { // the last row gone, and the tickets changed to suit
			a.Rows = a.Rows[:59]
			for at, row := range a.Rows {
				a.Rows[at].Ticket = strings.Replace(row.Ticket, "-60-", "-59-", 1)
			}
		},
	} {
		audit, _ := filledAudit(p, truth)
		edit(audit)
		if _, err := audited(t, p, audit); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an error with %q", err, words)
		}
	}
	node := slices.Index(truth.Splits, data.NoSplit)
	p.Predicted[node] = 1 - p.Predicted[node]
	if _, err := audited(t, p, drawn); !errors.Is(err, sample.ErrOtherPredictions) || !strings.Contains(err.Error(), "--add-labels, or") {
		t.Errorf("with one prediction changed: %v", err)
	}
	for _, size := range []int{-1, 0, 200} {
		if _, err := DrawAudit(p, AuditOptions{Size: size}); err == nil {
			t.Errorf("drew %d of 200 nodes", size)
		}
	}
	if _, err := DrawAudit(predict(p.Model, truth), AuditOptions{Size: 5}); err == nil {
		t.Error("drew from a graph whose nodes all have labels")
	}
}

func TestASlipInAnAuditCannotRaiseABound(t *testing.T) {
	p, truth := auditCase()
	audit, wrong := filledAudit(p, truth)
	honest := must(audited(t, p, audit)).Find(Holdout)
	for at, row := range audit.Rows {
		if node, _ := truth.Find(row.ID); row.Label != p.Class(node) {
			audit.Rows[at].Label += "x"
		}
	}
	slipped := must(audited(t, p, audit)).Find(Holdout)
	for class, b := range slipped.PerClass {
		if wrong == 0 || b.Recall > honest.PerClass[class].Recall {
			t.Errorf("%d slips give %+v, and the truth %+v", wrong, b, honest.PerClass[class])
		}
	}
	before, after := honest.Inputs.(*HoldoutInputs), slipped.Inputs.(*HoldoutInputs)
	if after.Ticket != audit.Rows[0].Ticket || after.LabelsHash == before.LabelsHash {
		t.Errorf("the inputs %+v and %+v do not tell the audits apart", before, after)
	}
}

func TestAuditIsUniform(t *testing.T) {
	const draws, size, pool = 2000, 20, 200
	p, truth := auditCase()
	times := make([]float64, truth.Nodes())
	for seed := range uint64(draws) {
		for _, row := range must(DrawAudit(p, AuditOptions{Size: size, Seed: seed})).Rows {
			node, _ := truth.Find(row.ID)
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
