package theory

import (
	"math"
	"slices"

	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/model/feature"
)

// guaranteed is a premise that every block of features must guarantee. The reason
// has a %s for the name of one that does not.
func (s *Analysis) guaranteed(name string, guarantees func(feature.Guarantees) bool, reason string) claim.Premise {
	for _, block := range s.blocks {
		if given := block.Guarantees(); !guarantees(given) {
			return claim.Check(name, false, reason, given.Name)
		}
	}
	return claim.Holds(name)
}

func (s *Analysis) labelFree() claim.Premise {
	return s.guaranteed("no label had a part in the features", func(a feature.Guarantees) bool { return a.LabelFree },
		"the model's %s were made with labels, which the proof does not cover")
}

// codeLength returns the nats that describe the features, given the names of the
// numeric columns, and the premise that they describe all of them.
func (s *Analysis) codeLength() (float64, claim.Premise) {
	bits := 0
	for _, block := range s.blocks {
		given := block.Guarantees()
		bits += given.Bits + 64*given.Constants
	}
	return math.Ln2 * float64(bits), s.guaranteed("every feature is a numeric column", func(a feature.Guarantees) bool { return a.Complete },
		"the model has %s, whose vocabulary came from its training data and is not paid for")
}

// fittedOnEveryNode reports whether the blocks are those that all of this graph's
// nodes give. A model does not record what it was fitted on, which may have been
// the training nodes alone.
func (s *Analysis) fittedOnEveryNode() bool {
	return !s.template.Recipe.Inductive && !slices.ContainsFunc(s.blocks, func(b feature.Block) bool { return !b.FittedOn(s.Graph) })
}

// independentOfSample is the premise for blocks that were fitted on every node.
func (s *Analysis) independentOfSample() claim.Premise {
	const name = "preprocessing does not depend on which nodes train"
	for _, block := range s.blocks {
		if unchecked := block.Guarantees().Unchecked; unchecked != "" {
			return claim.Assume(name, unchecked)
		}
	}
	return claim.Holds(name)
}
