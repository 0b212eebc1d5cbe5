package learn

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model"
)

// couples returns pairs of nodes of one class. In the validation split the two differ, if the edges mislead.
func couples(t *testing.T, mislead bool) *data.Graph {
	random := rand.New(rand.NewPCG(5, 0))
	var b data.Builder
	for pair := range 300 {
		class, split := random.IntN(2), splitOf(pair)
		for _, end := range "ab" {
			numbers := map[string]float64{"x": float64(class) + 0.7*random.NormFloat64()}
			b.AddNode(data.Node{ID: fmt.Sprintf("%d%c", pair, end), Label: fmt.Sprint(class), Split: split, Numbers: numbers})
			if mislead && split == data.Validation {
				class = 1 - class
			}
		}
		b.AddEdge(data.Edge{Source: fmt.Sprint(pair, "a"), Target: fmt.Sprint(pair, "b")})
	}
	return build(t, &b)
}

func TestTuningTurnsOffACouplingThatMisleads(t *testing.T) {
	for _, mislead := range []bool{false, true} {
		g := couples(t, mislead)
		m := train(t, g, Options{Linear: true})
		record := m.Training()
		if c := record.Coupling; c == nil || record.Chosen.Uncoupled != mislead || (c.Without > c.With) != mislead {
			t.Fatalf("mislead %v: tuning chose %+v, and the coupling was worth %+v", mislead, record.Chosen, c)
		}
		refitted, err := Refit(t.Context(), m, g, Options{Linear: true})
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range []*model.Model{m, refitted} {
			coupled := slices.ContainsFunc(m.Template().Tables(m.Omega()), func(entry float64) bool { return entry != 0 })
			loaded, err := model.Load(bytes.NewReader(saved(t, m)))
			if err != nil || coupled == mislead || !reflect.DeepEqual(loaded.Training().Trials, record.Trials) || loaded.Training().Chosen != m.Training().Chosen || *loaded.Training().Coupling != *record.Coupling {
				t.Errorf("mislead %v: coupled %v, or the record changed in the file (%v)", mislead, coupled, err)
			}
		}
	}
}
