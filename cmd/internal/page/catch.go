package page

// A low error can hide a rare class that is missed. So where one class is of interest, the page leads with it.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/eval"
)

// fewLabels are too few to judge a class by.
const fewLabels = 10

// classOfInterest returns the class that was named. Without a name it is -1, unless one class has over two thirds of
// the training labels. It is then the rarest of the others, passing over any stray with few labels while another is left.
func (r Report) classOfInterest() (int, error) {
	m := r.Prediction.Model
	if r.Positive != "" {
		return m.PositiveClass(r.Positive)
	}
	counts, total := m.Training().ClassCounts, 0
	for _, count := range counts {
		total += count
	}
	sorted := slices.Sorted(slices.Values(counts))
	if 3*sorted[len(sorted)-1] <= 2*total {
		return -1, nil
	}
	strays, _ := slices.BinarySearch(sorted, fewLabels)
	return slices.Index(counts, sorted[min(strays, len(sorted)-2)]), nil
}

// Audited reports whether the certificates rest on an audit.
func (r Report) Audited() bool {
	in, ok := r.Certificates.Find(certify.Holdout).Inputs.(*certify.HoldoutInputs)
	return ok && in.Ticket != ""
}

// catch is how one class fared on a sample.
type catch struct {
	class, sample, among        string
	caught, missed, falseAlarms int
	further                     string // what a longer review would have caught
}

// catchOf counts on the audit if there is one, and otherwise on the test nodes. With neither, all counts are 0.
func (r Report) catchOf(class int, holdout *certify.Certificate, reviews []workload) catch {
	c := catch{class: "“" + label(r.Prediction.Model.Classes()[class]) + "”"}
	if among := r.Prediction.Options.Among; among != nil {
		c.among = " among " + among.Name
	}
	if r.Audited() && holdout.PerClass != nil {
		b := holdout.PerClass[class]
		c.sample = "audit"
		c.caught, c.missed, c.falseAlarms = b.Sampled-b.FalsePositives, b.FalseNegatives, b.FalsePositives
	} else if e := r.Evaluation; e != nil {
		c.sample, c.caught = "test", e.Confusion[class][class]
		c.missed, c.falseAlarms = e.PerClass[class].Support-c.caught, e.PerClass[class].Predicted-c.caught
		for _, w := range reviews {
			if c.further == "" && w.Caught >= 0.75 && c.caught < c.missed {
				c.further = fmt.Sprintf(" Reviewing the likeliest %s of the nodes would have caught %s.", words.Percent(w.Reviewed), words.Percent(w.Caught))
			}
		}
	}
	return c
}

// leadWith puts a class's catch in the headline, and the certificates below it. The sample must hold the class.
func (s *summary) leadWith(c catch, holdout *certify.Certificate, class int) {
	members, flagged := c.caught+c.missed, c.caught+c.falseAlarms
	recall := float64(c.caught) / float64(members)
	s.Condition = ""
	s.Before, s.Figure = "In the "+c.sample+c.among+", the model catches ", words.Percent(recall)
	s.After = " of " + c.class + " and misses " + words.Percent(1-recall) + "."
	if members < fewLabels {
		s.Figure, s.After = words.Whole(c.caught), " of only "+words.Count(members, "node")+" of "+c.class+", which are too few to judge it by."
	}
	counts := fmt.Sprintf("Of %s of that class, it flags %s and misses %s. It raises %s.",
		words.Count(members, "node"), words.Whole(c.caught), words.Whole(c.missed), words.Count(c.falseAlarms, "false alarm"))
	s.Detail = []string{counts + c.further, floors(c, holdout, class), holdout.Claim}
	s.Bars = []bar{
		{"certified", "Caught: " + words.Whole(c.caught) + " of " + words.Whole(members), words.Percent(recall), recall},
		{"baseline", "Missed: " + words.Whole(c.missed) + " of " + words.Whole(members), words.Percent(1 - recall), 1 - recall},
	}
	if flagged > 0 {
		precision := float64(c.caught) / float64(flagged)
		s.Bars = append(s.Bars, bar{"measured", "Flags that are right: " + words.Whole(c.caught) + " of " + words.Whole(flagged), words.Percent(precision), precision})
	}
}

// floors says what is certified of the class beyond the sample.
func floors(c catch, holdout *certify.Certificate, class int) string {
	if !holdout.Valid || holdout.PerClass == nil || !holdout.PerClass[class].Recall.Defined() {
		return "That is a measurement, and no promise about other nodes."
	}
	b, in := holdout.PerClass[class], holdout.Inputs.(*certify.HoldoutInputs)
	opening, nodes := "With", "the "+words.Count(in.Population-in.Sample, "unchecked node")
	if holdout.Condition != "" {
		opening = holdout.Condition + ", then with"
	}
	if in.Method == sample.ClopperPearson {
		nodes = "further nodes of the same kind"
	}
	nodes += c.among
	if b.Recall == 0 {
		return "The " + c.sample + " cannot certify that it catches any of the class on " + nodes + "."
	}
	promise := fmt.Sprintf("%s %s confidence, on %s it catches at least %s", opening, words.Confidence(holdout.Delta), nodes, words.PercentDown(float64(b.Recall)))
	if b.Precision.Defined() {
		promise += ", and at least " + words.PercentDown(float64(b.Precision)) + " of its flags are right"
	}
	return promise + "."
}

// extremes names the classes of which the test finds most and least.
func (r Report) extremes() string {
	classes := slices.DeleteFunc(slices.Clone(r.Evaluation.PerClass), func(c eval.ClassMetrics) bool { return c.Support < fewLabels })
	if len(classes) < 2 {
		return ""
	}
	byRecall := func(a, b eval.ClassMetrics) int { return cmp.Compare(a.Recall, b.Recall) }
	best, worst := slices.MaxFunc(classes, byRecall), slices.MinFunc(classes, byRecall)
	if best.Recall == worst.Recall {
		return ""
	}
	return fmt.Sprintf("In the test it does best on “%s”, of which it catches %s, and worst on “%s”, of which it misses %s.",
		label(best.Class), words.Percent(best.Recall), label(worst.Class), words.Percent(1-worst.Recall))
}
