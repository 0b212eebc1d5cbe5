package text

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/model"
)

// Summary is what is known of a model that has just been trained.
type Summary struct {
	Prediction *model.Prediction
	Seconds    float64
	Test       *learn.Evaluation // nil with no test nodes
	Report     *certify.Report   // with the holdout and the selective certificate
	Positive   string            // the class of interest, if the user named one

	// Earlier is the prediction that Test is of, if the model was then fitted again on every label.
	Earlier *model.Prediction
}

// Summary reports on training, in one screen.
func (p *Page) Summary(s Summary) {
	m := s.Prediction.Model
	p.Entry("Graph", "%s", Size(s.Prediction.Graph.Summary()))
	count := func(split data.Split) string {
		return words.Whole(len(cmp.Or(s.Earlier, s.Prediction).Labelled(split)))
	}
	use := fmt.Sprintf("%s to train, %s to tune, %s to test", count(data.Train), count(data.Validation), count(data.Test))
	if g := s.Prediction.Graph; g.Splits == nil && g.SplitsByTime() {
		use += " (split by time)"
	} else if g.Splits == nil {
		use += " (split at random)"
	}
	if copies := len(s.Prediction.Labelled(data.Copy)); copies > 0 {
		use += "; " + words.Whole(copies) + " more are on copies of those rows, and are left out"
	}
	p.Entry("Labels", "%s", use)
	p.Entry("Training", "%s. %s", Seconds(s.Seconds), tuning(m.Training()))
	if record := m.Training(); record.Coupling != nil {
		p.Entry("Edges", "%s", coupling(record))
	}
	origin := "learned"
	if m.Training().Radius > 0 {
		origin = "as given"
	}
	p.Entry("Kappa", "%s, %s; the larger it is, the more the model hedges", words.Figure(m.Kappa()), origin)
	p.Gap()
	if s.Earlier != nil {
		p.Entry("Refit", "The saved model was fitted again on all %s. The figures below are of the earlier fit, which had not seen the test labels.",
			words.Count(m.LabelsUsed(), "label"))
	}
	if s.Test == nil {
		p.Entry("Accuracy", "Unknown, and no error is certified, because no label is in the test split. "+
			"Mark some as test, or draw nodes to label with certify --sample.")
	} else {
		p.Scores(s.Test)
		p.headline(s)
	}
	if s.Prediction.Graph.Times != nil && !s.Report.Find(certify.Holdout).Valid {
		p.Entry("New rows", "ballast stream certifies rows as they arrive, whatever the drift.")
	}
	for _, kind := range []certify.Kind{certify.Theorem6, certify.Theorem5} {
		switch c := s.Report.Find(kind); {
		case c == nil:
		case s.Report.LearnedScores && !c.Linear:
			p.Entry(kind.Title(), "Does not cover learned scores; for the linear model, see certify --kind %s.", kind)
		default:
			p.Entry(kind.Title(), "%s", theorem(c))
		}
	}
}

// tuning says in plain words what was chosen, and from how many settings. The figures are left to --json.
func tuning(record model.Training) string {
	chosen := record.Chosen
	description := "a linear model"
	if chosen.Scores {
		description = "scores learned by boosted trees"
	}
	var parts []string
	for _, part := range []struct {
		applies bool
		text    string
	}{
		{chosen.Components, "principal components of the counts"},
		{chosen.Hops > 0, "neighbours' features"},
		{chosen.Knots, "splines of the numeric columns"},
		{chosen.Discount == 1, "all edges counted as equally strong"},
		{chosen.Discount > 0 && chosen.Discount < 1, "heavy edges counted for less than their weight"},
		{chosen.Potts, "one weight for each edge type"},
		{chosen.Diagonal && !chosen.Potts && !chosen.Uncoupled, "edge weights only within each class"},
		{chosen.Evidence, "the known labels of nearby nodes"},
	} {
		if part.applies {
			parts = append(parts, part.text)
		}
	}
	if parts != nil {
		description += ", with " + english.WordSeries(parts, "and")
	}
	if len(record.Trials) < 2 {
		return "One fit of " + description + "."
	}
	return fmt.Sprintf("Of %s, tuning chose %s.", words.Count(len(record.Trials), "setting"), description)
}

// coupling says what the edges' tables were worth.
func coupling(record model.Training) string {
	figure := words.Percent[float64]
	if record.Metric == "ROC AUC" {
		figure = func(area float64) string { return fmt.Sprintf("%.3f", area) }
	}
	text := fmt.Sprintf("Validation %s is %s with their coupling, %s without", record.Metric, figure(record.Coupling.With), figure(record.Coupling.Without))
	if record.Chosen.Uncoupled {
		text += "; tuning turned the coupling off"
	}
	if record.Chosen.Scores || record.Chosen.Hops > 0 {
		text += ". Both use what else is known of the neighbours"
	}
	return text + "."
}

func (p *Page) headline(s Summary) {
	c := s.Report.Find(certify.Holdout)
	p.Entry("Certified", "%s", c.Claim)
	if !c.Valid {
		return
	}
	if selective := s.Report.Find(certify.Selective); selective != nil {
		p.Entry("Accept", "%s", acceptance(selective))
	}
	label, class := "Positive", s.Positive
	if class == "" {
		label, class = "Rare class", rareClass(s.Prediction.Model)
	}
	if at := slices.IndexFunc(c.PerClass, func(b certify.ClassBound) bool { return b.Class == class }); at >= 0 {
		p.Entry(label, "%s", classClaim(c.PerClass[at], c.Delta))
	}
}

// acceptance says what a selective certificate lets the user accept.
func acceptance(c *certify.Certificate) string {
	if reason := c.Reason(); reason != "" {
		return "No share can be certified, because " + reason + "."
	}
	in, ok := c.Inputs.(*certify.DecisionInputs)
	if !ok || !c.Valid || c.Vacuous {
		return c.Claim
	}
	return fmt.Sprintf("On the same condition, %s of those nodes can be accepted unseen, with an error of at most %s; predict --max-error %g marks them.%s",
		words.PercentDown(float64(in.Chosen)/float64(in.Nodes)), words.Rate(in.Rate), in.Rate, in.Rarest.Sentence())
}

// rareClass returns the class with the fewest training labels, if it has under
// half of an equal share.
func rareClass(m *model.Model) string {
	counts := m.Training().ClassCounts
	total := 0
	for _, count := range counts {
		total += count
	}
	if fewest := slices.Min(counts); 2*fewest*len(counts) < total {
		return m.Classes()[slices.Index(counts, fewest)]
	}
	return ""
}

func classClaim(b certify.ClassBound, delta float64) string {
	if !b.Precision.Defined() {
		return fmt.Sprintf("%q is predicted for none of these nodes, so it has no certified precision or recall.", Short(b.Class))
	}
	return fmt.Sprintf("For %q, with %s confidence, precision is at least %s and recall at least %s.",
		Short(b.Class), words.Confidence(delta), words.PercentDown(float64(b.Precision)), words.PercentDown(float64(b.Recall)))
}

// theorem gives a theorem's bound in one line.
func theorem(c *certify.Certificate) string {
	result := "Error at most " + words.PercentUp(float64(c.RiskBound))
	switch {
	case c.Vacuous && c.RiskBound.Defined():
		result = "Says nothing here (it is vacuous): this bound from theory comes to " + words.FigureUp(float64(c.RiskBound)) + ", and no error rate exceeds 1"
	case !c.Valid:
		result = "Does not apply"
	}
	return fmt.Sprintf("%s; see certify --kind %s.", result, c.Kind)
}
