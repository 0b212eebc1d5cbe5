package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/inference/parallel"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/internal/readcheck"
	"github.com/ballast-ml/ballast/model/provenance"
	"github.com/ballast-ml/ballast/model/scores"
	"github.com/ballast-ml/ballast/model/template"
)

// Unseen stands in Binding.Labels for a class that the model does not have.
const Unseen = lookup.Unseen

// Binding is a model applied to a graph. Its slices are by node, and read-only.
// It is not for concurrent use.
type Binding struct {
	Model     *Model
	Graph     *data.Graph
	Grounding *template.Grounding
	Options   Options // with the defaults filled in

	// Labels are indices into the model's classes, data.Unlabelled or Unseen.
	Labels []int32

	// Splits are the graph's. If it has none, the nodes whose labels made the
	// model keep their roles, and so do the test nodes that training drew. If it
	// drew none from this graph, every other labelled node is a test node.
	// No node outside Options.Among is one.
	Splits []data.Split

	// Used says what each node's label did for the model, whatever its split
	// is now: Train, Validation or NoSplit.
	Used []data.Split

	// Later is true of a node that got its label after the test nodes were drawn.
	Later []bool

	// New is true of a node that the graph of training lacked, if this is that graph.
	New []bool

	// OtherRows is true if the ids of training stand at other rows here, as after sorting
	// a table that has no ids. They are then not compared, as under Options.NewGraph.
	OtherRows bool

	// Draw is nil unless the test nodes are those that training had.
	Draw *provenance.TestSetChange

	// Evidence is the class at which each node is fixed, or inference.Free.
	Evidence []int32

	// Revealed has the further labels that the late nodes read; see [Binding.Late].
	Revealed inference.Revealed

	team *parallel.Team
}

// Bind applies the model to a graph.
func (m *Model) Bind(g *data.Graph, options Options) (*Binding, error) {
	b, err := m.bindLabels(g, options)
	if err != nil {
		return nil, err
	}
	if err := m.checkReading(g, readcheck.EdgesOf(g)); err != nil {
		return nil, err
	}
	b.narrowTests()
	b.findNewTests()
	b.reveal()
	if err := b.ground(); err != nil {
		return nil, err
	}
	return b, nil
}

// bindLabels returns a binding with its splits and evidence, and no Grounding.
func (m *Model) bindLabels(g *data.Graph, options Options) (*Binding, error) {
	options, err := m.fill(options)
	if err != nil {
		return nil, err
	}
	if err := g.Validate(); err != nil {
		return nil, err
	}
	if among := options.Among; among != nil && len(among.Nodes) != g.Nodes() {
		return nil, fmt.Errorf("the population %s is of a graph of %d nodes, not %d", among.Name, len(among.Nodes), g.Nodes())
	} else if among != nil && !slices.Contains(among.Nodes, true) {
		return nil, fmt.Errorf("no node is among %s", among.Name)
	}
	b := &Binding{Model: m, Graph: g, Options: options, team: parallel.NewTeam(options.Workers)}
	b.Labels = m.parts.Template.Labels(g)
	b.assignRoles()
	b.Evidence = slices.Repeat([]int32{inference.Free}, g.Nodes())
	for node, label := range b.Labels {
		if label >= 0 && options.Evidence.admits(b.Splits[node]) {
			b.Evidence[node] = label
		}
	}
	return b, nil
}

// ground lets learned scores read the labels that are evidence, and no others.
func (b *Binding) ground() (err error) {
	b.Grounding, err = b.templateHere(b.Model.Template()).Ground(b.withEvidence(), b.team)
	if err != nil {
		return err
	}
	b.Grounding.Notes = append(b.Grounding.Notes, b.Model.notes...)
	return nil
}

// templateHere tells a template's learned scores whether this is the graph of training, and what is revealed.
func (b *Binding) templateHere(t template.Template) template.Template {
	sc := scores.Of(t.Recipe)
	if sc == nil {
		return t
	}
	if b.Options.NewGraph || b.OtherRows {
		sc = sc.WithoutMembers()
	}
	if sc.ReadLabels() && b.Revealed.States != nil {
		sc = sc.Revealing(b.Revealed)
	}
	t.Recipe.Scores = sc
	return t
}

// LacksEvidence reports whether a model that was trained to use known labels has none here.
func (b *Binding) LacksEvidence() bool {
	isFixed := func(class int32) bool { return class != inference.Free }
	return b.Model.UsesEvidence() && b.Revealed.States == nil && !slices.ContainsFunc(b.Evidence, isFixed)
}

// withEvidence returns the graph with the evidence as its Train split.
func (b *Binding) withEvidence() *data.Graph {
	splits := make([]data.Split, b.Graph.Nodes())
	for node, class := range b.Evidence {
		if class != inference.Free {
			splits[node] = data.Train
		}
	}
	return b.Graph.WithSplits(splits)
}

func (e Evidence) admits(split data.Split) bool {
	return e == EvidenceAll || (e == EvidenceUntested && split != data.Test && split != data.Copy) || ((e == EvidenceTrain || e == EvidenceEarlier) && split == data.Train)
}

func (m *Model) fill(o Options) (Options, error) {
	switch o.Decoder {
	case "":
		o.Decoder = Marginal
	case Marginal, MAP, Gibbs, GibbsMAP, Perturb:
	default:
		return o, fmt.Errorf("no decoder is called %q", o.Decoder)
	}
	switch o.Evidence {
	case "":
		o.Evidence = EvidenceNone
		if m.UsesEvidence() {
			o.Evidence = EvidenceTrain
		}
		if m.UsesEvidence() && m.parts.Training.Reading.Time != "" {
			o.Evidence = EvidenceEarlier
		}
	case EvidenceNone, EvidenceTrain, EvidenceEarlier, EvidenceUntested, EvidenceAll:
	default:
		return o, fmt.Errorf("no choice of evidence is called %q", o.Evidence)
	}
	o.Sigma = cmp.Or(o.Sigma, DefaultSigma)
	if !(o.Sigma > 0 && o.Sigma <= 1e6) || !(o.Tolerance >= 0 && o.Tolerance < math.Inf(1)) {
		return o, fmt.Errorf("sigma (%g) must lie in (0, 1e6], and the tolerance (%g) cannot be negative", o.Sigma, o.Tolerance)
	}
	return o, nil
}

// Field returns the model's random field on the graph, with the evidence.
func (b *Binding) Field() inference.Field {
	field := inference.Field{Structure: b.Grounding.Structure}
	b.Grounding.Potentials(&field.Potentials, b.Model.parts.Omega)
	field.Evidence, field.Revealed = b.Evidence, b.Revealed
	return field
}

// Labelled returns the nodes of a split that have a label.
func (b *Binding) Labelled(split data.Split) []int32 {
	var nodes []int32
	for node, label := range b.Labels {
		if label != data.Unlabelled && b.Splits[node] == split {
			nodes = append(nodes, int32(node))
		}
	}
	return nodes
}
