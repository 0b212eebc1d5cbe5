package learn

import (
	"reflect"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/model"
)

// A field that is no choice would cost the certificates nothing, and never renew the cache.
func TestEveryFieldOfASettingIsAChoice(t *testing.T) {
	for field := range reflect.TypeFor[model.Trial]().Fields() {
		if field.Name == "Scores" { // they have a trainer of their own, and no such certificate
			continue
		}
		var trial model.Trial
		value := reflect.ValueOf(&trial).Elem().FieldByName(field.Name)
		if value.Kind() == reflect.Bool {
			value.SetBool(true)
		} else {
			value.Set(reflect.ValueOf(1).Convert(field.Type))
		}
		isChoice := slices.ContainsFunc(newSpace(Options{}, false), func(c choice) bool { return c.of(trial) != c.of(model.Trial{}) })
		if isResult := field.Name == "Score" || field.Name == "LogLoss"; isChoice == isResult {
			t.Errorf("is %s in the search space: %v", field.Name, isChoice)
		}
	}
}

func TestStructuresCountTheSettingsThatAreAllowed(t *testing.T) {
	for _, options := range []Options{{}, {Modulus: 0.7}, {Bethe: true}} {
		s := newSpace(options, false)
		allowed := 0
		for _, modulus := range []float64{0, 0.1, 0.25, 0.5, 0.7} {
			for code := range 5 * 8 {
				if s.contains(model.Trial{Modulus: modulus, Hops: code / 8, Components: code&1 > 0, Knots: code&2 > 0, Evidence: code&4 > 0}) {
					allowed++
				}
			}
		}
		if allowed != s.structures() {
			t.Errorf("%+v allows %d settings, and counts %d", options, allowed, s.structures())
		}
	}
}
