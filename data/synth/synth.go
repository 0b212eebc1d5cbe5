// Package synth generates labelled graphs with known properties.
//
// Every class is equally likely. Given its label, a node's features are its
// class's mean plus independent standard normal noise. The means do not depend
// on the seed, so graphs that differ only in Seed or Size are draws from one
// distribution: a model trained on one can be tested on another.
package synth

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// Options describes a graph. A field left at zero takes its default.
type Options struct {
	Size    int     // nodes; 1,000 by default
	Classes int     // named c0, c1, ...; 3 by default
	Degree  float64 // the mean degree of Blocks; 6 by default

	// Homophily is the probability that an edge joins two nodes of one class,
	// which for Chain is the stay probability; 0.8 by default.
	Homophily float64

	Dims       int  // feature columns, named x0, x1, ...; 8 by default
	NoFeatures bool // leave the features out

	// Signal is the distance between the nearest class means, in standard
	// deviations of the noise. By default it is such that the best guess from
	// the features alone is right about 62% of the time (68% for two classes).
	Signal float64

	// Train and Validation are the shares of the nodes in those splits, drawn
	// uniformly; the rest are Test. If both are zero they are 0.6 and 0.2.
	Train, Validation float64

	Seed uint64
}

// Limits that keep a slip of the finger from exhausting the memory.
const (
	maxClasses = 1000
	maxDims    = 100_000
	maxCells   = 1 << 30 // edges, or feature values
)

// Each part of a graph has its own random stream, so that changing one option
// leaves the unrelated parts as they were.
const (
	shapeStream = iota + 0x73796e7400
	featureStream
	splitStream
	pilotStream
)

func (o Options) check() error {
	switch {
	case o.Size < 1:
		return fmt.Errorf("size must be positive, not %d", o.Size)
	case o.Classes < 2 || o.Classes > maxClasses:
		return fmt.Errorf("classes must be from 2 to %d, not %d", maxClasses, o.Classes)
	case o.Dims < 0 || o.Dims > maxDims:
		return fmt.Errorf("dims must be from 1 to %d, not %d", maxDims, o.Dims)
	case !(o.Degree > 0):
		return fmt.Errorf("degree must be positive, not %v", o.Degree)
	case !(o.Homophily > 0 && o.Homophily <= 1):
		return fmt.Errorf("homophily must be above 0 and at most 1, not %v", o.Homophily)
	case !(o.Signal >= 0 && o.Signal <= 1e6):
		return fmt.Errorf("signal must be from 0 to 1e6, not %v", o.Signal)
	case !(o.Train >= 0 && o.Validation >= 0 && o.Train+o.Validation <= 1+1e-9):
		return fmt.Errorf("the train and validation shares must be positive and add up to at most 1, not %v and %v", o.Train, o.Validation)
	case float64(o.Size)*max(o.Degree/2, float64(o.Dims), 4) > maxCells:
		return fmt.Errorf("size %d is too large: the limit is %d edges or feature values", o.Size, maxCells)
	}
	return nil
}

// generate makes a graph of the labels and the edges that draw returns.
func generate(o Options, draw func(Options, *rand.Rand) ([]int32, data.Edges)) (*data.Graph, error) {
	o.Size = cmp.Or(o.Size, 1000)
	o.Classes = cmp.Or(o.Classes, 3)
	o.Dims = cmp.Or(o.Dims, 8)
	o.Degree = cmp.Or(o.Degree, 6)
	o.Homophily = cmp.Or(o.Homophily, 0.8)
	if o.Train == 0 && o.Validation == 0 {
		o.Train, o.Validation = 0.6, 0.2
	}
	if o.NoFeatures {
		o.Dims = 0
	}
	if err := o.check(); err != nil {
		return nil, err
	}
	g := &data.Graph{IDs: naming.Numbered("", 0, o.Size), Classes: naming.Numbered("c", 0, o.Classes), Splits: drawSplits(o)}
	g.Labels, g.Edges = draw(o, rand.New(rand.NewPCG(o.Seed, shapeStream)))
	g.Numbers = drawFeatures(o, g.Labels)
	if _, err := g.Canonicalise(); err != nil {
		return nil, err
	}
	return g, nil
}

func drawSplits(o Options) []data.Split {
	trainEnd := int(math.Round(o.Train * float64(o.Size)))
	validationEnd := int(math.Round((o.Train + o.Validation) * float64(o.Size)))
	splits := slices.Concat(slices.Repeat([]data.Split{data.Train}, trainEnd),
		slices.Repeat([]data.Split{data.Validation}, validationEnd-trainEnd), slices.Repeat([]data.Split{data.Test}, o.Size-validationEnd))
	rand.New(rand.NewPCG(o.Seed, splitStream)).Shuffle(o.Size, func(i, j int) { splits[i], splits[j] = splits[j], splits[i] })
	return splits
}
