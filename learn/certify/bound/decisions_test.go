package bound

import (
	"encoding/json"
	"math"
	"math/bits"
	"os"
	"slices"
	"strings"
	"testing"
)

// decision has every field of a case in testdata/decisions.json.
type decision struct {
	Population    int     `json:"N"`
	Disagreements int     `json:"n"`
	Rate          float64 `json:"r,string"`
	Delta         float64 `json:"delta,string"`
	KL            float64 `json:"KL,string"`
	Allowance     int     `json:"J"`
	OfClass       int     `json:"j"`
	Failure       float64 `json:"chance_of_failure"`
	MostErrors    int     `json:"most_errors"`
	Wealth        float64 `json:"wealth_at_bound"`
	LeastGain     int     `json:"least_gain"`

	M, E, U, K, Divisor, Accepted, Low, High, Wins, Losses int

	P, Crossing, Bound float64
	Tie, Refuse        bool
	B                  []int
	Ranked, Outcomes   string
	Groups             []Group
}

func got[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func agrees(a, b float64) bool { return math.Abs(a-b) <= 1e-8*math.Abs(b) }

var decisionChecks = map[string]func(decision) bool{
	"unseen": func(c decision) bool {
		u := got(Unseen(c.Population, c.M, c.E, c.Delta))
		return u == c.U || c.Tie && u == c.U+1
	},
	"allowance": func(c decision) bool {
		most := Part(c.Rate, c.Population-c.M)
		j := got(Allowance(c.Population, c.M, most, c.Delta))
		return j == c.Allowance && (j < 0 || agrees(hypergeometric(c.Population, j+most+1, c.M).tail(j), c.Failure))
	},
	"band": func(c decision) bool {
		b := got(NewBand(c.Population, c.M, c.Rate, c.Delta))
		return b.Divisor == c.Divisor && slices.Equal(b.Most, c.B) && agrees(b.crossing(logFactorials(c.Population), c.M), c.Crossing)
	},
	"select": func(c decision) bool {
		b := got(NewBand(len(c.Ranked), len(c.Ranked)-strings.Count(c.Ranked, "."), c.Rate, c.Delta))
		p := Select(b.Prefixes([]Outcome(c.Ranked)), c.Rate)
		return p.Length == c.K && p.Unsampled == c.Accepted && p.MostErrors == c.MostErrors
	},
	"class_allowance": func(c decision) bool {
		class := Membership{Population: c.Population, Sample: c.M, Members: int(c.P)}
		low, high, err := class.Range(c.Delta)
		return err == nil && low == c.Low && high == c.High && got(class.Allowance(c.Rate, c.Delta)) == c.OfClass
	},
	"running": func(c decision) bool {
		u := got(Running(c.Population, []Outcome(c.Outcomes), c.Delta))
		wealth := math.Exp(logWealth(c.Population, []Outcome(c.Outcomes), u+strings.Count(c.Outcomes, "x")))
		return u == c.MostErrors && agrees(wealth, c.Wealth)
	},
	"gain": func(c decision) bool {
		return got(Gain(c.Disagreements, c.M, c.Wins, c.Losses, c.Delta)) == c.LeastGain
	},
	"evenness": func(c decision) bool {
		p, _, err := Evenness(c.Population, c.M, c.Groups)
		return err == nil && agrees(p, c.P) && (p < 0.001) == c.Refuse
	},
	"others_bound": func(c decision) bool { return agrees(got(Others(c.Population, c.M, c.Rate, c.KL, c.Delta)), c.Bound) },
}

func TestDecisionsAgainstReference(t *testing.T) {
	var sections map[string]json.RawMessage
	if err := json.Unmarshal(got(os.ReadFile("testdata/decisions.json")), &sections); err != nil {
		t.Fatal(err)
	}
	delete(sections, "about")
	for name, text := range sections {
		var cases []decision
		if err := json.Unmarshal(text, &cases); err != nil || len(cases) == 0 {
			t.Fatalf("%s: %d cases, %v", name, len(cases), err)
		}
		for at, c := range cases {
			if !decisionChecks[name](c) {
				t.Errorf("%s, case %d: %+v", name, at, c)
			}
		}
	}
}

// With every node wrong, a band fails as often as it can. All samples are tried.
func TestCrossingAgainstEnumeration(t *testing.T) {
	const population, sample, delta = 18, 8, 0.2
	band := got(NewBand(population, sample, 0.7, delta))
	failures, samples := 0.0, 0.0
	for set := range uint(1 << population) {
		if bits.OnesCount(set) != sample {
			continue
		}
		ranked := make([]Outcome, population)
		for node := range ranked {
			ranked[node] = []Outcome{Unsampled, Wrong}[set>>node&1]
		}
		samples++
		if slices.ContainsFunc(band.Prefixes(ranked), func(p Prefix) bool { return p.Unsampled > p.MostErrors }) {
			failures++
		}
	}
	if chance := band.crossing(logFactorials(population), sample); len(band.Most) < 3 || chance > delta || !agrees(chance, failures/samples) {
		t.Errorf("%+v is said to fail with the chance %g, and does with %g", band, chance, failures/samples)
	}
}

func TestALongBandTakesTheUnionBound(t *testing.T) {
	band := got(NewBand(100_000, 30_000, 0.05, 0.05))
	for j := 0; j < len(band.Most); j += 97 {
		if want := got(Unseen(100_000, 30_000, j, 0.05/float64(len(band.Most)))); band.Most[j] != want {
			t.Errorf("%d errors: got %d, want %d", j, band.Most[j], want)
		}
	}
	if len(band.Most) < 1400 {
		t.Errorf("the band has %d entries", len(band.Most))
	}
}

func TestDoubtfulNodesCountForTheSample(t *testing.T) {
	strict, _, _ := Evenness(1000, 100, []Group{{Size: 50, Sampled: 20}})
	lenient, _, _ := Evenness(1000, 100, []Group{{Size: 50, Sampled: 20, Doubtful: 150}})
	if strict > 1e-6 || lenient < 0.5 {
		t.Errorf("got %g and %g", strict, lenient)
	}
}
