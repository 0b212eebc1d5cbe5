package text

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/compare"
)

// DecoderTitles say in words what the decoders of a comparison are.
var DecoderTitles = map[string]string{
	compare.Marginal: "each node's likeliest class",
	compare.MAP:      "the likeliest labelling",
	compare.Gibbs:    "marginal, random weights",
	compare.Local:    "no edges",
}

// Comparison sets the decoders side by side, and ends with the verdict. It lists
// some of the nodes on which MAP and marginal inference disagree.
func (p *Page) Comparison(c *compare.Comparison, listed int) {
	rows := [][]string{{"decoder", "", "accuracy", "macro F1", "time", "stability"}}
	for _, d := range c.Decoders {
		rows = append(rows, []string{d.Name, DecoderTitles[d.Name], words.Percent(d.Accuracy), Decimal(d.MacroF1),
			Seconds(d.Seconds), fixed(float64(d.Stability), 2, "")})
	}
	p.Heading("Decoders, on %s", words.Count(c.TestNodes, "test node"))
	p.table("llrrrr", rows)
	p.Hanging("", 2, StabilityNote(c))
	p.disagreements(c, listed)

	rows = [][]string{{"kappa", "accuracy", "macro F1", "confidence", "unlike MAP", ""}}
	for _, point := range c.Sweep {
		rows = append(rows, []string{words.Figure(point.Kappa), words.Percent(point.Accuracy), Decimal(point.MacroF1),
			words.Percent(point.Confidence), words.Whole(point.DiffersFromMAP), Remark(point)})
	}
	p.Heading("The same w with other kappas, from MAP to near-uniform marginals")
	p.table("rrrrrl", rows)
	if slices.ContainsFunc(c.Sweep, func(point compare.Point) bool { return !point.Converged }) {
		p.Hanging("", 2, "A point that did not converge has the figures of where inference stopped.")
	}
	p.Gap()
	p.Entry("MAP gap", "%s", GapNote(c.MAP))
	label := "Caveats"
	for _, note := range c.Notes {
		p.Entry(label, "%s", note)
		label = ""
	}
	p.Gap()
	p.Entry("Verdict", "%s", c.Verdict)
}

func (p *Page) disagreements(c *compare.Comparison, listed int) {
	p.Heading("MAP and marginal disagree on %s of %s", words.Whole(c.Disagreements), words.Count(c.Nodes, "node"))
	if c.Disagreements == 0 {
		return
	}
	rows := [][]string{{"node", "marginal", "map", "test label"}}
	for _, tested := range []bool{true, false} {
		for _, node := range c.Disagreeing {
			if len(rows) <= listed && (node.Label != "") == tested {
				rows = append(rows, []string{Shorten(node.ID, 12), Shorten(node.Marginal, 20), Shorten(node.MAP, 20), Shorten(node.Label, 20)})
			}
		}
	}
	if listed > 0 {
		p.table("llll", rows)
	}
	if listed > 0 && listed < c.Disagreements {
		p.Line("  and %s more; --json lists them all", words.Whole(c.Disagreements-listed))
	}
	if c.Paired != nil {
		p.Hanging("", 2, PairedNote(c))
	}
}

// Repeats gives each decoder's mean and standard deviation over the splits, and the paired difference.
func (p *Page) Repeats(r *compare.Repeats) {
	spread := func(s compare.MeanSD, scale float64, places int) string {
		mean := fixed(scale*float64(s.Mean), places, "")
		if !s.Deviation.Defined() {
			return mean
		}
		return mean + " ± " + fixed(scale*float64(s.Deviation), places, "")
	}
	s := r.Summary
	rows := [][]string{{"decoder", "accuracy, %", "macro F1", "stability", ""}}
	for _, d := range s.Decoders {
		remark := ""
		if d.Unconverged > 0 {
			remark = words.Whole(d.Unconverged) + " not converged"
		}
		rows = append(rows, []string{d.Name, spread(d.Accuracy, 100, 1), spread(d.MacroF1, 1, 3), spread(d.Stability, 1, 2), remark})
	}
	rows = append(rows, []string{compare.Marginal + " - " + compare.MAP, spread(s.Difference, 100, 1)})
	how := "Trained"
	if s.Tuned {
		how = "Trained and tuned"
	}
	p.Heading("%s again on %s of the same sizes", how, words.Count(len(r.Splits), "random split"))
	p.table("lrrrl", rows)
	note := "Marginal is ahead on " + words.Count(s.MarginalAhead, "split") + ", and MAP on " + words.Whole(s.MAPAhead) + "."
	if len(r.Splits) > 1 {
		note += " Each cell is a mean ± a standard deviation, and the last row is paired by split. The splits share their nodes, so they are not independent trials."
	}
	p.Hanging("", 2, note)
}

// Remark says what is special about a point of the sweep, if anything.
func Remark(point compare.Point) string {
	var remarks []string
	switch point.Factor {
	case 0:
		remarks = append(remarks, "MAP")
	case 1:
		remarks = append(remarks, "as trained")
	}
	if !point.Converged {
		remarks = append(remarks, "not converged")
	}
	return english.WordSeries(remarks, "and")
}

// StabilityNote explains the decoders' measured stability.
func StabilityNote(c *compare.Comparison) string {
	if c.Replacements == 0 {
		return "Stability was not measured, since no node has features that could be replaced."
	}
	return "Stability is the largest total change in the output that came of replacing one node's features, in up to " +
		words.Count(c.Replacements, "attempt") + "; a node that changes class outright counts 2. Smaller is steadier, and the worst case may be larger."
}

// PairedNote describes the paired test, which must have been made.
func PairedNote(c *compare.Comparison) string {
	chance := "p = " + Decimal(c.Paired.PValue)
	if c.Paired.PValue < 0.001 {
		chance = "p < 0.001"
	}
	return "They disagree on " + words.Count(c.Paired.Disagreements, "test node") + ": marginal is right on " + words.Whole(c.Paired.OnlyFirst) +
		" and MAP on " + words.Whole(c.Paired.OnlySecond) + " (McNemar's exact test, " + chance +
		"). The test treats nodes as independent, which neighbours are not, so it can overstate a difference."
}

// GapNote says how near MAP came to the best labelling.
func GapNote(gap compare.Gap) string {
	score := "The MAP labelling scores " + fixed(gap.Score, 2, "")
	if gap.Optimal {
		return score + ", which is proved to be the best possible."
	}
	return score + ", and none scores more than " + words.FigureUp(gap.Gap) + " above that (" + words.FigureUp(gap.PerNode) + " a node)."
}
