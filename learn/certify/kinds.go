package certify

import (
	"encoding/json"
	"slices"

	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/internal/theory"
	"github.com/ballast-ml/ballast/learn/certify/sample"
)

// Kind names a way to bound the error.
type Kind string

// The kinds that bound the error of every prediction.
const (
	Holdout  Kind = "holdout"   // from test labels or an audit, whatever the dependence between nodes
	PACBayes Kind = "pac-bayes" // of the Gibbs predictor, from the training labels; slow
	OneGraph Kind = "one-graph" // on a new draw on the same graph, from the training labels
	Theorem6 Kind = "theorem6"  // the paper's bound for learned w and kappa
	Theorem5 Kind = "theorem5"  // the paper's bound for a given kappa and radius
)

// The kinds that decide each node, at a rate in the [Options].
const (
	Selective Kind = "selective" // accepts the most confident predictions, and bounds their error
	Sets      Kind = "sets"      // gives each node a set of classes, and bounds the share that misses the truth
	Precision Kind = "precision" // flags the most confident predictions of one class, and bounds their error
	Recall    Kind = "recall"    // flags the nodes that may be of one class, and bounds the share of it that is missed
)

// kinds defines every kind, in the order of a [Report]. To add a certificate, write it in package
// sample or theory, and give it an entry here. Nothing else lists the kinds.
var kinds = []definition{
	{kind: Holdout, title: "Holdout", inputs: empty[HoldoutInputs], certify: (*certifier).holdout, byDefault: always},
	{kind: PACBayes, title: "PAC-Bayes", inputs: empty[PACBayesInputs], proof: &theory.PACBayes, slow: true},
	{kind: OneGraph, title: "One graph", inputs: empty[OneGraphInputs], proof: &theory.OneGraph},
	{kind: Theorem6, title: "Theorem 6", inputs: empty[TheoremInputs], proof: &theory.Theorem6, byDefault: withModel},
	{kind: Theorem5, title: "Theorem 5", inputs: empty[TheoremInputs], proof: &theory.Theorem5, byDefault: withRadius},
	{
		kind: Selective, title: "Accept or review", inputs: empty[DecisionInputs],
		flag: "--max-error", rate: func(o Options) float64 { return o.MaxError },
		decide: func(s *sample.Certifier, rate float64, _ string) (claim.Statement, error) { return s.Selective(rate) },
	},
	{
		kind: Sets, title: "Sets of classes", inputs: empty[DecisionInputs],
		flag: "--coverage", rate: func(o Options) float64 { return o.Coverage },
		decide: func(s *sample.Certifier, rate float64, _ string) (claim.Statement, error) { return s.Sets(rate) },
	},
	{
		kind: Precision, title: "Precision", inputs: empty[DecisionInputs],
		flag: "--min-precision", rate: func(o Options) float64 { return o.MinPrecision },
		decide: (*sample.Certifier).Precision,
	},
	{
		kind: Recall, title: "Recall", inputs: empty[DecisionInputs],
		flag: "--min-recall", rate: func(o Options) float64 { return o.MinRecall },
		decide: (*sample.Certifier).Recall,
	},
}

// definition is all that the rest of the package knows of a kind.
type definition struct {
	kind      Kind
	title     string
	inputs    func() any            // empty, for decoding JSON
	byDefault func(*certifier) bool // nil if it must be asked for
	slow      bool

	// One of these computes it.
	certify func(*certifier) (Certificate, error) // from labels that the model never saw
	proof   *theory.Proof                         // from the model and its training labels
	decide  func(s *sample.Certifier, rate float64, positive string) (claim.Statement, error)

	// For a decision: the option that asks for it, and that option's flag in the ballast command.
	rate func(Options) float64
	flag string
}

func (d definition) decides() bool { return d.decide != nil }

func empty[Inputs any]() any { return new(Inputs) }

func always(*certifier) bool       { return true }
func withModel(s *certifier) bool  { return s.theory != nil }
func withRadius(s *certifier) bool { return withModel(s) && s.theory.HasRadius() }

// Kinds lists the kinds that bound the error of every prediction, in the order of a [Report].
func Kinds() []Kind { return slices.DeleteFunc(allKinds(), Kind.Decides) }

// DecisionKinds lists the other kinds. Each is asked for by its rate in the [Options].
func DecisionKinds() []Kind {
	return slices.DeleteFunc(allKinds(), func(k Kind) bool { return !k.Decides() })
}

func allKinds() (all []Kind) {
	for _, d := range kinds {
		all = append(all, d.kind)
	}
	return all
}

// Title returns the kind's name for a heading, such as "Theorem 6".
func (k Kind) Title() string {
	if at := slices.Index(allKinds(), k); at >= 0 {
		return kinds[at].title
	}
	return string(k)
}

// Decides reports whether the kind certifies a decision for each node.
func (k Kind) Decides() bool {
	at := slices.Index(allKinds(), k)
	return at >= 0 && kinds[at].decides()
}

// Slow reports whether the kind takes much longer than a prediction.
func (k Kind) Slow() bool {
	at := slices.Index(allKinds(), k)
	return at >= 0 && kinds[at].slow
}

// MarshalJSON writes null for no kind.
func (k Kind) MarshalJSON() ([]byte, error) {
	if k == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(k))
}

// UnmarshalJSON gives the inputs the type that suits the kind.
func (c *Certificate) UnmarshalJSON(text []byte) error {
	var head struct{ Kind Kind }
	if err := json.Unmarshal(text, &head); err != nil {
		return err
	}
	if at := slices.Index(allKinds(), head.Kind); at >= 0 {
		c.Inputs = kinds[at].inputs()
	}
	type plain Certificate // without this method
	return json.Unmarshal(text, (*plain)(c))
}
