package sample

// Certifier gives the certificates that rest on one sample. Each of them is wrong with a
// chance of at most delta. It is not for concurrent use.
type Certifier struct {
	*Predictions
	test  sample
	delta float64
	pilot *Certifier // on shards: of a sample of the nodes, with their features

	decisions Decisions
	uneven    *string  // the result of unevenNodes, once it is known
	repeated  *Repeats // the result of repeats, once it is known
}

// FromTests certifies from the labelled nodes of the test split.
func FromTests(p *Predictions, delta float64) *Certifier {
	p = p.WithDefaults()
	s := &Certifier{Predictions: p, test: testSample(p), delta: delta}
	if p.onShards() {
		s.addUnlisted(p.Unlisted)
	}
	return s
}

// Size returns the number of nodes in the sample.
func (s *Certifier) Size() int { return len(s.test.nodes) }

// Others returns the nodes outside the sample that the certificates speak for.
func (s *Certifier) Others() []int32 { return s.test.others }

// Cautions are about an audit's labels.
func (s *Certifier) Cautions() []string { return s.test.cautions }

// ReuseCaution says why the test labels may have trained the model, if that could not be
// ruled out for a model that lists its labels, and the user has not ruled it out either. Otherwise it is empty.
func (s *Certifier) ReuseCaution() string {
	doubt := s.whyUntraced()
	if doubt == "" || s.test.audited() || s.NewGraph || s.Predictor.isOpaque() {
		return ""
	}
	return "the test labels may be ones that the model was trained on, since " + doubt
}
