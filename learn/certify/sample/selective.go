package sample

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ballast-ml/ballast/learn/certify/bound"
	"github.com/ballast-ml/ballast/learn/certify/claim"
	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/ballast-ml/ballast/learn/eval"
)

// Selective accepts the most confident predictions, so that at most a share of them is wrong.
func (s *Certifier) Selective(maxError float64) (claim.Statement, error) {
	return s.decide(&DecisionInputs{Rate: maxError}, s.selective)
}

// Precision flags the most confident predictions of a class, so that at least a share of them is right.
// With no name, the class is the rarest in training.
func (s *Certifier) Precision(minPrecision float64, class string) (claim.Statement, error) {
	return s.decide(&DecisionInputs{Rate: minPrecision, Class: class}, s.precision)
}

// choose marks the longest prefix that is certified at a rate of error. If that is empty,
// it says why, in words for the purpose.
func (s *Certifier) choose(r *ranking, rate float64, purpose string, in *DecisionInputs) (chosen []bool, v verdict, err error) {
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
	candidates := r.candidates(rate)
	switch {
	case r.nodes == r.sample:
		v.remark = fmt.Sprintf("No node qualifies for %s: none of %s is predicted as that class.", purpose, s.spokenFor())
	case candidates == nil && band.Most != nil:
		v.remark = fmt.Sprintf("No node qualifies for %s: even the most confident predictions seem to be wrong too often.", purpose)
	default:
		if candidates == nil {
			candidates = []candidate{{r.nodes, 0}}
			purpose += ", even with no error in it"
		}
		share := float64(r.population) / float64(s.test.drawnFrom())
		v.reason = s.tooFew(purpose, in, func(size int) bool { return r.wouldCertify(candidates, int(share*float64(size)), rate) })
		if in.LabelsNeeded == 0 && band.Most != nil {
			v.reason += "; a looser rate, or a better model, would need fewer"
		}
	}
	return chosen, v, nil
}

// candidate is a prefix that seems to be wrong less often than is asked.
type candidate struct {
	length int
	rate   float64
}

// candidates tries the prefix that ends at each tenth of the ranking. Since the sample is small, its rate
// of error is shrunk toward the model's own estimate, which counts as priorLabels more labels.
func (r *ranking) candidates(rate float64) (candidates []candidate) {
	const priorLabels = 30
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
		estimate := (wrong + priorLabels*doubt/float64(length)) / (sampled + priorLabels)
		if 10*length/r.nodes > 10*(length-e.Nodes)/r.nodes && estimate < rate {
			candidates = append(candidates, candidate{length, estimate})
		}
	}
	return candidates
}

// wouldCertify estimates whether a sample of some size would certify one of the prefixes,
// four times in five. It takes a typical divisor for the band.
func (r *ranking) wouldCertify(candidates []candidate, size int, rate float64) bool {
	const divisor, power = 4, 0.8
	sampled := float64(size) / float64(r.population)
	return slices.ContainsFunc(candidates, func(h candidate) bool {
		errors, err := bound.LikelyErrors(0, int(math.Ceil(sampled*float64(h.length))), h.rate, power)
		most, unseenErr := bound.Unseen(r.population, size, errors, r.delta/divisor)
		return cmp.Or(err, unseenErr) == nil && float64(most) <= rate*(1-sampled)*float64(h.length)
	})
}

func (s *Certifier) selective(test sample, in *DecisionInputs) (v verdict, err error) {
	s.decisions.ranked = s.rank(test, func(int32) bool { return true })
	s.decisions.Accepted, v, err = s.choose(s.decisions.ranked, in.Rate, "an error of at most "+words.Rate(in.Rate), in)
	if in.Chosen > 0 {
		in.Rarest = s.rarestClass(test, *s.decisions.ranked.last)
		v.aside = in.Rarest.Sentence()
	}
	v.promise = fmt.Sprintf("at most %s of the %s are wrong. They are the most confident %s of %s, which leaves %s to review",
		words.Rate(in.Rate), words.Count(in.Chosen, "accepted prediction"), sharePercent(in.Chosen, in.Nodes), s.spokenFor(), words.Whole(in.Nodes-in.Chosen))
	return v, err
}

// RareClass says what accepting does to the rarest class of a sample. A rate of error
// is over all the classes, so it can hide the loss of much of a rare one.
type RareClass struct {
	Class           string `json:"class"`
	Sampled         int    `json:"sampled"`          // its nodes in the sample
	WronglyAccepted int    `json:"wrongly_accepted"` // those of them that are confidently given another class
}

// rarestClass counts what happens to that class if every node down to the last rank is accepted.
func (s *Certifier) rarestClass(test sample, last Rank) *RareClass {
	classes := make([]RareClass, len(s.Classes))
	for at, label := range test.labels {
		if label < 0 {
			continue
		}
		classes[label].Class = s.Classes[label]
		classes[label].Sampled++
		if node := test.nodes[at]; s.Predicted[node] != label && rankOf(s.Predictions, node).compare(last) <= 0 {
			classes[label].WronglyAccepted++
		}
	}
	classes = slices.DeleteFunc(classes, func(c RareClass) bool { return c.Sampled == 0 })
	if len(classes) == 0 {
		return nil
	}
	return new(slices.MinFunc(classes, func(a, b RareClass) int { return cmp.Or(a.Sampled-b.Sampled, b.WronglyAccepted-a.WronglyAccepted) }))
}

// Sentence gives the counts in words, with a leading space. It is empty for nil.
func (c *RareClass) Sentence() string {
	if c == nil {
		return ""
	}
	return fmt.Sprintf(" On the sample, %s of the rarest class, %q, is wrongly accepted: %s of %s.",
		words.PercentUp(float64(c.WronglyAccepted)/float64(c.Sampled)), c.Class, words.Whole(c.WronglyAccepted), words.Count(c.Sampled, "node"))
}

func (s *Certifier) precision(test sample, in *DecisionInputs) (v verdict, err error) {
	positive, err := s.positive(in)
	if err != nil {
		return v, err
	}
	r := s.rank(test, func(class int32) bool { return class == positive })
	s.decisions.Precise, v, err = s.choose(r, complement(in.Rate), fmt.Sprintf("a precision of %s for %q", words.Rate(in.Rate), in.Class), in)
	v.promise = fmt.Sprintf("at least %s of the %s are %q. They are %s of %s",
		words.Rate(in.Rate), words.Count(in.Chosen, "flagged node"), in.Class, sharePercent(in.Chosen, in.Nodes), s.spokenFor())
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
