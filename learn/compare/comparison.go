package compare

import (
	"slices"

	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

// The names of the decoders, in the order of a [Comparison].
const (
	Marginal = "marginal" // each node's most probable class
	MAP      = "map"      // the most probable joint labelling
	Gibbs    = "gibbs"    // Marginal, with one random draw of the weights
	Local    = "local"    // the same weights, on the graph without its edges
)

// Comparison is the result of [Compare].
type Comparison struct {
	Nodes     int            `json:"nodes"`
	TestNodes int            `json:"test_nodes"`
	Evidence  model.Evidence `json:"evidence"`
	Kappa     float64        `json:"kappa"` // the model's own

	Decoders     []Decoder `json:"decoders"`
	Replacements int       `json:"replacements"` // of a node's features, tried on each decoder; on MAP only two, if its gap is wide

	// Disagreements counts the nodes, tested or not, to which marginal inference
	// and MAP give different classes. Disagreeing lists them.
	Disagreements int            `json:"disagreements"`
	Disagreeing   []Disagreement `json:"disagreeing_nodes"`

	// Paired tests marginal inference (the first) against MAP (the second) on
	// the test nodes, which it treats as independent. It is nil if there are none.
	Paired *eval.Pairing `json:"paired_test"`

	// Certified bounds their difference, whatever the dependence between nodes.
	// The verdict rests on it if it is valid, and otherwise on Paired.
	Certified Difference `json:"certified_difference"`

	MAP   Gap     `json:"map"`
	Sweep []Point `json:"kappa_sweep"` // by rising kappa, from 0

	Verdict string   `json:"verdict"` // a sentence or two
	Notes   []string `json:"notes"`   // what a fair reading must allow for

	notes []note // the same, with their subjects
}

// note is a caveat, about one decoder or else about them all.
type note struct{ decoder, text string }

func (c *Comparison) setNotes(notes []note) {
	c.notes, c.Notes = notes, nil
	for _, n := range notes {
		c.Notes = append(c.Notes, n.text)
	}
}

// Without returns a copy that leaves out a decoder, and the notes about it.
func (c Comparison) Without(decoder string) *Comparison {
	c.Decoders = slices.DeleteFunc(slices.Clone(c.Decoders), func(d Decoder) bool { return d.Name == decoder })
	c.setNotes(slices.DeleteFunc(slices.Clone(c.notes), func(n note) bool { return n.decoder == decoder }))
	return &c
}

// Find returns the decoder of that name, or nil.
func (c *Comparison) Find(name string) *Decoder {
	for at := range c.Decoders {
		if c.Decoders[at].Name == name {
			return &c.Decoders[at]
		}
	}
	return nil
}

// Decoder is how one decoder did.
type Decoder struct {
	Name      string      `json:"name"`
	Accuracy  eval.Number `json:"accuracy"`
	MacroF1   eval.Number `json:"macro_f1"`
	Seconds   float64     `json:"seconds"` // from the weights to the classes, starting cold
	Converged bool        `json:"converged"`

	// Stability is the largest change in the output, in the 1-norm over all
	// nodes, that came of giving one node the features of another. It is a lower
	// bound on the worst case; smaller is steadier. MAP's output is 0 or 1, so a
	// changed class counts 2. It is undefined if nothing could be measured.
	Stability eval.Number `json:"stability"`
}

// Disagreement is a node to which marginal inference and MAP give different classes.
type Disagreement struct {
	ID       string `json:"id"`
	Marginal string `json:"marginal"`
	MAP      string `json:"map"`
	Label    string `json:"label,omitempty"` // of a test node
}

// Gap says how good the MAP labelling is: Score <= the best score <= UpperBound.
type Gap struct {
	Score      float64 `json:"score"`
	UpperBound float64 `json:"upper_bound"`
	Gap        float64 `json:"gap"`
	PerNode    float64 `json:"gap_per_node"`
	Optimal    bool    `json:"optimal"` // proved, up to rounding
}

// Point is the model's w with another kappa. At kappa = 0 it is MAP.
type Point struct {
	Kappa    float64     `json:"kappa"`
	Factor   float64     `json:"factor"` // Kappa over the model's own
	Accuracy eval.Number `json:"accuracy"`
	MacroF1  eval.Number `json:"macro_f1"`

	// Confidence is the mean, over the nodes that are not evidence, of the
	// largest marginal before calibration: from 1 at MAP down to 1 / classes.
	Confidence     float64 `json:"confidence"`
	DiffersFromMAP int     `json:"differs_from_map"` // nodes

	// If inference ran out of sweeps, the figures are those of where it stopped.
	Converged bool `json:"converged"`
	Sweeps    int  `json:"sweeps"`
}
