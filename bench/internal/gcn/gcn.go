// Package gcn runs a graph convolutional network in PyTorch Geometric, as a baseline.
package gcn

import (
	_ "embed"
	"encoding/json"
	"flag"
	"os"
	"os/exec"

	"github.com/ballast-ml/ballast/bench/internal/lab"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
)

// Python is the interpreter; without one, the benchmarks leave the network out.
var Python = flag.String("python", "", "a Python with PyTorch Geometric, pandas and SciPy, to run the GCN")

//go:embed gcn.py
var script string

// Score returns the test accuracy, or for two classes the ROC AUC, of the network
// that does best on the validation labels.
func Score(g *data.Graph) float64 { return run(g, "score") }

// Seconds returns the least of three times for 200 epochs on one core.
func Seconds(g *data.Graph) float64 { return run(g, "seconds") }

func run(g *data.Graph, job string) (result float64) {
	folder := lab.Must(os.MkdirTemp("", "ballast-gcn"))
	defer os.RemoveAll(folder)
	lab.Check(format.WriteGraph(lab.Context, folder, g))
	command := exec.Command(*Python, "-W", "ignore", "-c", script, job, folder)
	command.Stderr = os.Stderr
	lab.Check(json.Unmarshal(lab.Must(command.Output()), &result))
	return result
}
