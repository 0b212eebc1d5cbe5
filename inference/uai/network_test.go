package uai_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/factor"
	"github.com/ballast-ml/ballast/inference/internal/fieldtest"
	"github.com/ballast-ml/ballast/inference/uai"
)

// sprinkler has rain, then a sprinkler given rain, then wet grass given the sprinkler and rain.
const sprinkler = `BAYES
3
2 2 2
3
1 0
2 0 1
3 1 0 2
2 0.8 0.2
4 0.6 0.4  0.99 0.01
8 1 0  0.2 0.8  0.1 0.9  0.01 0.99
`

func TestBayesianNetwork(t *testing.T) {
	network, err := uai.ReadNetwork(strings.NewReader(sprinkler))
	if err != nil || network.Warnings != nil {
		t.Fatal(network, err)
	}
	if err := network.ReadEvidence(strings.NewReader("1 2 1")); err != nil {
		t.Fatal(err)
	}
	rainy, dry := 0.2*(0.99*0.8+0.01*0.99), 0.8*0.4*0.9
	got := fieldtest.EnumerateGraph(network.Graph)
	if math.Abs(got.Marginals[1]-rainy/(rainy+dry)) > 1e-12 || math.Abs(got.LogPartition-math.Log(rainy+dry)) > 1e-12 {
		t.Errorf("got %+v", got)
	}
	network, err = uai.ReadNetwork(strings.NewReader(strings.Replace(sprinkler, "0.6 0.4  0.99", "0.6 0.99  0.4", 1)))
	if err != nil || len(network.Warnings) != 1 || !strings.Contains(network.Warnings[0], "factor 1") {
		t.Errorf("got %+v with error %v for a table whose child comes first", network, err)
	}
}

// oneFactor declares a factor over so many binary variables, and ends before its entries.
func oneFactor(variables int) string {
	text := fmt.Sprintf("MARKOV %d %s 1 %d", variables, strings.Repeat("2 ", variables), variables)
	for variable := range variables - 1 {
		text += fmt.Sprint(" ", variable)
	}
	return text + fmt.Sprintf("\n%d\n%.0f", variables-1, math.Exp2(float64(variables)))
}

func TestHugeTablesAreNotAllocated(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, f := range []fault{
		{oneFactor(26), 3, 1, "ends too soon"},
		{oneFactor(27), 2, 1, "too large to hold"},
		{oneFactor(64), 2, 1, "too large to hold"},
		{oneFactor(2000), 2, 1, "too large to hold"},
		{"MARKOV 2048 " + strings.Repeat("65536 ", 2048) + "1\n0", 2, 1, "limit"},
		{"MARKOV 3 2 2 2 1 3 0 1\n0", 2, 1, "variable 0 twice"},
	} {
		_, err := uai.ReadNetwork(strings.NewReader(f.text))
		f.check(t, err)
	}
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 1<<26 {
		t.Errorf("%d bytes were allocated", used)
	}
}

// FuzzReadNetwork checks that a file is refused with a position, or else gives a
// graph on which the approximations are sound.
func FuzzReadNetwork(f *testing.F) {
	f.Add(sprinkler, "1 2 1")
	f.Add(mixed, "0")
	f.Add("MARKOV 4 2 2 2 1 3 3 0 1 2 3 3 2 0 0 8 0 1 1 0 1 0 0 1e-400 4 1e9 0 1 1 1 2", "1 3 0")
	f.Fuzz(func(t *testing.T, text, evidence string) {
		network, err := uai.ReadNetwork(strings.NewReader(text))
		if err == nil {
			err = network.ReadEvidence(strings.NewReader(evidence))
		}
		if fault, ok := errors.AsType[*uai.ParseError](err); err != nil && (!ok || fault.Line < 1 || fault.Column < 1) {
			t.Fatalf("the error %v has no position", err)
		}
		if network == nil || len(network.States) > 6 || slices.Max(network.States) > 4 {
			return
		}
		want := fieldtest.EnumerateGraph(network.Graph)
		best, err := factor.MAP(t.Context(), network.Graph, inference.MAPSettings{})
		if want.Best == nil != errors.Is(err, inference.ErrImpossible) || want.Best != nil && !(math.Abs(best.Score-want.Optimum) < 1e-3) {
			t.Fatalf("got %+v with error %v, want %+v", best, err, want)
		}
		found, err := factor.Marginals(t.Context(), network.Graph, 0.25, inference.Settings{MaxSweeps: 200})
		if want.Best != nil && (err != nil || math.IsNaN(found.LogPartition) || slices.ContainsFunc(slices.Concat(found.Marginals...), math.IsNaN)) {
			t.Fatalf("got %+v with error %v", found, err)
		}
	})
}
