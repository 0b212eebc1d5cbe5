package format3

import "github.com/ballast-ml/ballast/model/internal/format2"

// Upgrade returns a model of format 2 as one of format 3.
func Upgrade(m format2.Model) Model {
	upgraded := Model{Fit: Fit{Fit: m.Fit}, Used: upgradeUsed(m.Used, m.Profile), Profile: m.Profile}
	if m.Linear != nil {
		upgraded.Linear = &Fit{Fit: *m.Linear}
	}
	return upgraded
}
