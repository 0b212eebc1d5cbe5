package format

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

// These tests follow files through training and prediction.

func (f files) train(t *testing.T) *model.Model {
	t.Helper()
	g, _ := f.read(t, Options{})
	m, err := learn.Train(t.Context(), g, learn.Options{NoTune: true})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func (f files) predict(t *testing.T, m *model.Model) *model.Prediction {
	t.Helper()
	g, _ := f.read(t, Options{Reading: m.Reading(), Predicting: true})
	p, err := m.Predict(t.Context(), g, model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func evaluate(t *testing.T, p *model.Prediction) *learn.Evaluation {
	t.Helper()
	e, err := learn.Evaluate(p, "")
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// easy returns n nodes whose column v gives the class, and edges inside each class.
func easy(n, classes int) (nodes, edges string) {
	nodes = rows("id,label,split,v", n, func(i int) string {
		return fmt.Sprintf("%d,c%d,%s,v%[2]d", i, i%classes, []string{"train", "val", "test"}[i/classes%3])
	})
	return nodes, rows("source,target", n-classes, func(i int) string { return fmt.Sprint(i, ",", i+classes) })
}

func TestUnusualGraphsAreLearned(t *testing.T) {
	t.Parallel()
	nodes, edges := easy(200, 2)
	many, _ := easy(100_001, 2)
	varied, _ := easy(600, 200)
	for name, f := range map[string]files{
		"no edges":       {"nodes.csv": nodes},
		"no features":    tables(swap(",v\n", "\n", ",v0", "", ",v1", "")(nodes), edges),
		"isolated nodes": tables(nodes, "source,target\n0,2\n1,3\n"),
		"a hub":          tables(many, rows("source,target", 100_000, func(i int) string { return fmt.Sprint("0,", i+1) })),
		"200 classes":    tables(varied, rows("source,target", 20, func(i int) string { return fmt.Sprint(i, ",", i+200) })),
	} {
		t.Run(name, func(t *testing.T) {
			if e := evaluate(t, f.predict(t, f.train(t))); e.Accuracy < 0.9 {
				t.Errorf("the accuracy is %v", e.Accuracy)
			}
		})
	}
}

func TestColumnsAreBoundByName(t *testing.T) {
	m := tables(cleanNodes, cleanEdges).train(t)
	var mirrored strings.Builder
	for line := range strings.Lines(cleanNodes) {
		cells := strings.Split(strings.TrimSpace(line), ",")
		slices.Reverse(cells)
		mirrored.WriteString(strings.Join(cells, ",") + "\n")
	}
	want := tables(cleanNodes, cleanEdges).predict(t, m).Marginals
	if got := tables(mirrored.String(), cleanEdges).predict(t, m).Marginals; !slices.Equal(got, want) {
		t.Errorf("the marginals are %v, want %v", got, want)
	}
	check(t, []example{{name: "one is missing", files: tables(swap("age", "years")(cleanNodes), cleanEdges),
		options: Options{Reading: m.Reading(), Predicting: true}, refusal: `"age" is missing|"years"`}})
}

func TestNewValuesAndClasses(t *testing.T) {
	nodes, edges := easy(200, 2)
	m := tables(nodes, edges).train(t)
	blank, unseen := tables(nodes+"z,c9,test,\n", edges).predict(t, m), tables(nodes+"z,c9,test,new\n", edges).predict(t, m)
	if !slices.Equal(unseen.Marginals, blank.Marginals) {
		t.Error("a new value changed the marginals")
	}
	mentions(t, strings.Join(unseen.Drift(), "\n"), `1 value|"v"|new`)
	if e := evaluate(t, unseen); e.Errors != 1 || e.Unseen != 1 {
		t.Errorf("a new class gave %d errors, %d of them unseen", e.Errors, e.Unseen)
	}
}

func TestMissingNumbersAreFlagged(t *testing.T) {
	f := files{"nodes.csv": rows("id,label,v", 200, func(i int) string { // only the gap tells the class
		if i%2 == 0 {
			return fmt.Sprint(i, ",absent,NA")
		}
		return fmt.Sprint(i, ",present,", i%5)
	})}
	if e := evaluate(t, f.predict(t, f.train(t))); e.Errors > 0 {
		t.Errorf("there are %d errors", e.Errors)
	}
}
