package learn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/model"
)

// Values that one row has, or two.
const hugeAmount, lowBalance, loneRefund, loneFee, heavyEdge = 98765432.1, -7654321.9, 4567891.2, 3141592.6, 8642975

// ledger writes tables in which only trees can find the class. A few rows have a secret in each kind of column.
func ledger(t testing.TB, seed uint64, secret string) string {
	const rows = 700
	random := rand.New(rand.NewPCG(seed, 0))
	nodes := [][]any{{"id", "label", "u", "v", "amount", "balance", "refund", "fee", "contact", "memo", "card"}}
	edges, features := [][]any{{"source", "target", "type", "weight"}}, [][]any{{"id", "feature", "value"}}
	for row := range rows {
		x, y := random.NormFloat64(), random.NormFloat64()
		memo := fmt.Sprintf("paid for item%c at shop%c", 'a'+random.IntN(26), 'a'+random.IntN(26))
		nodes = append(nodes, []any{row, math.Abs(x-0.3*y) > 0.7, x, y, math.Exp(2 * random.NormFloat64()), random.NormFloat64(), 0, "", fmt.Sprint("team", row%9), memo, row % 20})
		edges = append(edges, []any{row, random.IntN(rows), []string{"pays", "calls"}[row%2], 1 + random.Float64()})
		features = append(features, []any{row, fmt.Sprint("tag", row%5), 1})
	}
	copy(nodes[9][4:], []any{hugeAmount, lowBalance, loneRefund, loneFee})
	for _, row := range []int{9, 10} {
		nodes[row][8], nodes[row][9] = secret+"@example.org", "paid for "+secret+" today"
		edges[row][2] = secret
		features[row][1] = secret
	}
	edges[20][3] = heavyEdge
	folder := t.TempDir()
	for name, table := range map[string][][]any{"nodes": nodes, "edges": edges, "features": features} {
		var text strings.Builder
		for _, row := range table {
			for _, cell := range row[:len(row)-1] {
				fmt.Fprint(&text, cell, ",")
			}
			fmt.Fprintln(&text, row[len(row)-1])
		}
		if err := os.WriteFile(filepath.Join(folder, name+".csv"), []byte(text.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func readGraph(t testing.TB, folder string, options format.Options) *data.Graph {
	t.Helper()
	g, _, err := format.Read(t.Context(), folder, options)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestAModelHoldsNoSingleRowsValues(t *testing.T) {
	reading := data.Reading{Link: []string{"card"}, Text: []string{"memo"}}
	g := readGraph(t, ledger(t, 1, "zanzibar"), format.Options{Reading: reading})
	m := train(t, g, Options{})
	file := string(saved(t, m))
	if !m.Training().Chosen.Scores || !strings.Contains(file, "team8") || !strings.Contains(file, "shopz") || !strings.Contains(file, "tag4") {
		t.Fatalf("the model lacks trees, or common names: it chose %+v", m.Training().Chosen)
	}
	if strings.Contains(file, "zanzibar") {
		t.Error("the model names what two rows have")
	}
	secrets := []float64{hugeAmount, lowBalance, loneRefund, loneFee, heavyEdge}
	for _, column := range g.Numbers[:2] {
		secrets = append(secrets, slices.Min(column.Values), slices.Max(column.Values))
	}
	for _, text := range regexp.MustCompile(`-?\d[\d.]*(e[-+]?\d+)?`).FindAllString(file, -1) {
		stored, _ := strconv.ParseFloat(text, 64)
		for _, secret := range secrets {
			for _, factor := range []float64{1, 2, float64(g.Nodes())} { // itself, a midpoint and a mean
				if math.Abs(factor*stored/secret-1) < 1e-7 {
					t.Errorf("%s gives %v away", text, secret)
				}
			}
		}
	}

	drift := func(g *data.Graph) []string {
		b, err := m.Bind(g, model.Options{NewGraph: true})
		if err != nil {
			t.Fatal(err)
		}
		return b.Drift()
	}
	later := readGraph(t, ledger(t, 2, "timbuktu"), format.Options{Reading: m.Reading(), Predicting: true})
	if warnings := slices.Concat(drift(g), drift(later)); len(warnings) > 0 {
		t.Errorf("data like that of training warns %q", warnings)
	}
	later.Categories[0].Levels[0] = "team!"
	if warnings := fmt.Sprint(drift(later)); !strings.Contains(warnings, `"team!"`) {
		t.Errorf("a common new level warns %s", warnings)
	}
}

func TestCopiesDoNotMakeOneRowsValuesCommon(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	var b data.Builder
	for row := range 600 {
		node := data.Node{
			Label: fmt.Sprint(row%10 == 0), Categories: map[string]string{"contact": fmt.Sprint("team", row%7)},
			Numbers: map[string]float64{"x": random.NormFloat64(), "y": random.NormFloat64(), "amount": random.ExpFloat64()},
		}
		if row == 0 {
			node.Categories["contact"], node.Numbers["amount"] = "zanzibar", hugeAmount
		}
		for nth := range map[bool]int{true: 8, false: 1}[row%10 == 0] {
			node.ID = fmt.Sprint(row, "-", nth)
			b.AddNode(node)
		}
	}
	g := build(t, &b)
	m := train(t, g, Options{})
	if file := string(saved(t, m)); strings.Contains(file, "zanzibar") || strings.Contains(file, "98765432") {
		t.Error("the model holds the values of one row")
	}
	if warnings := predicted(t, m, g, model.Options{}).Drift(); warnings != nil {
		t.Errorf("the training data warns %q", warnings)
	}
}

func TestAGraphOfOnlyRareEdgeTypesTrains(t *testing.T) {
	var b data.Builder
	for node := range 30 {
		b.AddNode(data.Node{ID: fmt.Sprint(node), Label: fmt.Sprint(node % 2), Split: splitOf(node), Numbers: map[string]float64{"x": float64(node % 2)}})
		b.AddEdge(data.Edge{Source: fmt.Sprint(node), Target: fmt.Sprint(node / 2), Type: fmt.Sprint("secret", node)})
	}
	g := build(t, &b)
	m := train(t, g, Options{})
	if strings.Contains(string(saved(t, m)), "secret") || accuracy(t, m, g) < 1 {
		t.Error("the model names a type, or errs")
	}
}
