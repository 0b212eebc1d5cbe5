// Package fromtable describes a table of any classifier's probabilities in the plain terms of package sample.
package fromtable

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/model/provenance"
)

// ErrNoSplit means that no label can be a test label, since any of them may have trained the classifier.
var ErrNoSplit = errors.New("the data has no split, so any of its labels may have trained the model behind the predictions; " +
	"mark the labels as train, val or test in a split column, or if the model saw none of them, give --new-graph")

// Options say how the predictions stand to the data.
type Options struct {
	Among    sample.Population // only these nodes need a row
	NewGraph bool              // the classifier saw no label here, so in data with no split, all are test labels
}

// Predictions joins a table to the graph that has its nodes' labels and splits.
func Predictions(table *format.Predictions, g *data.Graph, options Options) (*sample.Predictions, error) {
	if among := options.Among; among.Nodes != nil && !slices.Contains(among.Nodes, true) {
		return nil, fmt.Errorf("no node is among %s", among.Name)
	}
	rows, err := table.RowsOf(g, options.Among.Nodes)
	if err != nil {
		return nil, err
	}
	p := &sample.Predictions{Graph: g, Classes: table.Classes, Among: options.Among}
	copyRows(p, table, rows)
	matchLabels(p)
	assignSplits(p, options.NewGraph)
	if err := checkClasses(p, table); err != nil {
		return nil, err
	}
	p.Predictor.Hash = hash(p)
	return p.WithDefaults(), nil
}

// copyRows puts the rows in the order of the nodes. A node without one gets equal probabilities.
func copyRows(p *sample.Predictions, table *format.Predictions, rows []int) {
	classes := len(p.Classes)
	p.Predicted = make([]int32, len(rows))
	p.Probabilities = slices.Repeat([]float64{1 / float64(classes)}, len(rows)*classes)
	for node, row := range rows {
		if row >= 0 {
			p.Predicted[node] = table.Predicted[row]
			copy(p.Probabilities[node*classes:], table.Probabilities[row*classes:][:classes])
		}
	}
}

func matchLabels(p *sample.Predictions) {
	places := make([]int32, len(p.Graph.Classes))
	for label, name := range p.Graph.Classes {
		places[label] = sample.Unseen
		if class := data.FindClass(p.Classes, name); class >= 0 {
			places[label] = int32(class)
		}
	}
	p.Labels = slices.Clone(p.Graph.Labels)
	for node, label := range p.Labels {
		if label != data.Unlabelled {
			p.Labels[node] = places[label]
		}
	}
}

// assignSplits takes the data's word for which labels made the classifier.
func assignSplits(p *sample.Predictions, newGraph bool) {
	g := p.Graph
	if g.Splits == nil && !newGraph {
		p.WhyNoTests = ErrNoSplit
		g = g.WithSplits(make([]data.Split, g.Nodes()))
	}
	var blank provenance.Record
	query := provenance.Query{Graph: g, Labels: p.Labels, NewGraph: true}
	roles := blank.Assign(query)
	p.Splits, p.Used, p.Later = slices.Clone(roles.Splits), roles.Used, roles.Later
	for node, split := range p.Splits {
		if p.Labels[node] != data.Unlabelled && (split == data.Train || split == data.Validation) {
			p.Used[node] = split
		} else if split == data.Test && !p.Covers(node) {
			p.Splits[node] = data.NoSplit
		}
	}
	p.FindRepeats = func() sample.Repeats {
		return sample.Repeats(blank.Repeats(query, provenance.Roles{Splits: p.Splits, Used: p.Used}, func(int) bool { return false }))
	}
}

// checkClasses refuses columns that are named otherwise than the labels. A class that only
// test nodes have may well be new to the classifier, and counts as an error.
func checkClasses(p *sample.Predictions, table *format.Predictions) error {
	someMatch := slices.ContainsFunc(p.Labels, func(label int32) bool { return label >= 0 })
	for node, label := range p.Labels {
		if label != sample.Unseen {
			continue
		}
		class := p.Graph.Classes[p.Graph.Labels[node]]
		isRespelled := slices.ContainsFunc(p.Classes, func(other string) bool { return strings.EqualFold(other, class) })
		if !someMatch || isRespelled || p.Used[node] != data.NoSplit {
			return table.Errorf("the data has labels of the class %q, and there is no column %q; name each column of probabilities after a class, with the same capitals", class, "p_"+class)
		}
	}
	return nil
}

// hash is the same for the same predictions, whatever the format or the order of their table.
func hash(p *sample.Predictions) string {
	sum := sha256.New()
	for _, name := range slices.Concat(p.Classes, p.Graph.IDs) {
		fmt.Fprintln(sum, len(name), name)
	}
	_ = binary.Write(sum, binary.BigEndian, p.Predicted) // writing to a hash cannot fail
	_ = binary.Write(sum, binary.BigEndian, p.Probabilities)
	return fmt.Sprintf("%x", sum.Sum(nil))
}
