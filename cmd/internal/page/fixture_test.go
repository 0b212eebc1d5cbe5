package page

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"

	"github.com/ballast-ml/ballast/model/feature"
	"github.com/ballast-ml/ballast/model/template"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/compare"
	"github.com/ballast-ml/ballast/model"
)

// markup would add elements to a page that took it for HTML or SVG.
const markup = `"></text></svg><u>&amp;`

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func blocks(nodes, classes int) *data.Graph {
	return must(synth.Blocks(synth.Options{Size: nodes, Classes: classes, Degree: 3, Dims: 4, Train: 0.3, Validation: 0.1}))
}

// marked puts markup and a long word into every name of a graph, keeping their order.
func marked(g *data.Graph) *data.Graph {
	mark := func(name *string) { *name = markup + *name + strings.Repeat("W", 80) }
	for at := range g.Classes {
		mark(&g.Classes[at])
	}
	for at := range g.Numbers {
		mark(&g.Numbers[at].Name)
	}
	mark(&g.EdgeTypes[0].Name)
	return g
}

// inManyScripts has classes with wide, combining and right-to-left characters.
func inManyScripts() *data.Graph {
	g := blocks(300, 6)
	g.Classes = []string{"Μηχανική μάθηση", "Обучение с подкреплением", "למידת מכונה", "التعلم الآلي والشبكات", "यंत्र शिक्षण", strings.Repeat("機械学習", 9)}
	must(g.Canonicalise())
	return g
}

func trained(g *data.Graph) *model.Model {
	return must(learn.Train(context.Background(), g, learn.Options{NoTune: true}))
}

// untrained has small random weights, which is far quicker than training.
func untrained(g *data.Graph, recipe feature.Recipe) *model.Model {
	template := template.Template{Classes: g.Classes, EdgeTypes: g.EdgeTypes, Recipe: recipe, Modulus: 0.25}
	omega, random := make([]float64, template.Size()), rand.New(rand.NewPCG(1, 2))
	for at := range omega {
		omega[at] = 0.1 * random.NormFloat64()
	}
	training := model.Training{Structures: 1, Gamma: 0.3, ClassCounts: make([]int, len(g.Classes))}
	return must(model.New(model.Parts{Template: template, Omega: omega, Kappa: 0.5, Temperature: 1, Training: training}, g))
}

func reportOn(m *model.Model, g *data.Graph) Report {
	ctx, binding := context.Background(), must(m.Bind(g, model.Options{}))
	r := Report{Title: markup, Prediction: must(binding.Predict(ctx)), Comparison: must(compare.Compare(ctx, binding, compare.Options{}))}
	r.Certificates = must(certify.Certify(ctx, r.Prediction, certify.Options{MaxError: 0.1}))
	if e, err := learn.Evaluate(r.Prediction, ""); !errors.Is(err, learn.ErrNoTestNodes) {
		r.Evaluation = must(e, err)
	}
	return r
}

func trainedReport(g *data.Graph) Report   { return reportOn(trained(g), g) }
func untrainedReport(g *data.Graph) Report { return reportOn(untrained(g, feature.Fit(g)), g) }

func written(r Report) string {
	var page strings.Builder
	if err := r.Write(context.Background(), &page); err != nil {
		panic(err)
	}
	return page.String()
}
