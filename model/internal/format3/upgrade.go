package format3

import "github.com/ballast-ml/ballast/model/internal/format2"

// Upgrade returns a model of format 2 as one of format 3.
func Upgrade(m format2.Model) Model {
	upgraded := Model{Fit: upgradeFit(m.Fit), Used: upgradeUsed(m.Used, m.Profile)}
	if m.Linear != nil {
		upgraded.Linear = new(upgradeFit(*m.Linear))
	}
	if m.Profile != nil {
		upgraded.Profile = &Profile{Profile: *m.Profile}
	}
	return upgraded
}
