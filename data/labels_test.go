package data

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestClassOf(t *testing.T) {
	reading := Reading{SameClass: map[string]string{"bad": "fraud", "NA": "NA"}, Unlabelled: []string{"pending"}}
	classes := []string{"1", "caf\u00e9", "fraud"}
	for label, want := range map[string]string{
		" cafe\u0301 ": "caf\u00e9", "1.0": "1", "bad": "fraud", "new": "new", "NA": "NA",
		"": "", "pending": "", "n/a": "", "?": "", "#REF!": "",
	} {
		if got, err := reading.ClassOf(label, classes); got != want || err != nil {
			t.Errorf("%q: got %q and %v, want %q", label, got, err, want)
		}
	}
	if _, err := reading.ClassOf("Fraud", classes); err == nil || !strings.Contains(err.Error(), "--same-class Fraud=fraud") {
		t.Errorf("got %v", err)
	}
}

func TestAddedLabelsOnlyTrain(t *testing.T) {
	build := func(labelled int) *Graph {
		var b Builder
		for node := range 100 {
			n := Node{ID: strconv.Itoa(node)}
			if node < labelled {
				n.Label = []string{"b", "c"}[node%2]
			}
			b.AddNode(n)
		}
		g, err := b.Build()
		if err != nil {
			t.Fatal(err)
		}
		return g
	}
	g := build(50)
	want := g.RandomSplit(3)
	want[50], want[99] = Train, Train
	for _, from := range []*Graph{g, build(51)} { // the second has a label written back
		added, err := from.WithAddedLabels(map[string]string{"50": "b", "99": "a"})
		if err != nil || added.Validate() != nil {
			t.Fatal(err)
		}
		if !slices.Equal(added.RandomSplit(3), want) || added.Classes[added.Labels[99]] != "a" || added.Classes[added.Labels[1]] != "c" || from.Labels[99] != Unlabelled {
			t.Errorf("got %+v", added)
		}
	}
	tested := strconv.Itoa(slices.Index(want, Test))
	for words, classes := range map[string]map[string]string{
		"no node has": {"100": "b"}, "correct one": {"0": "c"}, "is a test node": {tested: g.Classes[g.Labels[slices.Index(want, Test)]]},
	} {
		if _, err := g.WithSplits(want).WithAddedLabels(classes); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an error with %q", err, words)
		}
	}
}
