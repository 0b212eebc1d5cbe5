package learn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/model"
)

// history is the rows of a node table and an edge table, each with the time at which it appears.
type history struct{ nodes, edges []timedRow }

type timedRow struct {
	time int
	text string
}

// randomHistory has rows at so many different times. A group's rows mostly share a class. An edge
// may arise before, between or after its ends. The latest tenth has no labels.
func randomHistory(random *rand.Rand, rows, times, classes int) (h history) {
	timeOf, classOf := make([]int, rows), make([]int, rows)
	for row := range rows {
		group := random.IntN(rows / 8)
		timeOf[row], classOf[row] = row*times/rows, group%classes
		if random.Float64() < 0.1 {
			classOf[row] = random.IntN(classes)
		}
		label := fmt.Sprint("c", classOf[row])
		if row >= rows*9/10 {
			label = ""
		}
		x := random.NormFloat64() + 0.5*float64(classOf[row])
		h.nodes = append(h.nodes, timedRow{timeOf[row], fmt.Sprintf("n%d,%s,%d,g%d,%.3f,k%d", row, label, timeOf[row], group, x, random.IntN(3))})
	}
	for range 2 * rows {
		i, j := random.IntN(rows), random.IntN(rows)
		if classOf[i] == classOf[j] || random.Float64() < 0.3 {
			time := random.IntN(times)
			appears := max(time, timeOf[i], timeOf[j])
			h.edges = append(h.edges, timedRow{appears, fmt.Sprintf("n%d,n%d,%d,%d", i, j, time, 1+random.IntN(5))})
		}
	}
	return h
}

