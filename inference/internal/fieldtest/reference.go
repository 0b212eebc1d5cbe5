// Package fieldtest supplies small fields with known answers, for tests.
package fieldtest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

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
	_, here, _, _ := runtime.Caller(0)
	folder := filepath.Join(filepath.Dir(here), "..", "..", "testdata")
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
		field := file.field()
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

func (file referenceFile) field() inference.Field {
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
	return field
}
