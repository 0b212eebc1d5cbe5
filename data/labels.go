package data

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/text/unicode/norm"

	"github.com/ballast-ml/ballast/data/internal/naming"
)

// FindClass returns the place of a class among others, or -1. 1.0 finds the class 1, and true finds True.
func FindClass(classes []string, name string) int { return naming.FindValue(classes, name) }

// ClassOf reads a label that a person gave to a node, by the rules for the data's own
// labels. It returns one of the classes, a new class, or "" for no label. A number is the class
// of the same value, and TRUE is true. Any other label that differs from a class only in its capitals
// is an error, since it may be a slip or a class of its own.
func (r Reading) ClassOf(label string, classes []string) (string, error) {
	label, isSettled := naming.Relabel(norm.NFC.String(strings.TrimSpace(label)), r.SameClass, r.Unlabelled, classes)
	switch at := FindClass(classes, label); {
	case label == "":
		return "", nil
	case at >= 0:
		return classes[at], nil
	case !isSettled && (naming.MissingAnswer(label) || naming.SpreadsheetError(label)):
		return "", nil
	}
	alike := slices.DeleteFunc(slices.Clone(classes), func(class string) bool { return !sameNumber(label, class) && !strings.EqualFold(label, class) })
	switch {
	case len(alike) == 1 && sameNumber(label, alike[0]):
		return alike[0], nil
	case len(alike) == 0 || isSettled:
		return label, nil
	}
	return "", fmt.Errorf("the class %q is spelled %q elsewhere: correct it, or give --same-class %s", label, alike[0], shellescape.Quote(label+"="+alike[0]))
}

// sameNumber reports whether two labels are one whole number or short decimal.
func sameNumber(a, b string) bool {
	const exact = 1e15
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && x == y && max(x, -x) < exact
}

// WithAddedLabels returns a graph with more training labels, given as classes by id, such
// as those of a review. Someone may have chosen their nodes, so no split ever makes
// test labels of them, and certificates allow for their having left the population.
//
// A node that has a label keeps its role, or the test could be rid of its errors.
// One whose label is in no split has none, and is added.
func (g *Graph) WithAddedLabels(classes map[string]string) (*Graph, error) {
	added := *g
	added.Classes = slices.Clone(g.Classes)
	added.Labels = slices.Clone(g.Labels)
	added.Splits = slices.Clone(g.Splits)
	ids := slices.Clone(g.Reading.Added)
	for _, id := range slices.SortedFunc(maps.Keys(classes), CompareNames) {
		class := classes[id]
		node, found := g.Find(id)
		if !found {
			return nil, fmt.Errorf("no node has the id %q", id)
		}
		had := ""
		if label := g.Labels[node]; label != Unlabelled && g.Classes[label] != g.Reading.UnlabelledAs {
			had = g.Classes[label]
		}
		switch {
		case class == "":
			return nil, fmt.Errorf("the label of the node %q is empty", id)
		case had != "" && had != class:
			return nil, fmt.Errorf("the node %q is given the label %q, but already has %q; correct one of them", id, class, had)
		case had != "" && (g.Splits == nil || g.Splits[node] != NoSplit):
			continue
		case g.Splits != nil:
			added.Splits[node] = Train
		}
		if !slices.Contains(added.Classes, class) {
			added.Classes = append(added.Classes, class)
		}
		added.Labels[node] = int32(slices.Index(added.Classes, class))
		ids = append(ids, id)
	}
	added.Classes = sortLevels(added.Classes, added.Labels)
	slices.SortFunc(ids, CompareNames)
	added.Reading.Added = slices.Compact(ids)
	return &added, nil
}

// AddedNodes returns the nodes whose labels came from [Graph.WithAddedLabels].
func (g *Graph) AddedNodes() (nodes []int32) {
	for _, id := range g.Reading.Added {
		if node, found := g.Find(id); found && g.Labels[node] != Unlabelled {
			nodes = append(nodes, int32(node))
		}
	}
	return nodes
}
