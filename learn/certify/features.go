package certify

import (
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model"
)

// vouched is a premise that every block of features must vouch for. The reason
// has a %s for the name of one that does not.
func (s *certifier) vouched(name string, vouches func(model.Account) bool, reason string) Premise {
	for _, block := range s.blocks {
		if account := block.Account(); !vouches(account) {
			return check(name, false, reason, account.Name)
		}
	}
	return Premise{Name: name, Status: Checked}
}

func (s *certifier) labelFree() Premise {
	return s.vouched("no label had a part in the features", func(a model.Account) bool { return a.LabelFree },
		"the model's %s were made with labels, which the proof does not cover")
}

// codeLength returns the nats that describe the features, given the names of the
// numeric columns, and the premise that they describe all of them.
func (s *certifier) codeLength() (float64, Premise) {
	bits := 0
	for _, block := range s.blocks {
		account := block.Account()
		bits += account.Bits + 64*account.Constants
	}
	return math.Ln2 * float64(bits), s.vouched("every feature is a numeric column", func(a model.Account) bool { return a.Complete },
		"the model has %s, whose vocabulary came from its training data and is not paid for")
}

// fittedOnEveryNode reports whether the blocks are those that all of this graph's
// nodes give. A model does not record what it was fitted on, which may have been
// the training nodes alone.
func (s *certifier) fittedOnEveryNode() bool {
	return !s.template.Recipe.Inductive && !slices.ContainsFunc(s.blocks, func(b model.Block) bool { return !b.FittedOn(s.Graph) })
}

// independentOfSample is the premise for blocks that were fitted on every node.
func (s *certifier) independentOfSample() Premise {
	const name = "preprocessing does not depend on which nodes train"
	for _, block := range s.blocks {
		if unchecked := block.Account().Unchecked; unchecked != "" {
			return assume(name, unchecked)
		}
	}
	return Premise{Name: name, Status: Checked}
}

// unseenByRecipe is the premise that preprocessing did not see the test graphs.
func (s *certifier) unseenByRecipe() Premise {
	const name = "preprocessing did not see the test graphs"
	if recipe := s.template.Recipe; recipe.Inductive || recipe.Size() == 0 {
		return Premise{Name: name, Status: Checked}
	}
	trainedHere := slices.ContainsFunc(s.Used, func(role data.Split) bool { return role != data.NoSplit })
	return assume(name, "it was fitted on every node of the training data").
		unless(trainedHere, "the model was trained on this data as one graph, so preprocessing saw the test graphs")
}
