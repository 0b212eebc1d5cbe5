package inference_test

import (
	"math/rand/v2"
	"testing"

	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/internal/fieldtest"
)

// These fields are narrow enough to be eliminated. Package search tests the rest.
func TestImproveReachesTheOptimum(t *testing.T) {
	random, gained := rand.New(rand.NewPCG(4, 6)), false
	for _, recipe := range []fieldtest.Recipe{
		{Nodes: 40, Edges: 80, States: 3, Modulus: 0.25, Evidence: 0.1},
		{Nodes: 14, Edges: 60, States: 3, Evidence: 0.1},
	} {
		field := fieldtest.Random(random, recipe)
		best, err := fieldtest.Optimum(t.Context(), field)
		if err != nil {
			t.Fatal(err)
		}
		first := mapOf(t, field, inference.MAPSettings{})
		found, err := inference.Improve(t.Context(), field, first, inference.MAPSettings{})
		if err != nil || found.Score < best.Score-1e-9 || found.UpperBound < best.Score-1e-9 || found.Score != field.Score(found.States) {
			t.Errorf("%+v: got %+v with error %v, want the score %g", recipe, found, err, best.Score)
		}
		gained = gained || found.UpperBound-found.Score < first.UpperBound-first.Score
	}
	if !gained {
		t.Error("no field had a gap to narrow")
	}
}

func TestImproveLeavesASmallGapAlone(t *testing.T) {
	field := mapCitations(2000, 4000, 7)
	first := mapOf(t, field, inference.MAPSettings{})
	found, err := inference.Improve(t.Context(), field, first, inference.MAPSettings{})
	if err != nil || first.Optimal || found.Score != first.Score {
		t.Errorf("the score went from %g to %g, with error %v", first.Score, found.Score, err)
	}
	if _, err := inference.Improve(t.Context(), field, inference.Labelling{}, inference.MAPSettings{}); err == nil {
		t.Error("no error for a labelling of no nodes")
	}
}
