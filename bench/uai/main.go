// Uai prints the error and the time of each method of inference, on models of the
// UAI competition with published solutions.
//
//	go run ./bench/uai [MODEL...]
//
// The folder uai of the data holds NAME.uai, any NAME.uai.evid, and solutions.json.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/inference/factor"
	"github.com/ballast-ml/ballast/inference/solve"
	"github.com/ballast-ml/ballast/inference/uai"
)

// solution is what was published for a model: its marginals, or the score of its best labelling.
type solution struct {
	Marginals      [][]float64 `json:"marginals"`
	Log10Partition float64     `json:"log10_partition"`
	Score          *float64    `json:"score"`
}

func main() {
	defer lab.Report()
	flag.Parse()
	var solutions map[string]solution
	lab.Check(json.Unmarshal(lab.Must(os.ReadFile(filepath.Join(*lab.Folder, "uai", "solutions.json"))), &solutions))
	names := lab.Names(slices.Sorted(maps.Keys(solutions))...)

	lab.Head("model", "variables", "largest factor", "uniform", "method", "error", "error in log10 Z", "time")
	for _, name := range names {
		if published := solutions[name]; published.Marginals != nil {
			marginals(name, read(name), published)
		}
	}
	lab.Head("model", "variables", "best known", "score", "upper bound", "time")
	for _, name := range names {
		labelling(name, read(name), solutions[name])
	}
}

func read(name string) factor.Graph {
	path := filepath.Join(*lab.Folder, "uai", name+".uai")
	network := lab.Must(uai.ReadNetwork(bytes.NewReader(lab.Must(os.ReadFile(path)))))
	evidence, err := os.ReadFile(path + ".evid")
	if !errors.Is(err, os.ErrNotExist) {
		lab.Check(err)
		lab.Check(network.ReadEvidence(bytes.NewReader(evidence)))
	}
	return network.Graph
}

// marginals prints a row for each method.
func marginals(name string, g factor.Graph, published solution) {
	var uniform [][]float64
	for _, states := range g.States {
		uniform = append(uniform, slices.Repeat([]float64{1 / float64(states)}, states))
	}
	largest := 0
	for _, f := range g.Factors {
		largest = max(largest, len(f.Scope))
	}
	lead := []string{name, fmt.Sprint(len(g.States)), fmt.Sprint(largest), fmt.Sprintf("%.3f", distance(uniform, published.Marginals))}
	for _, asked := range []solve.Method{solve.Convex, solve.Bethe, solve.Auto} {
		started := time.Now()
		found, method, err := solve.Marginals(lab.Context, g, solve.Options{Method: asked, Workers: 1})
		lab.Check(err)
		took, title := seconds(started), string(asked)
		if method != asked {
			title += ": " + string(method)
		}
		if !found.Converged {
			title += ", not converged"
		}
		lab.Row(append(lead, title, fmt.Sprintf("%.4f", distance(found.Marginals, published.Marginals)),
			fmt.Sprintf("%.2f", math.Abs(found.LogPartition/math.Ln10-published.Log10Partition)), took)...)
		clear(lead)
	}
}

// labelling prints a row for the default method of MAP. If no labelling was published, elimination finds the best.
func labelling(name string, g factor.Graph, published solution) {
	if published.Score == nil {
		best, _, err := solve.MAP(lab.Context, g, solve.Options{Method: solve.Exact})
		lab.Check(err)
		published.Score = &best.Score
	}
	started := time.Now()
	found, _, err := solve.MAP(lab.Context, g, solve.Options{Method: solve.Dual})
	lab.Check(err)
	lab.Row(name, fmt.Sprint(len(g.States)), fmt.Sprintf("%.2f", *published.Score),
		fmt.Sprintf("%.2f", found.Score), fmt.Sprintf("%.2f", found.UpperBound), seconds(started))
}

// distance is the mean, over the variables, of the total variation between two marginals.
func distance(found, published [][]float64) (mean float64) {
	for variable, marginal := range published {
		mean += floats.Distance(found[variable], marginal, 1) / 2 / float64(len(published))
	}
	return mean
}

func seconds(since time.Time) string { return fmt.Sprintf("%.2f s", time.Since(since).Seconds()) }
