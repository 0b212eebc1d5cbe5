package format_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
)

// predictionsFor reads a table of predictions for the nodes 1 and 2.
func predictionsFor(t *testing.T, text string) (*format.Predictions, []int, error) {
	path := filepath.Join(t.TempDir(), "p.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := format.Options{}.ReadPredictions(t.Context(), path)
	if err != nil {
		return nil, nil, err
	}
	rows, err := p.RowsOf(&data.Graph{IDs: []string{"1", "2"}}, nil)
	return p, rows, err
}

func TestPredictionsAreReadHoweverTheyWereSaved(t *testing.T) {
	for name, text := range map[string]string{
		"plain":          "id,p_a,p_b\n2,0.25,0.75\n1,1,0\n",
		"other order":    "P_b,note,ID,p_a\n0.75,x,2,0.25\n0,y,1,1\n",
		"pandas' index":  ",id,p_a,p_b\n0,2,2.5e-1,7.5e-1\n1,1,1.0000001,0.0\n",
		"decimal commas": "\ufeffid;p_a;p_b\r\n2;0,25;0,75\r\n1;1;0\r\n",
		"per cent":       "id,p_a,p_b\n2,25%,75%\n1,100%,0%\n",
	} {
		p, rows, err := predictionsFor(t, text)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if !slices.Equal(p.Classes, []string{"a", "b"}) || !slices.Equal(p.Probabilities, []float64{0.25, 0.75, 1, 0}) ||
			!slices.Equal(p.Predicted, []int32{1, 0}) || !slices.Equal(rows, []int{1, 0}) {
			t.Errorf("%s: got %+v, at the rows %v", name, p, rows)
		}
	}
}

func TestBadPredictionsAreRefusedWithTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		"id,p_a,p_b\n1,1,0\n":                          `missing for 1 node of the data, such as the id "2"`,
		"id,p_a,p_b\n":                                 "missing for 2 nodes",
		"id,p_a,p_b\n1,1,0\n2,1,0\n1,1,0\n":            `line 4: the id "1" is repeated from line 2`,
		"id,p_a,p_b\n1,1,0\n2.0,1,0\n":                 `line 3: no node of the data has the id "2.0" (ids are text`,
		"id,p_a,p_b\n1,1,0\n,1,0\n":                    "a blank cell",
		"id,p_a,p_b\n1,1,0\n2,-0.1,-2.3\n":             "line 3: -0.1 in column \"p_a\" is no probability",
		"id,p_a,p_b\n1,1,0\n2,0.7,0.7\n":               "sum to 1.4",
		"id,p_a,p_b\n1,1,0\n2,nan,1\n":                 `no probability in column "p_a"`,
		"id,p_a,p_b\n1,1,0\n2,high,1\n":                `"high"`,
		"id,p_b\n1,1\n2,0.5\n":                         "for each class, even if there are just two",
		"id,p_1,p_1.0\n1,1,0\n2,1,0\n":                 "two columns are for the class",
		"id,a,b\n1,1,0\n2,1,0\n":                       "p_CLASS for each class",
		"id,p_a,p_b,predicted\n1,1,0,a\n2,1,0,maybe\n": `line 3: "maybe" in column "predicted"`,
	} {
		if _, _, err := predictionsFor(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "p.csv") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
