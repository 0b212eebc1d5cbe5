package compare

import (
	"gonum.org/v1/gonum/stat"

	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// Repeats is the result of [Repeat]. It can be embedded in a larger JSON object.
type Repeats struct {
	Splits  []Split `json:"repeats"`
	Summary Summary `json:"repeats_summary"`
}

// Split is how the decoders did with the model of one random split.
type Split struct {
	Decoders   []Decoder      `json:"decoders"`
	Difference eval.Number    `json:"difference"` // marginal's accuracy less MAP's
	TestNodes  int            `json:"test_nodes"`
	Evidence   model.Evidence `json:"evidence"`
	Chosen     model.Trial    `json:"chosen"`
}

// Summary describes the splits together. They share their nodes, so they are not
// independent trials, and it makes no test of significance.
type Summary struct {
	Decoders   []DecoderSummary `json:"decoders"`
	Difference MeanSD           `json:"difference"` // paired: within each split

	// How many splits each of the two won.
	MarginalAhead int `json:"marginal_ahead"`
	MAPAhead      int `json:"map_ahead"`

	Tuned bool `json:"tuned"` // afresh, on each split
}

// DecoderSummary is how one decoder did over the splits.
type DecoderSummary struct {
	Name        string `json:"name"`
	Accuracy    MeanSD `json:"accuracy"`
	MacroF1     MeanSD `json:"macro_f1"`
	Stability   MeanSD `json:"stability"`
	Unconverged int    `json:"unconverged"` // splits
}

// MeanSD is a mean and a sample standard deviation, which one split leaves undefined.
type MeanSD struct {
	Mean      eval.Number `json:"mean"`
	Deviation eval.Number `json:"sd"`
}

func summarise(splits []Split, tuned bool) Summary {
	meanSD := func(of func(Split) eval.Number) MeanSD {
		var values []float64
		for _, split := range splits {
			values = append(values, float64(of(split)))
		}
		mean, deviation := stat.MeanStdDev(values, nil)
		return MeanSD{eval.Number(mean), eval.Number(deviation)}
	}
	s := Summary{Difference: meanSD(func(split Split) eval.Number { return split.Difference }), Tuned: tuned}
	for at, d := range splits[0].Decoders {
		s.Decoders = append(s.Decoders, DecoderSummary{
			Name:      d.Name,
			Accuracy:  meanSD(func(split Split) eval.Number { return split.Decoders[at].Accuracy }),
			MacroF1:   meanSD(func(split Split) eval.Number { return split.Decoders[at].MacroF1 }),
			Stability: meanSD(func(split Split) eval.Number { return split.Decoders[at].Stability }),
		})
	}
	for _, split := range splits {
		if split.Difference > 0 {
			s.MarginalAhead++
		} else if split.Difference < 0 {
			s.MAPAhead++
		}
		for at, d := range split.Decoders {
			if !d.Converged {
				s.Decoders[at].Unconverged++
			}
		}
	}
	return s
}
