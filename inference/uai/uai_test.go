package uai_test

import (
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/fieldtest"
	"github.com/ballast-ml/ballast/inference/uai"
)

// mixed has a constant, a zero, unequal states, and repeated and reversed factors.
const mixed = `MARKOV
3
2 3 2
6
0
1 1
1 1
2 0 1
2 1 0
2 2 1

1 0.5
3 1 2 3
3 2 2 0.1
6 1 2 3 4 0 6
6 7 8 9 10 11 12
6 1e-1 2 3 .4 5. 6
`

func mixedProduct(x, y, z int32) float64 {
	return 0.5 * []float64{1, 2, 3}[y] * []float64{2, 2, 0.1}[y] * []float64{1, 2, 3, 4, 0, 6}[3*x+y] *
		[]float64{7, 8, 9, 10, 11, 12}[2*y+x] * []float64{0.1, 2, 3, 0.4, 5, 6}[3*z+y]
}

func read(t *testing.T, text string) inference.Field {
	t.Helper()
	field, err := uai.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return field
}

func readMixed(t *testing.T) *uai.Network {
	t.Helper()
	network, err := uai.ReadNetwork(strings.NewReader(mixed))
	if err != nil {
		t.Fatal(err)
	}
	return network
}

func TestScoresAreTheProductOfTheFactors(t *testing.T) {
	convex, err := readMixed(t).Field(0.7)
	if err != nil {
		t.Fatal(err)
	}
	for _, field := range []inference.Field{convex, read(t, mixed)} {
		total := 0.0
		for index := range int32(12) {
			x, y, z := index/6, index/2%3, index%2
			want := mixedProduct(x, y, z)
			total += want
			if got := math.Exp(field.Score([]int32{x, y, z})); !(math.Abs(got-want) < 1e-9) {
				t.Errorf("(%d, %d, %d) has the weight %g, want %g", x, y, z, got, want)
			}
		}
		if got := fieldtest.Enumerate(field).LogPartition; math.Abs(got-math.Log(total)) > 1e-12 || len(field.Rho) != 2 {
			t.Errorf("ln Z = %g with %d edges, want %g with 2", got, len(field.Rho), math.Log(total))
		}
	}
}

func TestOtherSpellings(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(mixed)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		wide, "\ufeff" + mixed, strings.ToLower(mixed), strings.Join(strings.Fields(mixed), "\t"),
		strings.ReplaceAll(mixed, "\n", "\r\n"), strings.ReplaceAll(mixed, "\n", "\r"), strings.ReplaceAll(mixed, "\n", "# 1 2\n"),
	} {
		if !reflect.DeepEqual(read(t, text), read(t, mixed)) {
			t.Errorf("misread %q", text)
		}
	}
}

func TestEntriesBeyondFloat64(t *testing.T) {
	got := read(t, "MARKOV 1 3 1 1 0 3 1e-400 2.5E+400 1e-320").Node
	if want := []float64{-400 * math.Ln10, math.Log(2.5) + 400*math.Ln10, -320 * math.Ln10}; fieldtest.Distance(got, want) > 1e-9 {
		t.Errorf("got %v, want %v", got, want)
	}
}

type fault struct {
	text         string
	line, column int
	cause        string
}

func (f fault) check(t *testing.T, err error) {
	t.Helper()
	got, ok := errors.AsType[*uai.ParseError](err)
	if !ok || got.Line != f.line || got.Column != f.column || !strings.Contains(got.Cause, f.cause) {
		t.Errorf("%.60q: error %v, want %q at line %d, column %d", f.text, err, f.cause, f.line, f.column)
	}
}

var faults = []fault{
	{"", 1, 1, "expected MARKOV"},
	{"FG 1 2 0", 1, 1, "MARKOV or BAYES"},
	{"MARKOV\n99999999999", 2, 1, "number of variables"},
	{"MARKOV\r\n2\r\n2 0", 3, 3, "number of states"},
	{"MARKOV 3 2 2 2 1\n 3 0 1 2", 2, 2, "over 3 variables"},
	{"MARKOV 2 2 2 1\n2 0 2", 2, 5, "from 0 to 1"},
	{"MARKOV 2 2 2 1\n2 1 1", 2, 5, "twice"},
	{"MARKOV 2 2 3 1 2 0 1\n4 1 1 1 1", 2, 1, "must be 6"},
	{"MARKOV 1 2 1 1 0\n2 1", 2, 3, "ends too soon"},
	{"MARKOV 1 2 1 1 0\n2 1 -1", 2, 5, "0 or more"},
	{"MARKOV 1 2 1 1 0\n2 1 NaN", 2, 5, "0 or more"},
	{"MARKOV 1 2 1 1 0\n2 1 0,5", 2, 5, `"0,5"`},
	{"MARKOV 1 2 1 1 0\n2 1 1 1", 2, 7, "end of the file"},
	{"MARKOV\n" + strings.Repeat("1", 2000), 2, 1, "not a UAI text file"},
	{"MARKOV 200000 " + strings.Repeat("2 ", 199999) + "1000\n0", 2, 1, "limit"},
}