// until reads the tables as they were at some time.
func (h history) until(t *testing.T, time int, options format.Options) *data.Graph {
	t.Helper()
	folder := t.TempDir()
	write := func(name, heading string, rows []timedRow) {
		lines := []string{heading}
		for _, row := range rows {
			if row.time <= time {
				lines = append(lines, row.text)
			}
		}
		if err := os.WriteFile(filepath.Join(folder, name), []byte(strings.Join(lines, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("nodes.csv", "id,label,day,group,x,kind", h.nodes)
	write("edges.csv", "source,target,day,weight", h.edges)
	g, _, err := format.Read(t.Context(), folder, options)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func byDay(directed bool) format.Options {
	return format.Options{Reading: data.Reading{Time: "day", Link: []string{"group"}, Directed: directed}}
}

func asTrained(m *model.Model) format.Options {
	return format.Options{Reading: m.Reading(), Predicting: true}
}

func predicted(t *testing.T, m *model.Model, g *data.Graph, options model.Options) *model.Prediction {
	t.Helper()
	p, err := m.Predict(t.Context(), g, options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// wantSamePast requires that each node of the past has the prediction that it has in the whole.
func wantSamePast(t *testing.T, name string, past, whole *model.Prediction) {
	t.Helper()
	classes := len(past.Model.Classes())
	for node, id := range past.Graph.IDs {
		same, _ := whole.Graph.Find(id)
		then, now := past.Marginals[node*classes:][:classes], whole.Marginals[same*classes:][:classes]
		if past.Predicted[node] != whole.Predicted[same] || !floats.EqualApprox(then, now, 1e-6) {
			t.Errorf("%s: later rows move %s from class %d and %v to class %d and %v", name, id, past.Predicted[node], then, whole.Predicted[same], now)
			return
		}
	}
}

func TestDeletingTheFutureMovesNoPrediction(t *testing.T) {
	trainings := []Options{
		{NoTune: true, Folds: 2, NeighbourFeatures: true},
		{NoTune: true, Bethe: true},
		{NoTune: true, Folds: 2, Loss: Likelihood},
		{},
	}
	predictions := []model.Options{
		{}, {Evidence: model.EvidenceEarlier}, {Evidence: model.EvidenceAll}, {Evidence: model.EvidenceNone},
		{Decoder: model.MAP}, {Decoder: model.Gibbs}, {Decoder: model.GibbsMAP}, {Decoder: model.Perturb},
	}
	for seed := range 2 * len(trainings) {
		random := rand.New(rand.NewPCG(uint64(seed), 29))
		const rows = 320
		times := []int{rows, 12, 60}[seed%3]
		h := randomHistory(random, rows, times, 2+seed%2)
		m := train(t, h.until(t, times*8/10, byDay(seed%4 == 1)), trainings[seed/2]) // so that some labels come later
		whole := h.until(t, times, asTrained(m))
		for _, cut := range []int{times/5 + random.IntN(times/2), times*8/10 + 1} {
			past := h.until(t, cut, asTrained(m))
			for _, options := range predictions {
				name := fmt.Sprintf("seed %d, cut at %d, %s %s", seed, cut, options.Decoder, options.Evidence)
				wantSamePast(t, name, predicted(t, m, past, options), predicted(t, m, whole, options))
			}
			id := past.IDs[slices.Index(past.Times, slices.Max(past.Times))]
			then, now := explained(t, m, past, id), explained(t, m, whole, id)
			if len(then.Contributions) != len(now.Contributions) || math.Abs(then.LogOdds-now.LogOdds) > 1e-5 {
				t.Errorf("seed %d: later rows change the explanation of %s from %v to %v", seed, id, then, now)
			}
		}
	}
}

func explained(t *testing.T, m *model.Model, g *data.Graph, id string) *model.Explanation {
	t.Helper()
	e, err := predicted(t, m, g, model.Options{}).Explain(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestRowsAfterTheLastLabelDoNotShapeTheWeights(t *testing.T) {
	const rows = 320
	h := randomHistory(rand.New(rand.NewPCG(1, 29)), rows, rows, 2)
	past := train(t, h.until(t, rows*9/10, byDay(false)), Options{NoTune: true})
	whole := train(t, h.until(t, rows, byDay(false)), Options{NoTune: true})
	if !slices.Equal(past.Omega(), whole.Omega()) {
		t.Error("unlabelled later rows changed the weights")
	}
}

func TestALateRowHearsEarlierLabelsButNotItsOwn(t *testing.T) {
	const rows = 320
	h := randomHistory(rand.New(rand.NewPCG(2, 29)), rows, rows, 2)
	m := train(t, h.until(t, rows/2, byDay(false)), Options{NoTune: true, Folds: 2})
	g := h.until(t, rows, asTrained(m))
	before := predicted(t, m, g, model.Options{})

	flipped, _ := g.Find(fmt.Sprint("n", rows/2+10))
	g.Labels[flipped] = 1 - g.Labels[flipped]
	after := predicted(t, m, g, model.Options{})
	moved := 0
	for node, time := range g.Times {
		if before.Marginals[2*node] == after.Marginals[2*node] {
			continue
		}
		moved++
		if time <= g.Times[flipped] {
			t.Errorf("the label of %s moved %s, which is no later", g.IDs[flipped], g.IDs[node])
		}
	}
	if moved == 0 {
		t.Error("a label from after training reached no later row")
	}
}

func TestRefitKeepsTheSettingAndUsesEveryLabel(t *testing.T) {
	const rows = 320
	g := randomHistory(rand.New(rand.NewPCG(3, 29)), rows, 60, 2).until(t, 60, byDay(false))
	earlier := train(t, g, Options{})
	m, err := Refit(t.Context(), earlier, g, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if m.LabelsUsed() != rows*9/10 || !m.Training().Refit {
		t.Errorf("the refit used %d labels of %d", m.LabelsUsed(), rows*9/10)
	}
	then, now := earlier.Training().Chosen, m.Training().Chosen
	if then.Hops != now.Hops || then.Modulus != now.Modulus || then.Scores != now.Scores || earlier.Temperature() != m.Temperature() {
		t.Errorf("the setting %+v became %+v", then, now)
	}
	if tests := predicted(t, m, g, model.Options{}).Labelled(data.Test); len(tests) > 0 {
		t.Errorf("%d labels that trained the model still count as tests", len(tests))
	}
}
