package text

import (
	"fmt"
	"strings"

	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/eval"
)

// Certificates gives each certificate with its premises, and then the stability.
func (p *Page) Certificates(report *certify.Report) {
	for at := range report.Certificates {
		p.certificate(&report.Certificates[at])
	}

	s := report.Stability
	p.Heading("Stability: how far one node's features can move all the marginals")
	var rows [][]string
	if s.Measured.Defined() {
		rows = append(rows, []string{"at least", Figure(float64(s.Measured)), "measured, in " + Count(s.Replacements, "replacement")})
	}
	for _, proved := range []struct {
		bound eval.Number
		proof string
	}{{s.Contraction, "by contraction"}, {s.DegreeFree, "by the degree-free bound"}, {s.Theorem4, "by Theorem 4"}} {
		if proved.bound.Defined() {
			rows = append(rows, []string{"at most", FigureUp(float64(proved.bound)), proved.proof})
		}
	}
	p.table("lrl", rows)
	if s.Note != "" {
		p.Hanging("", 2, s.Note)
	}
}

func (p *Page) certificate(c *certify.Certificate) {
	p.Heading("%s: %s", c.Kind.Title(), status(c))
	p.Hanging("", 2, c.Claim)
	if in, isHoldout := c.Inputs.(*certify.HoldoutInputs); isHoldout && c.Baseline != nil {
		p.Hanging("", 2, fmt.Sprintf("%s Always guessing the commonest class in training, %q, is wrong on %s.",
			sampleErrors(in), Short(c.Baseline.Class), Percent(c.Baseline.Error)))
	}
	if c.AsPublished > 0 && c.RiskBound.Defined() {
		p.Hanging("", 2, fmt.Sprintf("The formula gives %s, or %s as published.", FigureUp(float64(c.RiskBound)), FigureUp(float64(c.AsPublished))))
	}
	p.Gap()
	for _, premise := range c.Premises {
		// What is assumed matters only if nothing has failed.
		if !c.Valid && premise.Status != certify.Violated {
			continue
		}
		p.Hanging("  "+string(premise.Status), labelWidth, "that "+premise.Name)
		if premise.Detail != "" && premise.Status != certify.Checked && !strings.Contains(c.Claim, premise.Detail) {
			p.Hanging("", labelWidth+2, Sentence(premise.Detail))
		}
	}
	if c.Valid && len(c.PerClass) > 0 {
		rows := [][]string{{"class", "precision", "recall"}}
		for _, b := range c.PerClass[:min(len(c.PerClass), mostClasses)] {
			rows = append(rows, []string{Short(b.Class), PercentDown(float64(b.Precision)), PercentDown(float64(b.Recall))})
		}
		p.Gap()
		p.Line("  Lower bounds, which hold together with %s confidence:", Confidence(c.Delta))
		p.table("lrr", rows)
		p.omitted(len(c.PerClass))
	}
}

func sampleErrors(in *certify.HoldoutInputs) string {
	if in.Method == certify.ByGraph {
		return fmt.Sprintf("The sample of %s has %s, and a mean error of %s.", Count(in.Sample, "graph"), Count(in.Errors, "wrong node"), Percent(in.ErrorRate))
	}
	return fmt.Sprintf("The sample of %s has %s (%s).", Count(in.Sample, "node"), Count(in.Errors, "error"), Percent(in.ErrorRate))
}

func status(c *certify.Certificate) string {
	switch {
	case !c.Valid && c.Vacuous && c.RiskBound.Defined():
		return "not valid, and vacuous"
	case !c.Valid:
		return "not valid"
	case c.Vacuous:
		return "vacuous"
	}
	most := "error at most " + PercentUp(float64(c.RiskBound))
	if in, isHoldout := c.Inputs.(*certify.HoldoutInputs); isHoldout && in.NewNodesBound > 0 {
		return fmt.Sprintf("%s on only %s, and %s on new nodes", most, Count(in.Population-in.Sample, "node"), PercentUp(in.NewNodesBound))
	}
	return most
}
