package feature

import (
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/coarse"
)

// rules say how a recipe is fitted.
type rules struct {
	coarse.Rule
	normalScores bool
	fewestWords  int // as FewestRows, for a word of a text
}

var currentRules = rules{coarse.Current, true, data.FewestRows}

// underSomeRules reports whether a test holds under the rules of any model format. A certificate
// repeats the fit of a recipe, and must do so as the model's release did.
func underSomeRules(test func(rules) bool) bool {
	exact := coarse.Rule{FewestRows: 1}
	format2, format1 := rules{exact, true, 2}, rules{exact, false, 2}
	return slices.ContainsFunc([]rules{currentRules, format2, format1}, test)
}
