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
	tested := slices.Index(want, Test)
	classes := map[string]string{"50": "b", "99": "a", g.IDs[tested]: g.Classes[g.Labels[tested]]} // the last has a label, and keeps its role
	added, err := g.WithAddedLabels(classes)
	if err != nil || added.Validate() != nil {
		t.Fatal(err)
	}
	if !slices.Equal(added.RandomSplit(3), want) || added.Classes[added.Labels[99]] != "a" || added.Classes[added.Labels[1]] != "c" || g.Labels[99] != Unlabelled {
		t.Errorf("got %+v", added)
	}
	if added, err = g.WithSplits(g.RandomSplit(3)).WithAddedLabels(classes); err != nil || !slices.Equal(added.Splits, want) {
		t.Errorf("with a given split: %v", err)
	}
	for words, classes := range map[string]map[string]string{
		"no node has": {"100": "b"}, "correct one": {"0": "c"},
	} {
		if _, err := g.WithSplits(want).WithAddedLabels(classes); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an error with %q", err, words)
		}
	}
}
