package text

import (
	"fmt"

	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/eval"
)

// Certificates gives each certificate with its premises, and then the stability.
func (p *Page) Certificates(report *certify.Report) {
	fromTraining := func(c certify.Certificate) bool { return c.Kind != certify.Holdout && !c.Kind.Decides() }
	for _, last := range []bool{false, true} {
		for _, c := range report.Certificates {
			if fromTraining(c) == last {
				p.certificate(&c, report.Find(certify.Holdout))
			}
		}
	}

	p.stability(report.Stability)
}

// stability shows nothing for predictions that came without a model.
func (p *Page) stability(s certify.Stability) {
	var rows [][]string
	if s.Measured.Defined() {
		rows = append(rows, []string{"at least", words.Figure(float64(s.Measured)), "measured, in " + words.Count(s.Replacements, "replacement")})
	}
	for _, proved := range []struct {
		bound eval.Number
		proof string
	}{{s.Contraction, "by contraction"}, {s.DegreeFree, "by the degree-free bound"}, {s.Theorem4, "by Theorem 4"}} {
		if proved.bound.Defined() {
			rows = append(rows, []string{"at most", words.FigureUp(float64(proved.bound)), proved.proof})
		}
	}
	if rows == nil && s.Note == "" {
		return
	}
	p.Heading("Stability: how far one node's features can move all the marginals")
	p.table("lrl", rows)
	if s.Note != "" {
		p.Hanging("", 2, s.Note)
	}
}

// certificate does not repeat the premises that a decision shares with the holdout certificate, if there is one.
func (p *Page) certificate(c, holdout *certify.Certificate) {
	p.Heading("%s: %s", c.Kind.Title(), status(c))
	p.Hanging("", 2, c.Claim)
	if in, isHoldout := c.Inputs.(*certify.HoldoutInputs); isHoldout && c.Baseline != nil {
		guess := "class in training"
		if c.Baseline.Predicted {
			guess = "prediction"
		}
		p.Hanging("", 2, fmt.Sprintf("%s Always guessing the commonest %s, %q, is wrong on %s.",
			sampleErrors(in), guess, Short(c.Baseline.Class), words.Percent(c.Baseline.Error)))
	}
	if c.AsPublished > 0 && c.RiskBound.Defined() {
		p.Hanging("", 2, fmt.Sprintf("The formula gives %s, or %s as published.", words.FigureUp(float64(c.RiskBound)), words.FigureUp(float64(c.AsPublished))))
	}
	if c.Kind.Decides() && holdout != nil {
		if c.Valid && !c.Vacuous {
			p.Hanging("", 2, "Its premises are those of the holdout certificate.")
		}
		return
	}
	p.Gap()
	p.premises(c)
	if c.Valid && len(c.PerClass) > 0 {
		p.classBounds(c)
	}
}

func (p *Page) premises(c *certify.Certificate) {
	for _, premise := range c.Premises {
		// What is assumed matters only if nothing has failed.
		if !c.Valid && premise.Status != certify.Violated {
			continue
		}
		p.Hanging("  "+string(premise.Status), labelWidth, "that "+premise.Name)
		if premise.Detail != "" && premise.Status != certify.Checked && premise.Detail != c.Reason() { // which the claim gives
			p.Hanging("", labelWidth+2, Sentence(premise.Detail))
		}
	}
}

func (p *Page) classBounds(c *certify.Certificate) {
	rows := [][]string{{"class", "precision", "recall"}}
	for _, b := range c.PerClass[:min(len(c.PerClass), mostClasses)] {
		rows = append(rows, []string{Short(b.Class), words.PercentDown(float64(b.Precision)), words.PercentDown(float64(b.Recall))})
	}
	p.Gap()
	p.Line("  Lower bounds, which hold together with %s confidence:", words.Confidence(c.Delta))
	p.table("lrr", rows)
	p.omitted(len(c.PerClass))
}

func sampleErrors(in *certify.HoldoutInputs) string {
	if in.Method == sample.ByGraph {
		return fmt.Sprintf("The sample of %s has %s, and a mean error of %s.", words.Count(in.Sample, "graph"), words.Count(in.Errors, "wrong node"), words.Percent(in.ErrorRate))
	}
	return fmt.Sprintf("The sample of %s has %s (%s).", words.Count(in.Sample, "node"), words.Count(in.Errors, "error"), words.Percent(in.ErrorRate))
}

// Decision sums up the certificate of a decision in a few words.
func Decision(c *certify.Certificate) string {
	in, ok := c.Inputs.(*certify.DecisionInputs)
	if !ok || !c.Valid || c.Vacuous {
		return "nothing is certified"
	}
	rate, share := words.Rate(in.Rate), words.PercentDown(float64(in.Chosen)/float64(in.Nodes))
	switch c.Kind {
	case certify.Selective:
		return fmt.Sprintf("%s accepted, with an error of at most %s", share, rate)
	case certify.Sets:
		return fmt.Sprintf("at least %s hold the truth", rate)
	}
	return fmt.Sprintf("at least %s, with %s flagged", rate, words.Count(in.Chosen, "node"))
}

func status(c *certify.Certificate) string {
	switch {
	case c.Kind.Decides():
		return Decision(c)
	case !c.Valid && c.Vacuous && c.RiskBound.Defined():
		return "not valid, and vacuous"
	case !c.Valid:
		return "not valid"
	case c.Vacuous:
		return "vacuous"
	}
	most := "error at most " + words.PercentUp(float64(c.RiskBound))
	if in, isHoldout := c.Inputs.(*certify.HoldoutInputs); isHoldout && in.NewNodesBound > 0 {
		return fmt.Sprintf("%s on only %s, and %s on others like them", most, words.Count(in.Population-in.Sample, "node"), words.PercentUp(in.NewNodesBound))
	}
	return most
}
