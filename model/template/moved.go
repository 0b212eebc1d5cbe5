package template

import "github.com/ballast-ml/ballast/model/feature"

// FeatureName is [feature.NameAtHop].
func (Template) FeatureName(name string, hop int) string { return feature.NameAtHop(name, hop) }
