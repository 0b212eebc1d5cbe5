package claim

import (
	"strings"
	"testing"
)

func TestABoundThatRoundsToOneIsVacuous(t *testing.T) {
	s := Bound{Quantity: "the error", Risk: 0.9995, Delta: 0.05, Condition: "If it is dry"}.Statement()
	if !s.Vacuous || s.RiskBound != 1 || strings.Contains(s.Text, "100.0%") || s.Condition != "" {
		t.Errorf("got %+v", s)
	}
}

func TestAClaimOpensWithItsCondition(t *testing.T) {
	b := Bound{Quantity: "the error", Risk: 0.1234, Delta: 0.05, Assumes: "it is dry."}
	if s := b.Statement(); s.Text != "With 95% confidence, the error is at most 12.4%." || s.Assumption("This") != "This assumes that it is dry." {
		t.Errorf("got %+v", s)
	}
	b.Condition = "If it is dry"
	if s := b.Statement(); s.Text != "If it is dry, then with 95% confidence, the error is at most 12.4%." || s.Condition != b.Condition {
		t.Errorf("got %+v", s)
	}
	b.Premises = []Premise{Holds("it is day"), Assume("it is dry", "").Unless(true, "it rains")}
	if s := b.Statement(); s.Valid || s.Text != "Nothing is certified, because it rains." || s.Condition != "" || s.Assumption("This") != "" {
		t.Errorf("got %+v", s)
	}
}
