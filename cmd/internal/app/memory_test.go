package app

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/template"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/model"
)

// wideModel returns a small graph, and the file of a model of 200,000 weights for it.
func wideModel(t *testing.T) (*data.Graph, []byte) {
	g, err := synth.Blocks(synth.Options{Size: 2000, Dims: 4})
	if err != nil {
		t.Fatal(err)
	}
	template := template.Template{EdgeTypes: g.EdgeTypes, Recipe: feature.Fit(g).WithoutKnots(), Modulus: 0.25}
	for class := range 450 {
		template.Classes = append(template.Classes, fmt.Sprint("c", class))
	}
	random := rand.New(rand.NewPCG(1, 2))
	omega := make([]float64, template.Size())
	for at := range omega {
		omega[at] = random.NormFloat64()
	}
	training := model.Training{Structures: 1, Gamma: 0.3, ClassCounts: make([]int, len(template.Classes))}
	m, err := model.New(model.Parts{Template: template, Omega: omega, Kappa: 1, Temperature: 1, Training: training}, g)
	var file bytes.Buffer
	if err != nil || m.Save(&file) != nil {
		t.Fatal(err)
	}
	return g, file.Bytes()
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestTheMemoryLimitCountsTheModel(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	g, file := wideModel(t)
	var f modelFlags
	f.MaxMemory = overhead + int64(len(file))
	if _, err := f.loadWithin(bytes.NewReader(file)); err == nil || !strings.Contains(err.Error(), "loading the model needs") {
		t.Errorf("with room for the file alone, the error is %v", err)
	}

	f.MaxMemory = 100 << 20
	before := liveHeap()
	m, err := f.loadWithin(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	if taken, counted := liveHeap()-before, f.HeldMemory-overhead; taken > counted {
		t.Errorf("the model takes %d bytes, and %d are counted", taken, counted)
	}
	runtime.KeepAlive(file)

	// The data has 3 classes, but inference is over the model's 450.
	if err := f.checkMemory(m, g); err == nil {
		t.Error("the model's classes are not counted")
	}
}