func TestFaults(t *testing.T) {
	for _, f := range faults {
		_, err := uai.Read(strings.NewReader(f.text))
		f.check(t, err)
	}
	if _, err := uai.Read(iotest.ErrReader(io.ErrClosedPipe)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("error %v from a failing reader", err)
	}
}

func TestEvidence(t *testing.T) {
	network := readMixed(t)
	for text, want := range map[string][]int32{
		"0":              {-1, -1, -1},
		"1\n0":           {-1, -1, -1},
		"1 1 2":          {-1, 2, -1},
		"1\n1 1 2":       {-1, 2, -1},
		"2\n 2 1\n 0 0":  {0, -1, 1},
		"1\n2 2 1 0 0\n": {0, -1, 1},
	} {
		if err := network.ReadEvidence(strings.NewReader(text)); err != nil || !slices.Equal(network.Evidence, want) {
			t.Errorf("%q: got %v with error %v, want %v", text, network.Evidence, err, want)
		}
	}
	for _, f := range []fault{
		{"", 1, 1, "empty"},
		{"1 3 0", 1, 3, "no variable 3"},
		{"1 0 2", 1, 5, "no state 2"},
		{"2 0 0 0 1", 1, 9, "both"},
		{"2 0 1", 1, 1, "expected 2 pairs"},
		{"2\n1 0 1\n1 0 0", 1, 1, "one sample"},
		{"1 0 yes", 1, 5, "whole number"},
	} {
		f.check(t, network.ReadEvidence(strings.NewReader(f.text)))
	}
}

func TestResults(t *testing.T) {
	marginals := [][]float64{{0.25, 0.75}, {0.5, 0, 0.5}, {1, 0}}
	var out strings.Builder
	err := errors.Join(uai.WriteMarginals(&out, marginals), uai.WriteMAP(&out, []int32{1, 2, 0}), uai.WritePartition(&out, 2*math.Ln10))
	if want := "MAR\n3 2 0.25 0.75 3 0.5 0 0.5 2 1 0\nMAP\n3 1 2 0\nPR\n2\n"; err != nil || out.String() != want {
		t.Errorf("got %q with error %v, want %q", out.String(), err, want)
	}
}

// FuzzRead checks that a file is refused with a position, or else gives a valid
// field whose optimum the MAP solver brackets.
func FuzzRead(f *testing.F) {
	f.Add(mixed, "1 1 2")
	f.Add("MARKOV 3 2 2 2 3 2 0 1 2 1 2 2 2 0 4 0 1 2 1 4 1 3 2 0 4 1e-9 1 1 0", "1 0")
	for _, fault := range faults[:13] {
		f.Add(fault.text, "1\n1 0 1")
	}
	f.Fuzz(func(t *testing.T, text, evidence string) {
		field, err := uai.Read(strings.NewReader(text))
		if err == nil {
			network, _ := uai.ReadNetwork(strings.NewReader(text)) // which takes all that Read does
			err = network.ReadEvidence(strings.NewReader(evidence))
			field.Evidence = network.Evidence
		}
		if fault, ok := errors.AsType[*uai.ParseError](err); err != nil && (!ok || fault.Line < 1 || fault.Column < 1) {
			t.Fatalf("the error %v has no position", err)
		}
		if field.Nodes == 0 || field.Nodes > 6 || field.States > 8 {
			return
		}
		best, exactErr := fieldtest.Optimum(t.Context(), field)
		found, err := inference.MAP(t.Context(), field, inference.MAPSettings{})
		if err != nil && !errors.Is(err, inference.ErrImpossible) || !errors.Is(err, exactErr) ||
			!(found.Score <= best.Score+1e-3 && best.Score <= found.UpperBound+1e-3) {
			t.Fatalf("got %+v with error %v, want %+v with %v", found, err, best, exactErr)
		}
	})
}
