package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	goversion "go/version"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"
	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/model"
)

// testdata/golden holds:
//
//	data/      small made-up graphs
//	released/  models that a release trained, and what some predicted; never rewritten
//	trained/   what training gives now; rewritten by -update
const goldenFolder = "testdata/golden"

// A goldenCase trains on one graph.
type goldenCase struct{ name, data, flags string }

// releasedCases also have a model in released/.
var releasedCases = []goldenCase{
	{"words", "words", ""},                 // counts, principal components, two hops of neighbours' features, and evidence
	{"accounts", "accounts", "--directed"}, // numbers with spline knots and blanks, categories, and typed, directed, weighted edges
	{"featureless", "accounts", "--ignore amount --ignore age --ignore region"},
	{"trees", "trees", ""}, // many graphs, split by graph
	{"chain", "chain", "--no-tune --modulus 0.9"},
	{"radius", "chain", "--no-tune --kappa 1 --radius 0.5"},
	{"theorems", "chain", "--no-tune --kappa 1 --radius 0.5 --ignore u --ignore v"},
	{"bethe", "trees", "--no-tune --entropy bethe"},
}

var goldenCases = slices.Concat(releasedCases, []goldenCase{
	{"log", "accounts", "--no-tune --loss log --class-weight balanced"},
	{"likelihood", "words", "--no-tune --loss likelihood"},
	{"hinge", "trees", "--no-tune --loss hinge"},
	{"folds", "accounts", "--no-tune --folds 3 --neighbour-features"},
	{"theorem6", "chain", "--no-tune --penalty theorem6 --lambda 1e-6"},
	{"held-out", "chain", ""},
})

// TestGoldenReleased requires that released models open with their hashes, and can be applied to their data.
func TestGoldenReleased(t *testing.T) {
	for _, c := range releasedCases {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(goldenFolder, "released", c.name+".model")
			content := goldenBytes(t, path)
			m, err := model.Load(bytes.NewReader(content))
			if err != nil {
				t.Fatal(err)
			}
			if m.Hash() != checksumOf(content) {
				t.Errorf("the hash is %s; the file's is %s", m.Hash(), checksumOf(content))
			}
			if got := c.probabilities(t, path)[0]; len(got) != len(m.Classes()) {
				t.Errorf("the probabilities are %v, for the classes %q", got, m.Classes())
			}
		})
	}
}

// TestGoldenFormat3 requires that released models of format 3 keep their predictions. Between them they have
// related tables, dates, timed edges, balanced weights, a refit, codes, words and a score on who the neighbours are.
func TestGoldenFormat3(t *testing.T) {
	for name, tables := range map[string][]string{"timed": {"orders.csv:customer", "customers.csv:customer"}, "coded": {"profiles.csv:id"}} {
		path := filepath.Join(goldenFolder, "released", name)
		var flags []string
		for _, table := range tables {
			flags = append(flags, "--table", filepath.Join(goldenFolder, "data", name, table))
		}
		want, err := format.Options{}.ReadPredictions(t.Context(), path+".csv")
		if err != nil {
			t.Fatal(err)
		}
		got := goldenCase{data: name}.probabilities(t, path+".model", flags...)
		if !floats.EqualApprox(slices.Concat(got...), want.Probabilities, 1e-3) {
			t.Errorf("%s no longer predicts what it did", name)
		}
	}
}

// golden is a file of trained/.
type golden struct {
	Arithmetic    string      `json:"arithmetic"`
	Hash          string      `json:"hash"`
	Probabilities [][]float64 `json:"probabilities"`
	Setting       string      `json:"setting"`
}

