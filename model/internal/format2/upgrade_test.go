package format2

import (
	"maps"
	"testing"

	"github.com/ballast-ml/ballast/model/internal/format1"
)

func TestAClassOfFormat1KeepsItsSpelling(t *testing.T) {
	var m format1.Model
	m.Template.Classes = []string{"0.0", "1.0", "2.5", "other"}
	got := Upgrade(m).Training.Reading.SameClass
	if want := map[string]string{"0.0": "0.0", "1.0": "1.0"}; !maps.Equal(got, want) {
		t.Errorf("the reading maps %v; want %v", got, want)
	}
}
