package boost

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/inference/parallel"
)

// Settings shape the trees, and say when to stop.
type Settings struct {
	Depth, LeafRows       int // at most, and at least
	RowShare, ColumnShare float64
	Rate                  float64
	Rounds                int  // at most
	Patience              int  // rounds without a worthwhile fall of the loss; 0 means 15
	EveryBin              bool // try each threshold of a column, and not a random one
	Seed                  uint64
}

// Defaults returns the settings for so many classes.
func Defaults(classes int) Settings {
	s := Settings{Depth: 5, LeafRows: 10, RowShare: 0.7, ColumnShare: 0.3, Rate: 0.15, Rounds: 400}
	if classes == 2 {
		s.Rate = 0.1
	}
	return s
}

// Sample is some labelled rows of a table, each in a fold.
type Sample struct {
	Table
	Classes, Folds       int
	Rows, Labels, FoldOf []int32
}

// CrossFit returns a booster for each fold, fitted without that fold's labels, and
// their mean log loss on the folds that they did not see. They advance together, and
// end at the round of the least such loss.
func CrossFit(ctx context.Context, sample Sample, settings Settings, team *parallel.Team) ([]Booster, float64, error) {
	const worthwhile = 0.002 // as a share of the loss
	patience := cmp.Or(settings.Patience, 15)
	rows := newLayout(sample, settings.Seed)
	if settings.EveryBin && slices.ContainsFunc(rows.bins, func(bin uint8) bool { return bin > mostBins }) {
		panic("boost: a bin lies beyond the histogram")
	}
	folds := make([]*fold, sample.Folds)
	for at := range folds {
		folds[at] = newFold(rows, at, sample.Classes, settings)
	}
	loss := func() (total float64) {
		for _, f := range folds {
			total += f.heldLoss / float64(len(sample.Rows))
		}
		return total
	}
	least, rounds := loss(), 0
	mark, idle := least, 0
	for round := 1; round <= settings.Rounds && idle < patience; round++ {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		team.Run(len(folds), func(_, at int) { folds[at].advance() })
		if loss() < least {
			least, rounds = loss(), round
		}
		idle++
		if least < (1-worthwhile)*mark {
			mark, idle = least, 0
		}
	}
	boosters := make([]Booster, len(folds))
	for at, f := range folds {
		boosters[at] = Booster{f.booster.Base, f.booster.Trees[:rounds]}
	}
	return boosters, least, nil
}

// fold is one booster in the making.
type fold struct {
	*grower
	booster  Booster
	scores   []float32 // so far, of every row of the layout
	heldLoss float64   // summed
}

// newFold starts from the log of the classes' shares.
func newFold(rows *layout, held, classes int, settings Settings) *fold {
	const impossible = -1e30 // the score of the padding, which no leaf can move
	f := &fold{grower: newGrower(rows, held, classes, settings)}
	fitted := slices.Concat(rows.labels[:f.held.from], rows.labels[f.held.to:rows.rows()])
	counts := make([]float64, classes)
	for _, label := range fitted {
		counts[label]++
	}
	for _, count := range counts {
		f.booster.Base = append(f.booster.Base, float32(math.Log((count+0.5)/float64(len(fitted)+1))))
	}
	row := slices.Repeat([]float32{impossible}, f.stride)
	copy(row, f.booster.Base)
	f.scores = slices.Repeat(row, len(rows.labels))
	f.measure()
	return f
}

func (f *fold) advance() {
	tree := f.grow(f.scores)
	f.booster.Trees = append(f.booster.Trees, tree)
	f.add(f.scores, &tree, f.layout.tiles)
	f.measure()
}

// measure takes one logarithm for several rows. Softmax gives no probability so small that their product could vanish.
func (f *fold) measure() {
	const factors = 8
	probabilities := f.zeros(tileRows * f.stride)
	f.heldLoss = 0
	for first := f.held.from; first < f.held.to; first += tileRows {
		labels := f.layout.labels[first:min(first+tileRows, f.held.to)]
		f.Softmax(probabilities, f.scores[first*f.stride:], len(labels), f.stride)
		product := 1.0
		for row, label := range labels {
			product *= float64(probabilities[row*f.stride+int(label)])
			if (row+1)%factors == 0 || row+1 == len(labels) {
				f.heldLoss -= math.Log(product)
				product = 1
			}
		}
	}
}