// TestGoldenTraining requires the golden bytes under the arithmetic that wrote
// them. Under any other, rounding moves where the optimiser stops, so it requires
// nearly the same probabilities; unless it tipped tuning to another setting.
func TestGoldenTraining(t *testing.T) {
	const tolerance, rows = 0.05, 40
	for _, c := range goldenCases {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "model")
			c.run(t, []string{"train", "-o", path}, c.flags)
			got := golden{arithmetic(), checksumOf(goldenBytes(t, path)), c.probabilities(t, path)[:rows], settingOf(t, path)}

			file := filepath.Join(goldenFolder, "trained", c.name+".json")
			if *update {
				got.write(t, file)
				return
			}
			var want golden
			if err := json.Unmarshal(goldenBytes(t, file), &want); err != nil {
				t.Fatal(err)
			}
			if got.Arithmetic != want.Arithmetic {
				t.Logf("the bytes are not compared: they are for %s, and this is %s", want.Arithmetic, got.Arithmetic)
				if got.Setting != want.Setting {
					t.Skipf("tuning chose %s, not %s", got.Setting, want.Setting)
				}
			} else if got.Hash != want.Hash {
				t.Errorf("the model's hash is %s; want %s, or -update if training was meant to change", got.Hash, want.Hash)
			}
			near := func(a, b float64) bool { return math.Abs(a-b) <= tolerance }
			for row, probabilities := range got.Probabilities {
				if !slices.EqualFunc(probabilities, want.Probabilities[row], near) {
					t.Errorf("row %d has the probabilities %v; want %v", row, probabilities, want.Probabilities[row])
				}
			}
		})
	}
}

func settingOf(t *testing.T, path string) string {
	m, err := model.Load(bytes.NewReader(goldenBytes(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	chosen := m.Training().Chosen
	chosen.Score, chosen.LogLoss = 0, 0
	return fmt.Sprint(chosen)
}

// arithmetic names what decides the last bits of a result: the instructions that the
// compiler may fuse, package math's version and its use of FMA, and the kernel.
func arithmetic() string {
	target := runtime.GOARCH
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "GO"+strings.ToUpper(runtime.GOARCH) {
				target += "/" + setting.Value
			}
		}
	}
	vector := os.Getenv("BALLAST_KERNEL") != "portable"
	kernel := fmt.Sprintf("fma=%t avx2=%t", cpu.X86.HasFMA, vector && cpu.X86.HasAVX2 && cpu.X86.HasFMA)
	if runtime.GOARCH == "arm64" {
		kernel = fmt.Sprintf("neon=%t", vector)
	}
	return fmt.Sprintf("%s %s %s", goversion.Lang(runtime.Version()), target, kernel)
}

// probabilities returns what a model predicts for each node, without evidence.
func (c goldenCase) probabilities(t *testing.T, path string, flags ...string) (rows [][]float64) {
	var result struct {
		Predictions []struct{ Probabilities []float64 }
	}
	if err := json.Unmarshal(c.run(t, append([]string{"predict", path}, flags...), "--evidence none"), &result); err != nil {
		t.Fatal(err)
	}
	for _, node := range result.Predictions {
		rows = append(rows, node.Probabilities)
	}
	return rows
}

// run gives a command the case's graph, and returns its JSON.
func (c goldenCase) run(t *testing.T, start []string, flags string) []byte {
	t.Helper()
	words := slices.Concat(start, []string{filepath.Join(goldenFolder, "data", c.data), "--json", "--quiet"}, strings.Fields(flags))
	var stderr bytes.Buffer
	command := exec.Command("ballast", words...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return stdout
}

// write puts one key on each line, and rounds the probabilities to seven digits.
func (g golden) write(t *testing.T, path string) {
	var rows []string
	for _, row := range g.Probabilities {
		var cells []string
		for _, probability := range row {
			cells = append(cells, strconv.FormatFloat(probability, 'g', 7, 64))
		}
		rows = append(rows, "["+strings.Join(cells, ",")+"]")
	}
	const layout = "{\n\"arithmetic\": %q,\n\"hash\": %q,\n\"probabilities\": [%s],\n\"setting\": %q\n}\n"
	if err := os.WriteFile(path, fmt.Appendf(nil, layout, g.Arithmetic, g.Hash, strings.Join(rows, ","), g.Setting), 0o666); err != nil {
		t.Fatal(err)
	}
}

func goldenBytes(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// checksumOf returns the last word of a model file.
func checksumOf(content []byte) string {
	words := bytes.Fields(content)
	return string(words[len(words)-1])
}
