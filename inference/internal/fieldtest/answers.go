// Package fieldtest supplies small fields with known answers, for tests.
package fieldtest

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/inference"
)

// Case is a field with results computed by libDAI. Its Rho have the modulus 0.1.
type Case struct {
	Name  string
	Field inference.Field
	Exact Answer

	// The optimum under the convexified Bethe entropy.
	ConvexMarginals    []float64 // nodes by states
	ConvexLogPartition float64
}

type referenceFile struct {
	States             int           `json:"k"`
	Unary              [][]float64   `json:"unary"`
	Edges              [][2]int32    `json:"edges"`
	Pairwise           [][][]float64 `json:"pairwise"`
	Rho                []float64     `json:"rho"`
	ConvexMarginals    [][]float64   `json:"trw_marginals"`
	ConvexLogPartition float64       `json:"trw_log_partition"`
	ExactMarginals     [][]float64   `json:"exact_marginals"`
	ExactLogPartition  float64       `json:"exact_log_partition"`
	ExactMAP           []int32       `json:"exact_map"`
}

// Reference loads the models in inference/testdata.
func Reference(t testing.TB) []Case {
	t.Helper()
	here, _ := os.Getwd() // the folder of a package under inference
	root := here[:strings.LastIndex(here, "inference")]
	folder := filepath.Join(root, "inference", "testdata")
	paths, err := filepath.Glob(filepath.Join(folder, "*_k?.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no reference models in %s (error: %v)", folder, err)
	}
	var cases []Case
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var file referenceFile
		if err := json.Unmarshal(text, &file); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		var field inference.Field
		field.Nodes, field.States = len(file.Unary), file.States
		field.Rho = file.Rho
		field.Node = slices.Concat(file.Unary...)
		for edge, ends := range file.Edges {
			field.Source, field.Target = append(field.Source, ends[0]), append(field.Target, ends[1])
			field.TableOf = append(field.TableOf, int32(edge))
			for _, value := range slices.Concat(file.Pairwise[edge]...) {
				field.Tables = append(field.Tables, value/file.Rho[edge])
			}
		}
		cases = append(cases, Case{
			Name:  strings.TrimSuffix(filepath.Base(path), ".json"),
			Field: field,
			Exact: Answer{
				Marginals:    slices.Concat(file.ExactMarginals...),
				LogPartition: file.ExactLogPartition,
				Best:         file.ExactMAP,
				Optimum:      field.Score(file.ExactMAP),
			},
			ConvexMarginals:    slices.Concat(file.ConvexMarginals...),
			ConvexLogPartition: file.ConvexLogPartition,
		})
	}
	return cases
}

// Answer holds a field's exact results. If every labelling is impossible,
// LogPartition and Optimum are -Inf and the slices are nil.
type Answer struct {
	Marginals    []float64 // nodes by states
	LogPartition float64
	Best         []int32 // a labelling with the highest score
	Optimum      float64 // that score
}

// Enumerate scores every labelling of a small field.
func Enumerate(field inference.Field) Answer {
	scores := make([]float64, int(math.Pow(float64(field.States), float64(field.Nodes))))
	for n := range scores {
		scores[n] = field.Score(labelling(field, n))
	}
	best := floats.MaxIdx(scores)
	if math.IsInf(scores[best], -1) {
		return Answer{LogPartition: math.Inf(-1), Optimum: math.Inf(-1)}
	}
	answer := Answer{Best: labelling(field, best), Optimum: scores[best]}
	answer.Marginals = make([]float64, field.Nodes*field.States)
	total := 0.0
	for n, score := range scores {
		weight := math.Exp(score - answer.Optimum)
		total += weight
		for node, state := range labelling(field, n) {
			answer.Marginals[node*field.States+int(state)] += weight
		}
	}
	for index := range answer.Marginals {
		answer.Marginals[index] /= total
	}
	answer.LogPartition = answer.Optimum + math.Log(total)
	return answer
}

// labelling returns the nth labelling in lexical order: the digits of n in the base States.
func labelling(field inference.Field, n int) []int32 {
	labels := make([]int32, field.Nodes)
	for node := range slices.Backward(labels) {
		labels[node] = int32(n % field.States)
		n /= field.States
	}
	return labels
}

// Distance returns the largest difference between two slices: +Inf if their
// lengths differ or either holds a NaN.
func Distance(got, want []float64) float64 {
	if len(got) != len(want) || floats.HasNaN(got) || floats.HasNaN(want) {
		return math.Inf(1)
	}
	return floats.Distance(got, want, math.Inf(1))
}
