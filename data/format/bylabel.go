package format

import (
	"fmt"
	"math"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
)

// byChance is the significance level of the test that a selection ignores the labels.
const byChance = 1e-3

// checkNotByLabel refuses a selection that drops nodes for their labels and keeps the
// unlabelled ones, whose classes it cannot see. Its test nodes would not stand for the rest.
//
// The condition may name a copy of the label, or a table of ids. Such a selection is detected
// by what it drops: no unlabelled node, and either nodes of only one class or whole classes.
func checkNotByLabel(g *data.Graph, meets []bool, namesLabel bool) error {
	kept, dropped := make([]int, len(g.Classes)), make([]int, len(g.Classes))
	var unlabelled, allKept, allDropped int
	for node, label := range g.Labels {
		switch {
		case label == data.Unlabelled && !meets[node]:
			return nil
		case label == data.Unlabelled:
			unlabelled++
		case !namesLabel && g.Splits != nil && g.Splits[node] == data.Train: // training nodes are not tested, so dropping them does no harm
		case meets[node]:
			kept[label]++
			allKept++
		default:
			dropped[label]++
			allDropped++
		}
	}
	labelled := allKept + allDropped
	if unlabelled == 0 || allKept == 0 {
		return nil
	}
	const why = "and keeps the unlabelled ones, so no test would stand for the rest"
	if namesLabel {
		return fmt.Errorf("it drops labelled nodes for their class %s; use a column other than the label", why)
	}
	var classes []string
	var spared int // labelled nodes of those classes
	for class, name := range g.Classes {
		if dropped[class] > 0 {
			classes = append(classes, name)
			spared += kept[class]
		}
	}
	allLabelled := math.Pow(float64(labelled)/float64(labelled+unlabelled), float64(allDropped))
	allOfThose := math.Pow(float64(allDropped+spared)/float64(labelled), float64(allDropped))
	if (len(classes) == 1 || spared == 0) && max(allLabelled, allOfThose) < byChance {
		return fmt.Errorf("it drops only nodes that are labelled %s %s; choose the nodes by something other than the label", input.List(classes), why)
	}
	return nil
}
