package certify

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/eval"
)

const (
	// Selective accepts the most confident predictions, and bounds their error.
	Selective Kind = "selective"

	// Precision flags the most confident predictions of one class, and bounds their error.
	Precision Kind = "precision"
)

var (
	selectiveKind = decision(Selective, "Accept or review", "--max-error", func(o Options) float64 { return o.MaxError }, (*certifier).selective)
	precisionKind = decision(Precision, "Precision", "--min-precision", func(o Options) float64 { return o.MinPrecision }, (*certifier).precision)
)

// choose marks the longest prefix that is certified at a rate of error. If that is empty,
// it says why, in words for the purpose.
func (s *certifier) choose(r *ranking, rate float64, purpose string, in *DecisionInputs) (chosen []bool, v verdict, err error) {
	band, err := bound.NewBand(r.population, r.sample, rate, r.delta)
	if err != nil {
		return nil, v, err
	}
	prefix := bound.Select(r.prefixes(band), rate)
	in.Population, in.Sample, in.Departed = r.population, r.sample, r.population-r.nodes
	in.Chosen, in.Errors, in.MostErrors = prefix.Unsampled, prefix.Errors, prefix.MostErrors
	chosen = make([]bool, s.Graph.Nodes())
	for _, e := range r.entries[:prefix.Length] {
		if e.node >= 0 {
			chosen[e.node] = e.outcome == bound.Unsampled
		}
		in.Threshold = eval.Number(e.Last.Confidence)
		r.last = new(e.Last)
	}
	if prefix.Length > 0 {
		return chosen, verdict{risk: min(rate, shareUp(prefix.MostErrors, prefix.Unsampled))}, nil
	}
	hopes := r.hopes(rate)
	switch {
	case r.nodes == r.sample:
		v.remark = fmt.Sprintf("No node qualifies for %s: none of %s is predicted as that class.", purpose, s.spokenFor())
	case hopes == nil && band.Most != nil:
		v.remark = fmt.Sprintf("No node qualifies for %s: even the most confident predictions seem to be wrong too often.", purpose)
	default:
		if hopes == nil {
			hopes = []hope{{r.nodes, 0}}
			purpose += ", even with no error in it"
		}
		share := float64(r.population) / float64(s.test.drawnFrom())
		v.reason = s.tooFew(purpose, in, func(size int) bool { return r.wouldCertify(hopes, int(share*float64(size)), rate) })
		if in.LabelsNeeded == 0 && band.Most != nil {
			v.reason += "; a looser rate, or a better model, would need fewer"
		}
	}
	return chosen, v, nil
}

// hope is a prefix that seems to be wrong less often than is asked.
type hope struct {
	length int
	rate   float64
}

// hopes tries each tenth of the ranking. The estimate is the sample's rate of error, with
// the model's own estimate counted as some more labels, since the sample is small.
func (r *ranking) hopes(rate float64) (hopes []hope) {
	const worth = 30 // labels
	var doubt, sampled, wrong float64
	length := 0
	for _, e := range r.entries {
		doubt += e.Doubt
		if e.outcome != bound.Unsampled {
			sampled++
		}
		if e.outcome == bound.Wrong {
			wrong++
		}
		length += e.Nodes
		estimate := (wrong + worth*doubt/float64(length)) / (sampled + worth)
		if 10*length/r.nodes > 10*(length-e.Nodes)/r.nodes && estimate < rate {
			hopes = append(hopes, hope{length, estimate})
		}
	}
	return hopes
}

// wouldCertify estimates whether a sample of some size would certify one of the prefixes,
// four times in five. It takes a typical divisor for the band.
func (r *ranking) wouldCertify(hopes []hope, size int, rate float64) bool {
	const divisor, power = 4, 0.8
	sampled := float64(size) / float64(r.population)
	return slices.ContainsFunc(hopes, func(h hope) bool {
		errors, err := bound.LikelyErrors(0, int(math.Ceil(sampled*float64(h.length))), h.rate, power)
		most, unseenErr := bound.Unseen(r.population, size, errors, r.delta/divisor)
		return cmp.Or(err, unseenErr) == nil && float64(most) <= rate*(1-sampled)*float64(h.length)
	})
}

