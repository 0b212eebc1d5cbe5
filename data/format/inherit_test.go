package format

import (
	"reflect"
	"testing"

	"github.com/ballast-ml/ballast/data"
)

func TestForModel(t *testing.T) {
	stored := func() data.Reading {
		return data.Reading{
			ID: "account", Label: "status", Directed: true, EdgeTime: "paid", Numeric: []string{"age", "zip"}, Link: []string{"card"},
			SameClass: map[string]string{"Fraud": "fraud", "OK": "fair"}, Inherited: true,
		}
	}
	if got := (Options{}).ForModel(stored()); !reflect.DeepEqual(got, Options{Reading: stored(), Predicting: true}) {
		t.Errorf("with nothing given, got %+v", got)
	}

	given := data.Reading{Label: "verdict", Categorical: []string{"ZIP"}, Ignore: []string{"paid"}, Link: []string{"phone"}, SameClass: map[string]string{"OK": "ok"}}
	want := Options{Encoding: "latin2", Predicting: true, Reading: data.Reading{
		ID: "account", Label: "verdict", Directed: true, Numeric: []string{"age"}, Categorical: []string{"ZIP"}, Ignore: []string{"paid"},
		Link: []string{"card", "phone"}, SameClass: map[string]string{"Fraud": "fraud", "OK": "ok"}, Inherited: true,
	}}
	kept := stored()
	if got := (Options{Encoding: "latin2", Reading: given}).ForModel(kept); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if !reflect.DeepEqual(kept, stored()) {
		t.Errorf("the model's reading became %+v", kept)
	}
}
