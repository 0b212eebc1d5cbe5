package bound

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/inference"
)

// given has every input that testdata/bounds.json names.
type given struct {
	Population int     `json:"N"`
	Sample     int     `json:"m"`
	Nodes      int     `json:"n"`
	Range      float64 `json:"M"`
	Errors     int     `json:"e"`
	Weights    int     `json:"d"`
	MaxDegree  int     `json:"max_degree"`
	Dependence float64 `json:"theta_norm"`
	Length     float64 `json:"omega_l2"`
	Norm       float64 `json:"w_norm"`
	MaxNorm    float64 `json:"w_linf"`
	Euclidean  float64 `json:"w_l2"`

	Delta, Q, C, Sq, Sp, Lambda, Beta, Eta, Nu, KL, Gamma, R, Kappa, Epsilon, Alpha, A float64

	Groundings, Constants, Structures int
	Omega, Initial                    []float64
	Ramp                              [10]float64
	Emission                          [][]float64
	W, Transitions                    [][][]float64
	Edges                             []struct {
		Source, Target, Type int32
		Weight               float32
	}
}

func (g given) sample() Sample       { return Sample{g.Sample, g.Nodes, g.Dependence, g.Delta} }
func (g given) class() Class         { return Class{g.Weights, g.MaxDegree, g.Gamma} }
func (g given) loss() Loss           { return Loss{g.Range, g.Lambda} }
func (g given) posterior() Posterior { return Posterior{g.KL, g.Beta, g.Eta, g.Nu} }
func (g given) function() Function   { return Function{g.Nodes, g.Dependence, g.Beta, g.Nu, g.Alpha} }

func (g given) field() (s inference.Structure, tables []float64) {
	s = inference.Structure{Nodes: g.Nodes, States: len(g.W[0])}
	var weights []float32
	for _, edge := range g.Edges {
		s.Source, s.Target = append(s.Source, edge.Source), append(s.Target, edge.Target)
		s.TableOf, weights = append(s.TableOf, edge.Type), append(weights, edge.Weight)
	}
	s.Rho = s.CountingNumbers(weights, nil, g.A)
	return s, slices.Concat(slices.Concat(g.W...)...)
}

// joint returns the law of a hidden Markov chain's pairs of label and feature.
func (g given) joint() (law []float64, states int) {
	features := len(g.Emission[0])
	states, law = len(g.Initial)*features, []float64{1}
	for node := range g.Nodes {
		var longer []float64
		for at, mass := range law {
			next := g.Initial
			if node > 0 {
				next = g.Transitions[node-1][at%states/features]
			}
			for state := range states {
				longer = append(longer, mass*next[state/features]*g.Emission[state/features][state%features])
			}
		}
		law = longer
	}
	return law, states
}

func gap(t Terms, err error) (float64, error) { return t.Gap(), err }

func unseenShare(g given) (float64, error) {
	unseen, err := Unseen(g.Population, g.Sample, g.Errors, g.Delta)
	return float64(unseen) / float64(g.Population-g.Sample) * (1 + 1e-15), err // rounded up
}

func TestReferenceValues(t *testing.T) {
	formulas := map[string]func(g given) (float64, error){
		"holdout":               unseenShare,
		"clopper_pearson":       func(g given) (float64, error) { return ClopperPearson(g.Sample, g.Errors, g.Delta) },
		"klinv":                 func(g given) (float64, error) { return InverseKL(g.Q, g.C) },
		"gaussian_kl":           func(g given) (float64, error) { return GaussianKL(g.Weights, g.Length, g.Sq, g.Sp) },
		"theorem2":              func(g given) (float64, error) { return Theorem2(g.sample(), g.loss(), g.posterior()) },
		"theorem3":              func(g given) (float64, error) { return Theorem3(g.sample(), g.loss(), g.posterior()) },
		"second_paper_theorem1": func(g given) (float64, error) { return Randomised(g.sample(), g.loss(), g.posterior()) },
		"theorem4":              func(g given) (float64, error) { return Theorem4(g.Norm, g.Groundings, g.Kappa) },
		"theorem5":              func(g given) (float64, error) { return gap(Theorem5(g.sample(), g.class(), g.R/g.Kappa)) },
		"corollary3":            func(g given) (float64, error) { return Corollary3(g.function(), g.Epsilon) },
		"corollary4":            func(g given) (float64, error) { return Corollary4(g.function(), g.Epsilon) },
		"proposition1":          func(g given) (float64, error) { return Proposition1(g.MaxDegree, g.Epsilon) },
		"dependence_norm":       func(g given) (float64, error) { return DependenceNorm(g.joint()) },
		"theorem6": func(g given) (float64, error) {
			return gap(Theorem6(g.sample(), g.class(), g.MaxNorm/g.Kappa, g.Euclidean/g.Kappa))
		},
		"contraction_beta": func(g given) (float64, error) {
			structure, tables := g.field()
			return Contraction(t.Context(), structure, tables)
		},
		"one_graph": func(g given) (float64, error) {
			risk, _, err := OneGraph(g.sample(), g.Beta, must(CodeLength(g.Omega, g.Constants, g.Structures)), g.Ramp)
			return risk, err
		},
	}
	var groups map[string]json.RawMessage
	if err := json.Unmarshal(must(os.ReadFile("testdata/bounds.json")), &groups); err != nil {
		t.Fatal(err)
	}
	delete(groups, "about")
	if len(groups) != len(formulas) {
		t.Fatalf("%d groups of values for %d formulas", len(groups), len(formulas))
	}
	for name, formula := range formulas {
		var cases []struct {
			In  given
			Out *float64
		}
		if err := json.Unmarshal(groups[name], &cases); err != nil || len(cases) == 0 {
			t.Fatalf("%s: %d cases: %v", name, len(cases), err)
		}
		slack := 1e-9
		if name == "contraction_beta" {
			slack = 2e-6 // its margin for verification
		}
		for at, c := range cases {
			switch got, err := formula(c.In); {
			case c.Out == nil:
				if err == nil || name == "contraction_beta" && !errors.Is(err, ErrNoContraction) {
					t.Errorf("%s %d: got %v, %v, where it does not apply", name, at, got, err)
				}
			case err != nil || !above(got, *c.Out, slack):
				t.Errorf("%s %d: got %.16g, %v, want %.16g or just above", name, at, got, err, *c.Out)
			}
		}
	}
}

// above reports whether a bound is rounded up from a value of 16 digits.
func above(got, want, slack float64) bool {
	return got >= want-5e-16*math.Abs(want) && got <= want*(1+slack)
}

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}
