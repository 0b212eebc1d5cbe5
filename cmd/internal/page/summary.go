package page

import (
	"fmt"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/model"
)

// summary is the top of the page: all that some readers will see.
type summary struct {
	Condition             string // on which the headline holds
	Before, Figure, After string // the headline, with its figure picked out
	Detail                []string
	Bars                  []bar
	Tiles                 []fact
	Warnings              []string
}

// bar is a rate. Its class in style.css is Kind.
type bar struct {
	Kind, Label, Value string
	Share              float64
}

type fact struct{ Name, Value string }

// summary leads with a class if one is of interest, and otherwise with the error.
func (r Report) summary(class int, reviews []workload) summary {
	s := summary{Tiles: r.tiles(), Warnings: r.warnings()}
	holdout := r.Certificates.Find(certify.Holdout)
	if class >= 0 {
		if c := r.catchOf(class, holdout, reviews); c.caught+c.missed > 0 {
			s.leadWith(c, holdout, class)
			return s
		}
	}
	s.headline(holdout)
	m, measured := r.measure(holdout)
	if !measured {
		return s
	}
	if s.Figure != "" {
		s.Bars = append(s.Bars, bar{"certified", "Certified error, at most", s.Figure, float64(holdout.RiskBound)})
	}
	s.Bars = append(s.Bars,
		bar{"measured", "Error on " + m.nodes, words.Percent(m.error), m.error},
		bar{"baseline", "Error of always guessing " + m.which + ", “" + label(m.class) + "”", words.Percent(m.guessing), m.guessing},
	)
	switch {
	case s.Figure != "" && max(m.error, float64(holdout.RiskBound)) >= m.guessing:
		s.soberHeadline(holdout, m)
	case m.error >= m.guessing:
		s.Warnings = append(s.Warnings, "On the "+m.nodes+", the model is wrong at least as often as always guessing "+m.which+".")
	}
	if r.Evaluation != nil {
		s.Detail = append(s.Detail, r.extremes())
	}
	return s
}

// measurement is the error on a sample, beside that of always guessing one class.
type measurement struct {
	nodes, which, class string
	error, guessing     float64
}

// measure returns the error on the sample behind the headline certificate.
func (r Report) measure(holdout *certify.Certificate) (m measurement, measured bool) {
	if r.Audited() {
		in := holdout.Inputs.(*certify.HoldoutInputs)
		return measurement{words.Count(in.Sample, "audited node"), "the commonest class in training", holdout.Baseline.Class, in.ErrorRate, holdout.Baseline.Error}, true
	}
	e := r.Evaluation
	if e == nil {
		return m, false
	}
	class, accuracy := text.BestGuess(e)
	return measurement{words.Count(e.Nodes, "test node"), "their commonest class", class, float64(1 - e.Accuracy), 1 - accuracy}, true
}

// soberHeadline is the headline for a bound that is no better than always guessing one class.
func (s *summary) soberHeadline(c *certify.Certificate, m measurement) {
	verdict := "is not shown to be better"
	if m.error >= m.guessing {
		verdict = "is no better"
	}
	s.Condition, s.Figure, s.After = "", "", ""
	s.Before = "This model " + verdict + " than always guessing “" + label(m.class) + "”."
	s.Detail = []string{c.Claim, "That guess is wrong on " + words.Percent(m.guessing) + " of the " + m.nodes + ". Where one class is rare, its precision and recall say more than the error does."}
	s.Bars[0].Kind = "baseline"
}

// headline words the top line, which claims no more than the certificate does.
func (s *summary) headline(c *certify.Certificate) {
	s.Before = "No error rate is certified for this model."
	s.Detail = []string{c.Claim, c.Assumption}
	in, ok := c.Inputs.(*certify.HoldoutInputs)
	if !ok || !c.Valid {
		return
	}
	if c.Vacuous {
		s.Before = "The certificate is vacuous: it cannot rule out that every prediction is wrong."
		return
	}
	s.Before = "With " + words.Confidence(c.Delta) + " confidence, the model is wrong on at most "
	s.Figure = words.PercentUp(float64(c.RiskBound))
	among := ""
	if in.Among != "" {
		among = " among " + in.Among
	}
	switch in.Method {
	case sample.ByGraph:
		s.After = " of a new graph’s nodes" + among + ", on average."
		s.Detail = s.Detail[1:]
	case sample.ClopperPearson:
		s.After = " of further nodes of the same kind" + among + "."
		s.Detail[0] = "Those in the data all have labels already, so this is about others like them. It does not cover later data, or a graph that has grown."
	default:
		s.After = " of the " + words.Count(in.Population-in.Sample, "unchecked node") + among + "."
		switch {
		case in.NewNodesBound > 0 || in.Departed > 0 || in.Appended > 0 || in.Copies > 0: // the claim goes on to say more
		case in.Ticket != "":
			s.Detail[0] = "Those are the nodes that have no label, in the data or in the audit."
		default:
			s.Detail[0] = "Those are the nodes whose labels, if they have any, were not used to train, tune or test it."
		}
	}
	if in.Ticket == "" {
		s.Condition = c.Condition + ":"
		s.Detail[len(s.Detail)-1] += " An audit (ballast certify --sample) needs no such condition."
	}
}

