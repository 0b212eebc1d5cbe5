package learn

import "github.com/ballast-ml/ballast/model"

// PositiveClass is [model.Model.PositiveClass].
func PositiveClass(m *model.Model, name string) (int, error) { return m.PositiveClass(name) }
