package boost

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/ballast-ml/ballast/inference/parallel"
)

// Settings shape the trees, and say when to stop.
type Settings struct {
	Depth, LeafRows       int // at most, and at least
	RowShare, ColumnShare float64
	Rate                  float64
	Rounds                int  // at most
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
	const patience, worthwhile = 15, 0.002 // rounds without so much of a fall
	folds := make([]*fold, sample.Folds)
	for at := range folds {
		folds[at] = newFold(sample, int32(at), settings)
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
	grower
	booster      Booster
	fitted, held scored
	heldLoss     float64 // summed
}

// scored is some labelled rows with their scores so far.
type scored struct {
	rows, labels []int32
	scores       []float32
}

// newFold starts from the log of the classes' shares.
func newFold(sample Sample, held int32, settings Settings) *fold {
	f := &fold{grower: grower{Settings: settings, table: sample.Table, classes: sample.Classes, random: rand.New(rand.NewPCG(settings.Seed, uint64(held)))}}
	counts := make([]float64, sample.Classes)
	for nth, row := range sample.Rows {
		part := &f.held
		if sample.FoldOf[nth] != held {
			part = &f.fitted
			counts[sample.Labels[nth]]++
		}
		part.rows = append(part.rows, row)
		part.labels = append(part.labels, sample.Labels[nth])
	}
	for _, count := range counts {
		f.booster.Base = append(f.booster.Base, float32(math.Log((count+0.5)/float64(len(f.fitted.rows)+1))))
	}
	for _, part := range []*scored{&f.fitted, &f.held} {
		part.scores = make([]float32, len(part.rows)*f.classes)
		f.booster.Add(part.scores, f.table, part.rows)
	}
	f.measure()
	return f
}

func (f *fold) advance() {
	tree := f.grow(f.fitted.rows, f.fitted.labels, func(nth int) []float32 { return f.fitted.scores[nth*f.classes:][:f.classes] })
	f.booster.Trees = append(f.booster.Trees, tree)
	for _, part := range []*scored{&f.fitted, &f.held} {
		for nth, row := range part.rows {
			tree.add(part.scores[nth*f.classes:][:f.classes], f.table.Row(int(row)))
		}
	}
	f.measure()
}

func (f *fold) measure() {
	const floor = 1e-30
	var probabilities []float32
	f.heldLoss = 0
	for nth, label := range f.held.labels {
		probabilities = AppendSoftmax(probabilities[:0], f.held.scores[nth*f.classes:][:f.classes])
		f.heldLoss -= math.Log(max(floor, float64(probabilities[label])))
	}
}
