package format3

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestAGridRoundsOnceAndIsSmall(t *testing.T) {
	const count, scale = 5000, 2
	random := rand.New(rand.NewPCG(1, 0))
	values := []float32{-3e4}
	for len(values) < count {
		values = append(values, float32(random.NormFloat64()))
	}
	grid := NewGrid(values, scale)
	rounded, err := grid.Values(count)
	if err != nil || len(grid.Steps) > count/2 || !reflect.DeepEqual(NewGrid(rounded, scale), grid) {
		t.Fatalf("it takes %d bytes, or changes when packed again (%v)", len(grid.Steps), err)
	}
	for at, value := range values {
		if math.Abs(float64(rounded[at]-value)) > 0.5/scale {
			t.Fatalf("%g became %g", value, rounded[at])
		}
	}
	if _, err := NewGrid(make([]float32, count), scale).Values(count); err != nil {
		t.Errorf("zeros give the error %v", err)
	}
}

func TestADamagedGridIsRefused(t *testing.T) {
	grid := NewGrid([]float32{1, 2, 3}, 1)
	for _, bad := range []struct {
		Grid
		count int
	}{{grid, 2}, {grid, 4}, {grid, 1 << 30}, {Grid{0, grid.Steps}, 3}, {Grid{1, grid.Steps[:2]}, 3}} {
		if _, err := bad.Values(bad.count); err == nil {
			t.Errorf("%+v was read", bad)
		}
	}
}