func (s *certifier) selective(test sample, in *DecisionInputs) (v verdict, err error) {
	s.decisions.ranked = s.rank(test, func(int32) bool { return true })
	s.decisions.Accepted, v, err = s.choose(s.decisions.ranked, in.Rate, "an error of at most "+percent(in.Rate), in)
	if in.Chosen > 0 {
		in.Rarest = s.rarestClass(test, *s.decisions.ranked.last)
		v.aside = in.Rarest.Sentence()
	}
	v.promise = fmt.Sprintf("at most %s of the %s are wrong. They are the most confident %s of %s, which leaves %s to review",
		percent(in.Rate), count(in.Chosen, "accepted prediction"), sharePercent(in.Chosen, in.Nodes), s.spokenFor(), humanize.Comma(int64(in.Nodes-in.Chosen)))
	return v, err
}

// RareClass says what accepting does to the rarest class of a sample. A rate of error
// is over all the classes, so it can hide the loss of much of a rare one.
type RareClass struct {
	Class           string `json:"class"`
	Sampled         int    `json:"sampled"`          // its nodes in the sample
	WronglyAccepted int    `json:"wrongly_accepted"` // those of them that are confidently given another class
}

// rarestClass counts for an order of acceptance that ends at a rank.
func (s *certifier) rarestClass(test sample, last Rank) *RareClass {
	classes := make([]RareClass, len(s.template.Classes))
	for at, label := range test.labels {
		if label < 0 {
			continue
		}
		classes[label].Class = s.template.Classes[label]
		classes[label].Sampled++
		if node := test.nodes[at]; s.prediction.Predicted[node] != label && rankOf(s.prediction, node).compare(last) <= 0 {
			classes[label].WronglyAccepted++
		}
	}
	classes = slices.DeleteFunc(classes, func(c RareClass) bool { return c.Sampled == 0 })
	if len(classes) == 0 {
		return nil
	}
	return new(slices.MinFunc(classes, func(a, b RareClass) int { return cmp.Or(a.Sampled-b.Sampled, b.WronglyAccepted-a.WronglyAccepted) }))
}

// Sentence says it in words, after a space. It is empty for nil.
func (c *RareClass) Sentence() string {
	if c == nil {
		return ""
	}
	return fmt.Sprintf(" On the sample, %s of the rarest class, %q, is wrongly accepted: %s of %s.",
		percentUp(float64(c.WronglyAccepted)/float64(c.Sampled)), c.Class, humanize.Comma(int64(c.WronglyAccepted)), count(c.Sampled, "node"))
}

func (s *certifier) precision(test sample, in *DecisionInputs) (v verdict, err error) {
	positive, err := s.positive(in)
	if err != nil {
		return v, err
	}
	r := s.rank(test, func(class int32) bool { return class == positive })
	s.decisions.Precise, v, err = s.choose(r, complement(in.Rate), fmt.Sprintf("a precision of %s for %q", percent(in.Rate), in.Class), in)
	v.promise = fmt.Sprintf("at least %s of the %s are %q. They are %s of %s",
		percent(in.Rate), count(in.Chosen, "flagged node"), in.Class, sharePercent(in.Chosen, in.Nodes), s.spokenFor())
	return v, err
}

// CurvePoint says that the most confident share of the covered nodes is wrong at no more than a rate.
type CurvePoint struct {
	Accepted, MostError float64
	Measured            float64 // the error of the sampled nodes that are as confident
}

// Curve gives the certified error against the share that is accepted, for errors up to
// a half. Its points hold together, as a statement apart with its own delta. It is nil
// unless there is a Selective certificate with a usable sample.
func (d *Decisions) Curve() ([]CurvePoint, error) {
	const highest = 0.5
	r := d.ranked
	if r == nil {
		return nil, nil
	}
	band, err := bound.NewBand(r.population, r.sample, highest, r.delta)
	var points []CurvePoint
	for _, p := range r.prefixes(band) {
		if p.Unsampled > 0 && p.MostErrors <= bound.Part(highest, p.Unsampled) {
			accepted := float64(p.Unsampled) / float64(r.nodes-r.sample)
			points = append(points, CurvePoint{accepted, shareUp(p.MostErrors, p.Unsampled), float64(p.Errors) / float64(max(1, p.Length-p.Unsampled))})
		}
	}
	return points, err
}
