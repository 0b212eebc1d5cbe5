package certify

import (
	"context"

	"github.com/ballast-ml/ballast/model"
)

// certifyLinear gives a certificate whose proof needs features that are free of
// labels. Learned scores are not, so it is about the linear model beside them.
func (s *certifier) certifyLinear(ctx context.Context, d definition) (Certificate, error) {
	if s.linear == nil {
		options := s.Options
		options.Evidence = model.EvidenceNone
		binding, err := s.Model.Linear().Bind(s.Graph, options)
		if err != nil {
			return Certificate{}, err
		}
		linear := newCertifier(&model.Prediction{Binding: binding}, s.test, s.options)
		linear.stability = noStability
		_, err = linear.prove(ctx, &linear.stability)
		if err != nil {
			return Certificate{}, err
		}
		s.linear = linear
	}
	return s.linear.certify(ctx, d)
}
