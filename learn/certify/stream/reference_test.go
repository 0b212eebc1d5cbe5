package stream

import (
	"encoding/hex"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/learn/certify/bound"
)

type referenceState struct {
	Accepted, Waiting, Caught int
	Found                     [][2]float64
}

type referenceCase struct {
	Name, Key, ID, Value                                     string
	Check, Delta, Rate, Stake, Charge, Owed, Balance, Chance float64
	Checked                                                  bool
	Found                                                    [][2]float64
	MostWrong                                                int     `json:"most_wrong"`
	MaxError                                                 float64 `json:"max_error"`
	MinRecall                                                float64 `json:"min_recall"`
	Members                                                  int     `json:"reviewed_members"`
	Rows                                                     any
	State                                                    referenceState
	Result                                                   struct {
		Status         string
		Entered        int
		Floor, Balance float64
		State          referenceState
		MostWrong      int `json:"most_wrong"`
	}
}

func reference(t *testing.T, section string) (cases []referenceCase) {
	var sections map[string]json.RawMessage
	must(0, json.Unmarshal(must(os.ReadFile("testdata/reference.json")), &sections))
	if err := json.Unmarshal(sections[section], &cases); err != nil || len(cases) == 0 {
		t.Fatalf("no cases of %s: %v", section, err)
	}
	return cases
}

func foundOf(pairs [][2]float64) (found []bound.Found) {
	for _, pair := range pairs {
		found = append(found, bound.Found{Rate: pair[0], Errors: int(pair[1])})
	}
	return found
}

// near allows for the outward rounding of what is owed, which is 1e-12 of the scale.
func near(got, want, scale float64) bool { return math.Abs(got-want) <= 2e-12*scale }

func TestReferenceFormulas(t *testing.T) {
	for _, c := range reference(t, "charge") {
		b := bound.Stream{Check: c.Check}
		if !near(b.Stake(), c.Stake, c.Stake/2) || !near(b.Charge(c.Rate), c.Charge, c.Charge/2) {
			t.Errorf("p = %g, q = %g: the stake is %v and the charge %v", c.Check, c.Rate, b.Stake(), b.Charge(c.Rate))
		}
	}
	for _, c := range reference(t, "bound") {
		owed := bound.Stream{Check: c.Check, Delta: c.Delta}.Owed(foundOf(c.Found)...)
		if owed < c.Owed || !near(owed, c.Owed, c.Owed) || int(owed) != c.MostWrong {
			t.Errorf("%v is owed, want %v", owed, c.Owed)
		}
	}
	for _, c := range reference(t, "rate") {
		if rate := rateFor(bound.Stream{Check: c.Check}, c.Balance); rate != c.Rate {
			t.Errorf("at a balance of %g the rate is %v, want %v", c.Balance, rate, c.Rate)
		}
	}
	for _, c := range reference(t, "coin") {
		key := must(hex.DecodeString(c.Key))
		if strconv.FormatUint(coin(key, c.ID), 10) != c.Value || isChecked(key, c.ID, c.Rate) != c.Checked {
			t.Errorf("the coin of %q at %g is %d", c.ID, c.Rate, coin(key, c.ID))
		}
	}
}

// spelled returns a batch from a pattern: . is unchecked, o checked and right, x wrong, and ? unanswered.
func spelled(pattern string, rate float64) *batch {
	b := &batch{Offered: len(pattern), Rate: rate, Classes: classes, Deadline: monday.AddDate(0, 0, 1)}
	for _, mark := range pattern {
		r := row{Class: 1, State: checked, Label: map[rune]string{'o': "ok", 'x': "fraud"}[mark]}
		if mark == '.' {
			r.State = offered
		}
		b.Rows = append(b.Rows, r)
	}
	return b
}

func TestReferenceSettling(t *testing.T) {
	for _, c := range reference(t, "settle") {
		pattern := ""
		for _, part := range c.Rows.([]any) {
			pattern += strings.Repeat(part.([]any)[0].(string), int(part.([]any)[1].(float64)))
		}
		b := spelled(pattern, c.Rate)
		b.Rows = append(b.Rows, slices.Repeat([]row{{State: referred, Label: "fraud"}}, c.Members)...)
		l := &Ledger{state{
			Settings: Settings{MaxError: c.MaxError, MinRecall: c.MinRecall, Positive: "fraud", Check: c.Check, Delta: c.Delta, Mode: Hold},
			Accepted: c.State.Accepted, Entered: c.State.Waiting, Caught: c.State.Caught, Found: foundOf(c.State.Found), Held: []*batch{b},
		}}
		s := &l.state
		start := l.balance() + s.Settings.earned(0, c.Members)
		b.Budget = budgetFor(s.Settings.bound().Charge(c.Rate), start, 0)
		l.settle(monday)

		status := "complete"
		if !b.Settled {
			status = "pending"
		} else if b.Stopped {
			status = "stopped"
		}
		want := c.Result
		if status != want.Status || b.Place != want.Entered || !near(start-b.Budget, want.Floor, l.owed()) || !near(l.balance(), want.Balance, l.owed()) {
			t.Errorf("%s: %s at %d, with the floor %v and the balance %v", c.Name, status, b.Place, start-b.Budget, l.balance())
		}
		if s.Accepted != want.State.Accepted || s.Entered != want.State.Waiting || s.Caught != want.State.Caught ||
			!slices.Equal(s.Found, foundOf(want.State.Found)) || int(l.owed()) != want.MostWrong {
			t.Errorf("%s: %d accepted, %d waiting, %d caught, %v found", c.Name, s.Accepted, s.Entered, s.Caught, s.Found)
		}
		if s.Accepted > c.State.Accepted && s.MostWrong != want.MostWrong {
			t.Errorf("%s: the claim is of %d errors", c.Name, s.MostWrong)
		}
	}
}

// If every row is wrong, the chance that the bound ever fails is a sum over the number of checks.
func TestReferenceChanceOfFailure(t *testing.T) {
	for _, c := range reference(t, "chance_of_failure_if_every_row_is_wrong") {
		rows := int(c.Rows.(float64))
		b := bound.Stream{Check: c.Check, Delta: c.Delta}
		alive, failed := []float64{1}, 0.0 // by unchecked rows, with so many checks so far
		for checks := range rows {
			most := int(b.Owed(bound.Found{Rate: c.Rate, Errors: checks}))
			if checks+most >= rows {
				break
			}
			alive = append(alive, make([]float64, most+1-len(alive))...)
			carried := 0.0
			for unchecked := range alive {
				carried += alive[unchecked]
				alive[unchecked] = c.Rate * carried
				carried *= 1 - c.Rate
				if carried < 1e-200 { // denormal numbers are slow
					carried = 0
				}
			}
			failed += carried
		}
		if math.Abs(failed-c.Chance) > 1e-9 || failed > c.Delta {
			t.Errorf("p = %g, q = %g: the chance is %.9f, want %.9f", c.Check, c.Rate, failed, c.Chance)
		}
	}
}
