package model

// Decoder is a way from potentials to classes.
type Decoder string

// The decoders. The last three are random, and follow Options.Seed.
const (
	Marginal Decoder = "marginal"  // each node's most probable class; the default
	MAP      Decoder = "map"       // the most probable joint labelling
	Gibbs    Decoder = "gibbs"     // Marginal, with weights drawn from N(omega, Sigma^2 I)
	GibbsMAP Decoder = "gibbs-map" // MAP, with such weights
	Perturb  Decoder = "perturb"   // MAP, with Gumbel noise on the node potentials
)

// Evidence says which nodes prediction fixes at their labels.
type Evidence string

// The choices of evidence. By default it is EvidenceTrain if the model
// [Model.UsesEvidence], or EvidenceEarlier if it also has times; otherwise EvidenceNone.
const (
	EvidenceNone     Evidence = "none"
	EvidenceTrain    Evidence = "train"
	EvidenceEarlier  Evidence = "earlier"  // the training labels and, for a node that is [Binding.Late], every earlier one
	EvidenceUntested Evidence = "untested" // every label outside the test split
	EvidenceAll      Evidence = "all"      // which leaves no label to score or certify with
)

// DefaultSigma is the standard deviation of the Gibbs decoders' weights.
const DefaultSigma = 0.1

// Options control prediction. The zero value gives the defaults.
type Options struct {
	Decoder   Decoder
	Evidence  Evidence
	Sigma     float64 // by default DefaultSigma
	Seed      uint64
	Tolerance float64 // of marginal inference; by default the model's own
	Workers   int     // 0 means one a core

	// SpareMemory is the bytes that the search of MAP may take; beyond them it is refused. Zero is no limit.
	SpareMemory int64

	// HideTests keeps the test labels from the late nodes too, so that those can be scored without them.
	HideTests bool

	// NewGraph says that any id that also occurred in training is a coincidence.
	NewGraph bool

	// SameGraph says that this is a part of the graph of training, even if none of its own ids shows that.
	SameGraph bool

	// NewTests says that some test nodes are new since training, even if this part of the graph has none of them.
	NewTests bool

	// Among limits the nodes that metrics, certificates and audits speak of. Inference
	// sees the whole graph, so it changes no prediction. It is nil for all nodes.
	Among *Population
}

// Population is some of a graph's nodes. It must be chosen without regard to the test labels.
type Population struct {
	Name  string // for claims, such as "region=north"
	Nodes []bool // by node
}
