package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/sample"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/model"
)

// review is the section on decisions.
type review struct {
	Claims []fact
	Curve  *figure
	Nodes  []doubtful
}

// doubtful is a node that is predicted with low confidence.
type doubtful struct {
	ID, Predicted, RunnerUp string
	Confidence, Chance      float64
}

func (r Report) review() (review, error) {
	v := review{Nodes: mostDoubtful(r.Prediction, r.Certificates.Decisions)}
	for _, c := range r.Certificates.Certificates {
		if !c.Kind.Decides() {
			continue
		}
		claim := fact{c.Kind.Title() + ": " + text.Decision(&c), c.Claim}
		if c.Inputs == nil && !r.Certificates.Find(certify.Holdout).Valid {
			claim.Value = "The reason is given at the top of the page."
		} else if !c.Valid {
			claim.Name = c.Kind.Title()
		}
		v.Claims = append(v.Claims, claim)
	}
	selective := r.Certificates.Find(certify.Selective)
	if selective == nil {
		return v, nil
	}
	curve, err := r.Certificates.Decisions.Curve()
	if len(curve) > 0 {
		v.Curve = new(acceptanceFigure(curve, selective))
	}
	return v, err
}

func acceptanceFigure(curve []sample.CurvePoint, selective *certify.Certificate) figure {
	in := selective.Inputs.(*certify.DecisionInputs)
	var certified, measured plotter.XYs
	for at, point := range curve {
		// One point for each step of the share: the last within it.
		if at+1 == len(curve) || math.Floor(point.Accepted*mostPoints) < math.Floor(curve[at+1].Accepted*mostPoints) {
			certified = append(certified, plotter.XY{X: point.Accepted, Y: point.MostError})
			measured = append(measured, plotter.XY{X: point.Accepted, Y: point.Measured})
		}
	}
	// The first points rest on few labels, and would squeeze the rest to the floor.
	top := 1.3 * max(in.Rate, certified[len(certified)-1].Y)
	c := newChart("share of the nodes accepted, the most confident first", "error among them")
	c.line("certified, at most", certified, solid(blue))
	c.marks("", certified, draw.GlyphStyle{Color: blue, Radius: 1.6, Shape: draw.CircleGlyph{}})
	c.line("on the sample", measured, draw.LineStyle{Color: muted, Width: 1})
	c.line("limit of "+words.Rate(in.Rate), plotter.XYs{{X: 0, Y: in.Rate}, {X: 1, Y: in.Rate}}, dashed(amber))
	if !selective.Vacuous {
		point := plotter.XY{X: float64(in.Chosen) / float64(in.Nodes), Y: float64(selective.RiskBound)}
		c.marks("certified for that limit alone", plotter.XYs{point}, draw.GlyphStyle{Color: amber, Radius: 4, Shape: draw.CircleGlyph{}})
	}
	percentAxis(&c.X, 0)
	c.Y.Min, c.Y.Max = 0, min(1, top)
	c.Y.Tick.Marker = roundTicks(func(share float64) string { return fmt.Sprintf("%.3g%%", 100*share) })
	return newFigure("Certified error against the share accepted", c.picture(),
		"The blue dots hold together with %s confidence, on the certificate’s premises. They cover every limit at once, so they accept less than the certificate for one limit that was fixed beforehand.",
		words.Confidence(selective.Delta))
}

// mostDoubtful returns the least confident of the nodes that the decisions cover, or with
// no decisions, of the unlabelled nodes.
func mostDoubtful(p *model.Prediction, decisions *certify.Decisions) (listed []doubtful) {
	const most = 10
	open := func(node int) bool {
		return p.Labels[node] == data.Unlabelled && p.Used[node] == data.NoSplit && p.Covers(node)
	}
	if decisions != nil && decisions.Covered != nil {
		open = func(node int) bool { return decisions.Covered[node] }
	}
	var nodes []int
	for node := range p.Labels {
		if open(node) {
			nodes = append(nodes, node)
		}
	}
	slices.SortFunc(nodes, func(a, b int) int { return cmp.Or(cmp.Compare(p.Confidence(a), p.Confidence(b)), cmp.Compare(a, b)) })
	classes := p.Model.Classes()
	for _, node := range nodes[:min(most, len(nodes))] {
		others := slices.Clone(p.Probabilities[node*len(classes):][:len(classes)])
		others[p.Predicted[node]] = -1
		second := floats.MaxIdx(others)
		listed = append(listed, doubtful{p.Graph.IDs[node], label(p.Class(node)), label(classes[second]), p.Confidence(node), others[second]})
	}
	return listed
}
