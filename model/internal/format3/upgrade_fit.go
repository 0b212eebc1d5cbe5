package format3

import (
	"math"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/model/internal/format2"
)

// upgradeFit gives learned scores and derived columns their plans, and a model with balanced
// weights its offsets. The marginals of such a model are those of equally common classes,
// so by Bayes' rule each is to be multiplied by its class's count in training.
// The stored warning that its probabilities are too high then does not apply.
func upgradeFit(f format2.Fit) Fit {
	upgraded := Fit{Fit: f, Scores: upgradeScores(f.Template.Recipe.Scores), Derived: upgradeDerived(f), EarlyRules: true}
	upgraded.Training.Reading.Derived = nil
	upgraded.Template.Recipe.Scores = nil
	if !f.Training.Balanced {
		return upgraded
	}
	for _, count := range f.Training.ClassCounts {
		upgraded.Offsets = append(upgraded.Offsets, math.Log(float64(max(1, count))))
	}
	upgraded.Training.Warnings = slices.DeleteFunc(slices.Clone(f.Training.Warnings), func(warning string) bool {
		return strings.HasPrefix(warning, "balanced weights make")
	})
	return upgraded
}
