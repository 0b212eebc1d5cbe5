package synth

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

func drawFeatures(o Options, labels []int32) []data.NumberColumn {
	if o.Dims == 0 {
		return nil
	}
	means := classMeans(o.Classes, o.Dims)
	signal := o.Signal
	if signal == 0 {
		signal = defaultSignal(means)
	}
	random := rand.New(rand.NewPCG(o.Seed, featureStream))
	columns := make([]data.NumberColumn, o.Dims)
	for dim, name := range naming.Numbered("x", 0, o.Dims) {
		values := make([]float64, len(labels))
		for node, class := range labels {
			// Four decimals keep the tables small, and read back exactly.
			values[node] = math.Round((signal*means[class][dim]+random.NormFloat64())*1e4) / 1e4
		}
		columns[dim] = data.NumberColumn{Name: name, Values: values}
	}
	return columns
}

// classMeans returns a mean for each class, the nearest two at distance 1.
// They are orthogonal if there is room, and otherwise points of a lattice.
func classMeans(classes, dims int) [][]float64 {
	base := 2
	for math.Pow(float64(base), float64(dims)) < float64(classes) {
		base++
	}
	means := make([][]float64, classes)
	for class := range means {
		mean := make([]float64, dims)
		if dims >= classes {
			owned := (dims - class + classes - 1) / classes
			for dim := class; dim < dims; dim += classes {
				mean[dim] = 1 / math.Sqrt(2*float64(owned))
			}
		} else {
			for dim, digits := 0, class; dim < dims; dim, digits = dim+1, digits/base {
				mean[dim] = float64(digits%base) - float64(base-1)/2
			}
		}
		means[class] = mean
	}
	return means
}

// defaultSignal returns the scale s of the means at which the nearest mean is
// the right one with the default probability. With noise z, that happens when
// s > 2 z.d / |d|² for the step d to every other mean; so s is a quantile.
func defaultSignal(means [][]float64) float64 {
	accuracy := 0.62
	if len(means) == 2 {
		accuracy = 0.68
	}
	random := rand.New(rand.NewPCG(0, pilotStream))
	needed, noise := make([]float64, 2000), make([]float64, len(means[0]))
	for draw := range needed {
		for dim := range noise {
			noise[dim] = random.NormFloat64()
		}
		own := means[draw%len(means)]
		for _, other := range means {
			var along, length float64
			for dim, z := range noise {
				step := other[dim] - own[dim]
				along += z * step
				length += step * step
			}
			if length > 0 {
				needed[draw] = max(needed[draw], 2*along/length)
			}
		}
	}
	slices.Sort(needed)
	return needed[int(accuracy*float64(len(needed)))]
}