func (r Report) tiles() []fact {
	g := r.Prediction.Graph
	tiles := []fact{{"nodes", words.Whole(g.Nodes())}, {"edges", words.Whole(g.Edges.Len())}, {"classes", words.Whole(len(r.Prediction.Model.Classes()))}}
	if e := r.Evaluation; e != nil {
		_, guessing := text.BestGuess(e)
		tiles = append(tiles, fact{"right in the test", words.Percent(e.Accuracy)}, fact{"right by always guessing one class", words.Percent(guessing)})
	}
	if c := r.Certificates.Find(certify.Selective); c != nil && c.Valid && !c.Vacuous {
		in := c.Inputs.(*certify.DecisionInputs)
		tiles = append(tiles, fact{"accepted at " + words.Rate(in.Rate) + " error", words.PercentDown(float64(in.Chosen) / float64(in.Nodes))})
	}
	return tiles
}

// warnings go with the page, since its reader will not have seen the terminal.
func (r Report) warnings() (warnings []string) {
	p := r.Prediction
	if !p.Status.Converged {
		warnings = append(warnings, "Inference did not converge, so the probabilities are approximate.")
	}
	if refuted := r.Certificates.Warning; refuted != "" {
		warnings = append(warnings, text.Sentence(refuted))
	}
	for _, caution := range r.Certificates.Cautions {
		warnings = append(warnings, text.Sentence(caution))
	}
	if e := r.Evaluation; e != nil {
		for _, w := range e.Warnings {
			if w.Code != learn.NeverPredicted { // the table of classes shows it
				warnings = append(warnings, text.Sentence(w.Text))
			}
		}
	}
	for _, note := range p.Model.Training().Warnings {
		warnings = append(warnings, text.Sentence(note))
	}
	for _, w := range p.Warnings() {
		warnings = append(warnings, text.Sentence(w.Text))
	}
	return warnings
}

// facts say how the model was made and applied.
func (r Report) facts() []fact {
	p := r.Prediction
	training, template := p.Model.Training(), p.Model.Template()
	entropy := "convexified Bethe, with the modulus " + words.Figure(template.Modulus)
	if template.Modulus == 0 {
		entropy = "plain Bethe"
	}
	decoder := string(p.Options.Decoder)
	if p.Options.Decoder != model.Marginal && p.Options.Decoder != model.MAP {
		decoder += fmt.Sprintf(", with the seed %d", p.Options.Seed)
	}
	holdout := r.Certificates.Find(certify.Holdout)
	population := "every node"
	if p.Options.Among != nil {
		population = p.Options.Among.Name
	}
	if p.Model.Carried() {
		decoder += ", of the linear model (--linear)"
	}
	return []fact{
		{"Population", population},
		{"Labels", fmt.Sprintf("%s for training, %s for validation, %s for testing",
			words.Whole(len(p.Labelled(data.Train))), words.Whole(len(p.Labelled(data.Validation))), words.Whole(len(p.Labelled(data.Test))))},
		{"Model", fmt.Sprintf("%s over %s and %s", words.Count(template.Size(), "weight"),
			words.Count(template.Recipe.Size(), "feature"), words.Count(len(template.EdgeTypes), "edge type"))},
		{"Training", fmt.Sprintf("%s loss and %s penalty, with lambda %s and gamma %s", training.Loss, training.Penalty, words.Figure(training.Lambda), words.Figure(training.Gamma))},
		{"Entropy", entropy}, {"Decoder", decoder}, {"Known labels", string(p.Options.Evidence)},
		{"Model hash", holdout.ModelHash}, {"Data hash", holdout.DataHash},
	}
}
