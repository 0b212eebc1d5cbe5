package compare

import (
	"fmt"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
)

// significance is the p-value below which a difference is called clear.
const significance = 0.05

func (c *Comparison) verdict() string {
	switch {
	case c.Disagreements == 0:
		return "There is no difference: MAP and marginal inference give every node the same class."
	case c.Paired == nil:
		return fmt.Sprintf("Without test labels neither can be called better: MAP and marginal inference disagree on %.3g%% of the nodes.",
			100*float64(c.Disagreements)/float64(c.Nodes))
	}
	if d := c.Certified; d.Valid {
		finding := "neither is proved better"
		if d.Low > 0 {
			finding = "marginal inference is better here"
		} else if d.High < 0 {
			finding = "MAP is better here"
		}
		return d.condition + ", then " + finding + ": " + d.promise
	}
	marginal, joint := 100*c.Find(Marginal).Accuracy, 100*c.Find(MAP).Accuracy
	chance := fmt.Sprintf("p = %.2g", c.Paired.PValue)
	if c.Paired.PValue < 0.001 {
		chance = "p < 0.001"
	}
	finding := "There is no clear difference"
	if c.Paired.PValue < significance && marginal > joint {
		finding = "Marginal inference is better on this sample"
	} else if c.Paired.PValue < significance {
		finding = "MAP is better on this sample"
	}
	return fmt.Sprintf("%s: marginal inference gets %.1f%% of the test nodes right and MAP %.1f%% (%s), but nothing is proved of other nodes.",
		finding, marginal, joint, chance)
}

func (s *study) notes(c *Comparison) []note {
	notes := []note{{text: "The weights were trained for marginal inference, which may put MAP at a disadvantage; the hinge loss trains them for MAP."}}
	if learn.Loss(s.Model.Training().Loss) == learn.Hinge {
		notes[0].text = "The weights were trained for MAP, with the hinge loss, which may put marginal inference at a disadvantage."
	}
	if len(s.Grounding.Structure.Source) == 0 {
		notes = append(notes, note{text: "The graph has no edges, so each node is decided alone and MAP is the same as marginal inference."})
	} else {
		notes = append(notes, note{decoder: Local, text: "The local decoder keeps the weights that were trained with the edges; a model trained without them may do better."})
	}
	if slices.ContainsFunc(s.tested, func(node int32) bool { return s.Used[node] != data.NoSplit }) {
		notes = append(notes, note{text: "Some test labels helped to make the model, so every accuracy is flattered."})
	}
	if c.Certified.Valid {
		notes = append(notes, note{text: c.Certified.note})
	} else {
		notes = append(notes, note{text: c.Certified.Claim})
	}
	if s.refutation != "" {
		notes = append(notes, note{text: "The certified difference is in doubt, because " + s.refutation + "."})
	}
	for _, d := range c.Decoders {
		if !d.Converged {
			notes = append(notes, note{decoder: d.Name, text: fmt.Sprintf("The %s decoder did not converge; its figures are those of where it stopped.", d.Name)})
		}
	}
	return notes
}
