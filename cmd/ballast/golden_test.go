package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	goversion "go/version"
	"io/fs"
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

	"github.com/ballast-ml/ballast/model"
)

// testdata/golden holds:
//
//	data/      small made-up graphs
//	released/  models that a release trained, and what it printed for them; never rewritten
//	trained/   what training gives now; rewritten by -update
const goldenFolder = "testdata/golden"

var release = flag.String("release", "", "the full path of a released binary, which writes the files that testdata/golden/released lacks")

// A goldenCase trains on one graph. If it has runs, its released model is kept, and
// each run is a command and its flags, to be given that model and the graph.
type goldenCase struct {
	name, data, flags string
	runs              []string
}

var goldenCases = []goldenCase{
	// Counts, principal components, two hops of neighbours' features, and evidence.
	{"words", "words", "", []string{
		"predict", "predict --decoder gibbs --seed 3 --evidence none", "predict --decoder map",
		"certify", "certify --decoder gibbs --seed 3", "certify --kind pac-bayes --draws 10 --sigma 0.05",
	}},
	// Numbers with spline knots and blanks, categories, and typed, directed, weighted edges.
	{"accounts", "accounts", "--directed", []string{
		"predict", "predict --decoder map", "predict --decoder gibbs-map --sigma 0.5", "predict --decoder perturb",
		"certify", "certify --kind pac-bayes --kind one-graph --dependence 2 --draws 10",
	}},
	{"featureless", "accounts", "--ignore amount --ignore age --ignore region", []string{"predict", "certify"}},
	// Many graphs, split by graph.
	{"trees", "trees", "", []string{"predict", "certify", "certify --kind pac-bayes --draws 10"}},
	// One fully labelled graph, on which the kinds that use training labels are valid.
	{"chain", "chain", "--no-tune --modulus 0.9", []string{
		"predict", "certify --kind one-graph --kind theorem6 --kind pac-bayes --dependence 2 --draws 10",
	}},
	{"radius", "chain", "--no-tune --kappa 1 --radius 0.5", []string{"predict", "certify --dependence 2"}},
	{"theorems", "chain", "--no-tune --kappa 1 --radius 0.5 --ignore u --ignore v", []string{"certify --dependence 2"}},
	{"bethe", "trees", "--no-tune --entropy bethe", []string{"predict", "certify"}},

	{"log", "accounts", "--no-tune --loss log --class-weight balanced", nil},
	{"likelihood", "words", "--no-tune --loss likelihood", nil},
	{"hinge", "trees", "--no-tune --loss hinge", nil},
	{"folds", "accounts", "--no-tune --folds 3 --neighbour-features", nil},
	{"theorem6", "chain", "--no-tune --penalty theorem6 --lambda 1e-6", nil},
	{"held-out", "chain", "", nil},
}

// TestGoldenReleased requires that released models keep their hashes, predictions
// and certificates. The tolerance allows for any kernel and processor.
func TestGoldenReleased(t *testing.T) {
	const tolerance = 1e-4
	for _, c := range goldenCases {
		if c.runs == nil {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			stem := filepath.Join(goldenFolder, "released", c.name)
			if _, err := os.Stat(stem + ".model"); *release != "" && errors.Is(err, fs.ErrNotExist) {
				c.train(t, *release, stem+".model")
				writeGolden(t, stem+".json", c.results(t, *release, stem+".model"))
			}
			content := goldenBytes(t, stem+".model")
			m, err := model.Load(bytes.NewReader(content))
			if err != nil {
				t.Fatal(err)
			}
			if m.Hash() != checksumOf(content) {
				t.Errorf("the hash is %s; the file's is %s", m.Hash(), checksumOf(content))
			}
			compareGolden(t, "", c.results(t, "ballast", stem+".model"), readGolden(t, stem+".json"), tolerance)
		})
	}
}

// TestGoldenTraining requires the golden bytes under the arithmetic that wrote
// them. Under any other, rounding moves where the optimiser stops, so it requires
// nearly the same probabilities; unless it tipped tuning to another setting.
func TestGoldenTraining(t *testing.T) {
	const tolerance, rows = 0.05, 40
	for _, c := range goldenCases {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "model")
			c.train(t, "ballast", path)
			probabilities := c.run(t, "ballast", path, "predict --evidence none")["probabilities"].([]any)[:rows]
			hash, setting := checksumOf(goldenBytes(t, path)), settingOf(t, path)

			file := filepath.Join(goldenFolder, "trained", c.name+".json")
			if *update {
				writeGolden(t, file, map[string]any{"arithmetic": arithmetic(), "hash": hash, "setting": setting, "probabilities": probabilities})
				return
			}
			want := readGolden(t, file)
			if want["arithmetic"] != arithmetic() {
				t.Logf("the bytes are not compared: they are for %s, and this is %s", want["arithmetic"], arithmetic())
				if setting != want["setting"] {
					t.Skipf("tuning chose %s, not %s", setting, want["setting"])
				}
			} else if hash != want["hash"] {
				t.Errorf("the model's hash is %s; want %s, or -update if training was meant to change", hash, want["hash"])
			}
			compareGolden(t, "probabilities", probabilities, want["probabilities"], tolerance)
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
	vector := cpu.X86.HasAVX2 && cpu.X86.HasFMA && os.Getenv("BALLAST_KERNEL") != "portable"
	return fmt.Sprintf("%s %s fma=%t avx2=%t", goversion.Lang(runtime.Version()), target, cpu.X86.HasFMA, vector)
}

