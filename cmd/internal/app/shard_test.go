package app

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// predictBoth returns the share of the classes that agree, and the largest gap between probabilities.
func predictBoth(t *testing.T, g tables, model string, count int, flags ...string) (agree, gap float64) {
	t.Helper()
	c := newCluster(t, g, count, model)
	if result := c.mustLead("shard-predict", flags...); result["stop_reason"] != "settled" {
		t.Errorf("the rounds ended with %v", result)
	}
	whole, err := csv.NewReader(strings.NewReader(mustRun(t, slices.Concat([]string{"predict", model, g.save(t), "--raw"}, flags)...))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	sharded := c.predictions(whole[0][:3]...)
	if len(sharded) != len(whole)-1 {
		t.Fatalf("%d predictions for %d nodes", len(sharded), len(whole)-1)
	}
	for _, row := range whole[1:] {
		if other := sharded[row[0]]; other[1] == row[1] {
			agree += 1 / float64(len(sharded))
			gap = max(gap, math.Abs(decimal(other[2])-decimal(row[2])))
		}
	}
	return agree, gap
}

func trainInMemory(t *testing.T, g tables, flags ...string) string {
	t.Helper()
	model := filepath.Join(t.TempDir(), "model")
	mustRun(t, slices.Concat([]string{"train", g.save(t), "-o", model}, flags)...)
	return model
}

func TestShardsAgreeWithMemory(t *testing.T) {
	for name, c := range map[string]struct {
		graph tables
		flags []string
		has   string // in the model's file
	}{
		"plain":                {planted(1500, plain), []string{"--no-tune"}, `"evidence":`},
		"evidence":             {planted(1500, withSplit), []string{"--no-tune", "--folds", "2"}, `"evidence":true`},
		"neighbours' features": {planted(1500, rich), []string{"--no-tune", "--neighbour-features", "--directed"}, `"hops":1`},
		"learned scores":       {planted(2500, rich|twisted|dense), []string{"--directed"}, `"direction":"in"`},
		"learned from words":   {planted(2500, wordy|twisted), nil, `"logistic"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := trainInMemory(t, c.graph, c.flags...)
			if content, _ := os.ReadFile(model); !strings.Contains(string(content), c.has) {
				t.Fatalf("the model lacks %s", c.has)
			}
			for _, count := range []int{1, 2, 7} {
				if agree, gap := predictBoth(t, c.graph, model, count); agree < 0.999 || gap > 0.03 {
					t.Errorf("with %d shards, %.4f of the classes agree, and a confidence is off by %.3f", count, agree, gap)
				}
			}
		})
	}
}

// Most shards then have no node, no edge, no label, or no split.
func TestMoreShardsThanNodes(t *testing.T) {
	for _, traits := range []trait{plain, withSplit | rich} {
		g := planted(45, traits)
		model := trainInMemory(t, g, "--no-tune", "--folds", "2")
		if agree, _ := predictBoth(t, g, model, 50, "--evidence", "untested"); agree < 0.999 {
			t.Errorf("%.4f of the classes agree", agree)
		}
	}
}

// A shard alone would read 1.0 as the class 1, and NA as no node.
func TestShardsReadAsTheWholeTableIsRead(t *testing.T) {
	g := planted(600, plain)
	for _, row := range g.nodes[1:] {
		row[1] = map[string]string{"a": "1.0", "b": "2.0", "c": "3.0"}[row[1]]
	}
	g.nodes[1][1], g.nodes[2][1] = "2.5", "2.5"
	g.nodes = append(g.nodes, []string{"NA", "", "", ""})
	for node := range 20 {
		g.edges = append(g.edges, []string{"NA", fmt.Sprint(3 * node)})
	}
	if agree, gap := predictBoth(t, g, trainInMemory(t, g, "--no-tune", "--folds", "2"), 6); agree < 0.999 || gap > 0.03 {
		t.Errorf("%.4f of the classes agree, and a confidence is off by %.3f", agree, gap)
	}
}

func TestARepeatedStepChangesNothing(t *testing.T) {
	g := planted(600, rich)
	model := trainInMemory(t, g, "--no-tune", "--neighbour-features")
	once, twice := newCluster(t, g, 3, model), newCluster(t, g, 3, model)
	twice.repeats = true
	if a, b := once.mustLead("shard-predict", "--certify"), twice.mustLead("shard-predict", "--certify"); !reflect.DeepEqual(a, b) {
		t.Errorf("%v became %v", a, b)
	}
	if !reflect.DeepEqual(once.predictions("id", "confidence"), twice.predictions("id", "confidence")) {
		t.Error("the predictions differ")
	}
}

func TestTheCapOnRoundsIsReported(t *testing.T) {
	g := planted(600, plain)
	c := newCluster(t, g, 4, trainInMemory(t, g, "--no-tune"))
	result := c.mustLead("shard-predict", "--rounds", "2")
	if result["stop_reason"] != "cap" || result["rounds"] != 2.0 || !strings.Contains(c.said.String(), "warning: inference reached its cap") {
		t.Errorf("%v, with %s", result, &c.said)
	}
}

// With one shard the probabilities are those in memory. With several, a model of nodes alone has them too.
func TestShardsGiveTheCertificatesOfMemory(t *testing.T) {
	later := planted(3000, plain)
	for row := 1; row < 200; row++ {
		later.nodes[row][1] = later.truth[row-1]
	}
	grown := planted(3300, plain)
	withoutNewLabels := planted(3300, withSplit)
	for _, row := range withoutNewLabels.nodes[3001:] {
		row[1], row[len(row)-1] = "", ""
	}
	uneven := planted(3000, withSplit)
	for _, row := range uneven.nodes[1:] {
		if row[len(row)-1] == "test" && decimal(row[2]) > 1 {
			row[1], row[len(row)-1] = "", ""
		}
	}
	for name, c := range map[string]struct {
		trained, now tables
		claim        string
	}{
		"drawn split":  {planted(3000, plain), planted(3000, plain), "is at most"},
		"given split":  {planted(3000, withSplit), planted(3000, withSplit), "is at most"},
		"later labels": {planted(3000, plain), later, "labelled after the test nodes were drawn"},
		"new nodes":    {planted(3000, plain), grown, "leaves out 300 nodes that came after"},
		"new, given":   {planted(3000, withSplit), withoutNewLabels, "leaves out 300 nodes that came after"},
		"new tests":    {planted(3000, withSplit), planted(3300, withSplit), "is at most"},
		"not uniform":  {uneven, uneven, "not picked at random"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.trained.edges, c.now.edges = nil, nil
			model := trainInMemory(t, c.trained, "--no-tune")
			var flags []string
			if !regexp.MustCompile("not").MatchString(c.claim) {
				flags = []string{"--max-error", "0.15"}
			}
			var whole map[string]any
			printed, _, _ := tryRun(t, slices.Concat([]string{"certify", model, c.now.save(t), "--json", "--kind", "holdout"}, flags)...)
			if err := json.Unmarshal([]byte(printed), &whole); err != nil {
				t.Fatal(err)
			}
			cluster := newCluster(t, c.now, 5, model)
			sharded := cluster.mustLead("shard-predict", append(flags, "--certify")...)
			if got, want := gist(sharded), gist(whole); got != want || !strings.Contains(got, c.claim) {
				t.Errorf("on shards\n%s\nin memory\n%s", got, want)
			}
			if flags == nil {
				return
			}
			rows, _ := csv.NewReader(strings.NewReader(mustRun(t, slices.Concat([]string{"predict", model, c.now.save(t)}, flags)...))).ReadAll()
			decided, accepted := cluster.predictions("id", "accepted"), 0
			for _, row := range rows[1:] {
				if want := row[len(row)-1]; decided[row[0]][1] != want {
					t.Fatalf("node %s is accepted %q on shards, and %q in memory", row[0], decided[row[0]][1], want)
				} else if want == "true" {
					accepted++
				}
			}
			if accepted == 0 || accepted > 1400 {
				t.Errorf("%d nodes are accepted, which tests no threshold", accepted)
			}
		})
	}
}

// gist writes the certificates without the data's hash, the advice on audits, and the last digits of a threshold.
func gist(result map[string]any) string {
	text, _ := json.Marshal(result["certificates"])
	return regexp.MustCompile(`"data_hash":"\w+"| An audit \(certify --sample\) needs no such condition\.|; (an audit would|label a uniform)[^"]*|("threshold":0\.\d{4})\d*`).ReplaceAllString(string(text), "$2")
}

func TestUniformityIsCheckedOnAPilot(t *testing.T) {
	g := planted(110_000, withSplit)
	g.edges = nil
	model := trainInMemory(t, planted(300, withSplit), "--no-tune")
	claim := func() string { return gist(newCluster(t, g, 3, model).mustLead("shard-predict", "--certify")) }
	if got := claim(); !strings.Contains(got, `"valid":true`) {
		t.Errorf("a uniform sample gets %s", got)
	}
	for at, row := range g.nodes[1:] {
		if row[len(row)-1] == "test" && decimal(row[2]) > 1 && at%2 == 0 {
			row[1], row[len(row)-1] = "", ""
		}
	}
	if got := claim(); !regexp.MustCompile(`not picked at random: .*"x0.* of a random 4\d,\d+ nodes`).MatchString(got) {
		t.Errorf("an uneven sample gets %s", got)
	}
}

func TestTrainingOnShardsThatFitIsTrainingInMemory(t *testing.T) {
	g := planted(800, rich|withSplit)
	flags := []string{"--no-tune", "--folds", "2", "--directed"}
	var whole map[string]any
	if err := json.Unmarshal([]byte(mustRun(t, slices.Concat([]string{"train", g.save(t), "-o", filepath.Join(t.TempDir(), "m"), "--json"}, flags)...)), &whole); err != nil {
		t.Fatal(err)
	}
	sharded := newCluster(t, g, 5, "").mustLead("shard-train", flags...)
	if got, want := sharded["objective"].(float64), whole["objective"].(float64); math.Abs(got-want) > 1e-3*want {
		t.Errorf("the objective is %g, and in memory %g", got, want)
	}
}

func TestTrainingOnASmallSample(t *testing.T) {
	for _, traits := range []trait{plain, withSplit | rich} {
		g := planted(8000, traits)
		var hashes []string
		var c *cluster
		for _, count := range []int{2, 5} {
			c = newCluster(t, g, count, "")
			sample := c.mustLead("shard-train", "--max-memory", "37MiB", "--no-tune", "--folds", "2")["sample"].(map[string]any)
			if nodes := sample["nodes"].(float64); nodes > 4000 || sample["all_nodes"] != 8000.0 || sample["labels"].(float64) < 50 {
				t.Fatalf("the sample is %v", sample)
			}
			content, _ := os.ReadFile(filepath.Join(c.work, "model"))
			hashes = append(hashes, string(content[len(content)-70:]))
		}
		if hashes[0] != hashes[1] {
			t.Error("the model depends on the number of shards")
		}
		model := filepath.Join(c.work, "model")
		if agree, _ := predictBoth(t, g, model, 4); agree < 0.999 {
			t.Errorf("%.4f of the classes agree", agree)
		}
		c = newCluster(t, g, 4, model)
		holdout := c.mustLead("shard-predict", "--certify", "--delta", "0.001")["certificates"].([]any)[0].(map[string]any)
		if inputs := fmt.Sprint(holdout["inputs"]); holdout["valid"] != true || strings.Contains(inputs, "departed") || strings.Count(c.said.String(), "warning") > strings.Count(c.said.String(), "merged") {
			t.Errorf("the labels outside the sample were not remembered: %v, with %s", inputs, &c.said)
		}
		predictions, wrong, hidden := c.predictions("id", "predicted"), 0.0, 0.0
		for at, row := range g.nodes[1:] {
			if row[1] == "" {
				hidden++
				if predictions[row[0]][1] != g.truth[at] {
					wrong++
				}
			}
		}
		if bound := holdout["risk_bound"].(float64); wrong/hidden > bound || bound > 0.2 {
			t.Errorf("the error is %.3f, and its bound %.3f", wrong/hidden, bound)
		}
	}
}

func TestAHubBringsInFewNeighbours(t *testing.T) {
	g := planted(20_000, plain)
	g.edges = g.edges[:1]
	for _, row := range g.nodes[2:] {
		g.edges = append(g.edges, []string{g.nodes[1][0], row[0]})
	}
	g.nodes[1][1] = ""
	sample := newCluster(t, g, 3, "").mustLead("shard-train", "--max-memory", "40MiB", "--no-tune")["sample"].(map[string]any)
	if nodes, labels := sample["nodes"].(float64), sample["labels"].(float64); labels < 1000 || nodes > 1.2*labels {
		t.Errorf("the sample is %v", sample)
	}
}

func TestWhatCannotBeShardedIsRefusedByName(t *testing.T) {
	g := planted(300, rich)
	for want, flags := range map[string][]string{
		"--link cannot be sharded": {"--link", "region"}, "--time cannot be sharded": {"--time", "x0"}, "--entropy bethe cannot be sharded": {"--entropy", "bethe"},
	} {
		if _, err := newCluster(t, g, 2, "").lead("shard-train", flags...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("training with %s gives %v", flags, err)
		}
		model := trainInMemory(t, g, append(flags, "--no-tune")...)
		if _, err := newCluster(t, g, 2, model).lead("shard-predict"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a model with %s gives %v", flags, err)
		}
	}
}

func TestShardsWarnOnceOfChangedData(t *testing.T) {
	g := planted(3000, plain)
	model := trainInMemory(t, g, "--no-tune")
	for _, row := range g.nodes[1:] {
		row[2], row[3] = fmt.Sprint(100*decimal(row[2])), fmt.Sprint(100*decimal(row[3]))
	}
	c := newCluster(t, g, 4, model)
	c.mustLead("shard-predict")
	if said := c.said.String(); strings.Count(said, "warning") != 2 || !strings.Contains(said, `"x1" is far from its range`) || !strings.Contains(said, "4 of 4") {
		t.Error(said)
	}
}

func TestOnlyBadInputEndsAJobForGood(t *testing.T) {
	g := planted(100, 0)
	model := trainInMemory(t, g, "--no-tune")
	c := newCluster(t, g, 2, model)
	c.check(os.WriteFile(filepath.Join(c.work, "state"), nil, 0o666)) // so that a step cannot make its folder
	if _, err := c.lead("shard-predict"); err == nil || !strings.HasSuffix(err.Error(), "(status 75)") {
		t.Errorf("a fault of the file system gives %v", err)
	}
	g.nodes = append(g.nodes, g.nodes[1])
	if _, err := newCluster(t, g, 2, model).lead("shard-predict"); err == nil || !strings.HasSuffix(err.Error(), "(status 1)") {
		t.Errorf("a repeated id gives %v", err)
	}
}
