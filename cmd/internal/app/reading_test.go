package app

import (
	"strings"
	"testing"
)

func TestARenamedColumnOfWeights(t *testing.T) {
	g := planted(2500, rich|twisted|dense)
	model := trainInMemory(t, g, "--directed")
	want := mustRun(t, "predict", model, g.save(t))
	g.edges[0][3] = "fee"
	if got := mustRun(t, "predict", model, g.save(t), "--edge-weight", "fee"); got != want {
		t.Error("the predictions changed with the heading")
	}
	if agree, gap := predictBoth(t, g, model, 2, "--edge-weight", "fee"); agree < 0.999 || gap > 0.03 {
		t.Errorf("on shards, %.4f of the classes agree, and a confidence is off by %.3f", agree, gap)
	}
	const refusal = "the edges had weights in training"
	if _, said, status := tryRun(t, "predict", model, g.save(t)); status == 0 || !strings.Contains(said, refusal) {
		t.Errorf("without the flag, predict says %q", said)
	}
	if _, err := newCluster(t, g, 2, model).lead("shard-predict"); err == nil || !strings.Contains(err.Error(), refusal) {
		t.Errorf("without the flag, the shards give %v", err)
	}
}

func TestShardsCalibrateBalancedWeights(t *testing.T) {
	g := planted(1500, plain)
	for _, row := range g.nodes[1:] {
		row[1] = strings.Replace(row[1], "c", "b", 1)
	}
	if agree, gap := predictBoth(t, g, trainInMemory(t, g, "--no-tune", "--class-weight", "balanced"), 2); agree < 0.999 || gap > 0.03 {
		t.Errorf("%.4f of the classes agree, and a confidence is off by %.3f", agree, gap)
	}
}