func (c goldenCase) train(t *testing.T, binary, path string) {
	c.output(t, binary, []string{"train", "-o", path}, c.flags)
}

func (c goldenCase) results(t *testing.T, binary, path string) map[string]any {
	results := map[string]any{}
	for _, line := range c.runs {
		results[line] = c.run(t, binary, path, line)
	}
	return results
}

// run returns a command's JSON. Predictions are cut down to their classes and,
// if the decoder gives more than a class, their probabilities.
func (c goldenCase) run(t *testing.T, binary, path, line string) map[string]any {
	command, flags, _ := strings.Cut(line, " ")
	result := decodeGolden(t, c.output(t, binary, []string{command, path}, flags))
	if command != "predict" {
		return result
	}
	var classes, probabilities []any
	for _, row := range result["predictions"].([]any) {
		fields := row.(map[string]any)
		classes = append(classes, fields["predicted"])
		probabilities = append(probabilities, fields["probabilities"])
	}
	if strings.Contains(flags, "map") || strings.Contains(flags, "perturb") {
		return map[string]any{"predicted": classes}
	}
	return map[string]any{"classes": result["classes"], "predicted": classes, "probabilities": probabilities}
}

func (c goldenCase) output(t *testing.T, binary string, start []string, flags string) []byte {
	t.Helper()
	words := slices.Concat(start, []string{filepath.Join(goldenFolder, "data", c.data), "--json", "--quiet"}, strings.Fields(flags))
	var stderr bytes.Buffer
	command := exec.Command(binary, words...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return stdout
}

// compareGolden requires all of want in got, which may have further keys. Numbers
// may differ by the tolerance, which is relative above 1.
func compareGolden(t *testing.T, path string, got, want any, tolerance float64) {
	t.Helper()
	same := false
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		same = ok
		// A search gives these, and the first release searched without the evidence.
		delete(want, "replacements")
		if _, ofStability := want["oscillation"]; ofStability {
			delete(want, "measured")
		}
		// The first release's bound for the others is sound, and has been tightened.
		if loose, found := want["others_bound"].(float64); found {
			if tight, ok := object["others_bound"].(float64); ok && tight > 0 && tight < loose {
				delete(want, "others_bound")
			}
		}
		for key := range want {
			if value, found := object[key]; found {
				compareGolden(t, path+"/"+key, value, want[key], tolerance)
			} else {
				t.Errorf("%s/%s is missing", path, key)
			}
		}
	case []any:
		list, ok := got.([]any)
		same = ok && len(list) == len(want)
		for i := 0; same && i < len(want); i++ {
			compareGolden(t, path+"/"+strconv.Itoa(i), list[i], want[i], tolerance)
		}
	case float64:
		number, ok := got.(float64)
		same = ok && math.Abs(number-want) <= tolerance*max(1, math.Abs(want))
	default:
		same = got == want
	}
	if !same {
		t.Errorf("%s is %v; want %v", path, got, want)
	}
}

// pinned drops the prose of a result, and the node at which stability was
// measured, for which two nodes may tie. It rounds numbers to seven digits.
func pinned(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range []string{"claim", "assumption", "name", "detail", "note", "measured_at"} {
			delete(value, key)
		}
		for key := range value {
			value[key] = pinned(value[key])
		}
	case []any:
		for i := range value {
			value[i] = pinned(value[i])
		}
	case float64:
		return json.Number(strconv.FormatFloat(value, 'g', 7, 64))
	}
	return value
}

// writeGolden writes an object with one key on each line.
func writeGolden(t *testing.T, path string, object map[string]any) {
	var lines []string
	for key, value := range object {
		text, err := json.Marshal(pinned(value))
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fmt.Sprintf("%q: %s", key, text))
	}
	slices.Sort(lines)
	if err := os.WriteFile(path, []byte("{\n"+strings.Join(lines, ",\n")+"\n}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
}

func readGolden(t *testing.T, path string) map[string]any {
	return decodeGolden(t, goldenBytes(t, path))
}

func decodeGolden(t *testing.T, text []byte) map[string]any {
	var object map[string]any
	if err := json.Unmarshal(text, &object); err != nil {
		t.Fatal(err)
	}
	return object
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
