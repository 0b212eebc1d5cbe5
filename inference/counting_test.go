package inference_test

import (
	"testing"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/fieldtest"
)

func TestCountingNumbersOfAPath(t *testing.T) {
	path := inference.Structure{Nodes: 3, States: 2, Source: []int32{0, 1}, Target: []int32{1, 2}}
	timed := path
	timed.Times = []float64{0, 1, 1}
	weights := []float32{1, 3}
	for name, c := range map[string]struct{ got, want []float64 }{
		"plain":    {path.CountingNumbers(nil, nil, 0.5), []float64{0.75, 0.75}},
		"capped":   {path.CountingNumbers(nil, nil, 0.25), []float64{1, 1}},
		"weighted": {path.CountingNumbers(weights, nil, 0.5), []float64{0.625, 0.875}},
		"a sample": {path.CountingNumbers(weights, []float64{1, 4, 0}, 0.5), []float64{0.3125, 0.6875}},
		"timed":    {timed.CountingNumbers(weights, nil, 0.5), []float64{0.125, 0.875}},
	} {
		if fieldtest.Distance(c.got, c.want) > 1e-15 {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
