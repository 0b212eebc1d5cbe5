package eval

import (
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func near(t *testing.T, name string, got Number, want float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= 1e-10*math.Abs(want)) {
		t.Errorf("%s = %g, want %g", name, got, want)
	}
}

func TestWorkedCase(t *testing.T) {
	in := Input{
		Classes:   []string{"a", "b", "c"},
		Truth:     []int32{0, 0, 1, -1, 2},
		Predicted: []int32{0, 1, 1, 0, 2},
		Probabilities: []float64{
			0.9, 0.1, 0,
			0.3, 0.7, 0,
			0.1, 0.9, 0,
			1, 0, 0,
			0, 0, 1,
		},
		Scored: []int32{0, 1, 2, 3},
	}
	m := Measure(in)
	near(t, "accuracy", m.Accuracy, 0.5)
	near(t, "macro F1", m.MacroF1, (0.5+2.0/3+0)/3)
	near(t, "log loss", m.LogLoss, -math.Log(0.9*0.3*0.9*1e-15)/4)
	near(t, "ECE", m.ECE, (2*0.1+0.7+1)/4)
	near(t, "precision of b", m.PerClass[1].Precision, 0.5)
	near(t, "recall of b", m.PerClass[1].Recall, 1)
	if want := [][]int{{1, 1, 0}, {0, 1, 0}, {0, 0, 0}}; !reflect.DeepEqual(m.Confusion, want) || m.Unseen != 1 {
		t.Errorf("confusion %v with %d unseen, want %v with 1", m.Confusion, m.Unseen, want)
	}
	if m.ROCAUC.Defined() || m.PerClass[2].F1.Defined() {
		t.Errorf("ROC AUC %g and an absent class's F1 %g should be undefined", m.ROCAUC, m.PerClass[2].F1)
	}
	near(t, "baseline", Baseline(in.Truth, in.Scored, 0), 0.5)
	near(t, "baseline of unseen nodes", Baseline(in.Truth, []int32{3}, 0), 0)
}

func TestUndefinedIsNull(t *testing.T) {
	text, err := json.Marshal(Measure(Input{Classes: []string{"a", "b"}}))
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"accuracy", "macro_f1", "log_loss", "ece", "roc_auc", "pr_auc", "precision"} {
		if !strings.Contains(string(text), `"`+key+`":null`) {
			t.Errorf("%s is not null in %s", key, text)
		}
	}
	var back Metrics
	if err := json.Unmarshal(text, &back); err != nil || back.Accuracy.Defined() {
		t.Errorf("read back the accuracy %g, error %v", back.Accuracy, err)
	}
}

func TestRankingAgainstAllPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		in := Input{Classes: []string{"a", "b"}, Positive: 1}
		for node := range int32(20) {
			p := float64(random.IntN(6)) / 5 // many ties
			in.Truth = append(in.Truth, min(node, 1)*random.Int32N(2))
			in.Probabilities = append(in.Probabilities, 1-p, p)
			in.Predicted, in.Scored = append(in.Predicted, 0), append(in.Scored, node)
		}
		in.Truth[1] = 1
		scores, positive := in.ranking()
		roc, precision := allPairs(scores, positive)
		near(t, "ROC AUC", Measure(in).ROCAUC, roc)
		near(t, "ROC AUC alone", ROCAUC(scores, positive), roc)
		near(t, "PR AUC", Measure(in).PRAUC, precision)
		if points := PrecisionRecall(in); points[len(points)-1].Recall != 1 {
			t.Errorf("the curve %v does not end at full recall", points)
		}
	}
}

func allPairs(scores []float64, positive []bool) (roc, precision float64) {
	var positives float64
	for i, score := range scores {
		if !positive[i] {
			continue
		}
		positives++
		var called, right float64
		for j, other := range scores {
			if other >= score {
				called++
			}
			switch {
			case positive[j] && other >= score:
				right++
			case !positive[j] && other < score:
				roc++
			case !positive[j] && other == score:
				roc += 0.5
			}
		}
		precision += right / called
	}
	return roc / positives / (float64(len(scores)) - positives), precision / positives
}

func TestSignTestAgainstExactSums(t *testing.T) {
	for _, c := range [][2]int64{{0, 0}, {0, 1}, {0, 5}, {3, 3}, {12, 2}, {40, 61}, {10, 400}} {
		tail := new(big.Int)
		for wins := range min(c[0], c[1]) + 1 {
			tail.Add(tail, new(big.Int).Binomial(c[0]+c[1], wins))
		}
		ways, _ := tail.Float64()
		near(t, "p-value", Number(signTest(int(c[0]), int(c[1]))), min(1, math.Ldexp(ways, int(1-c[0]-c[1]))))
	}
}

func TestPairedTestCounts(t *testing.T) {
	got := PairedTest([]int32{0, 0, 0, 0, 0}, []int32{0, 0, 1, 1, 0}, []int32{0, 1, 0, 2, 1}, []int32{0, 1, 2, 3})
	if want := (Pairing{Disagreements: 3, OnlyFirst: 1, OnlySecond: 1, PValue: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
