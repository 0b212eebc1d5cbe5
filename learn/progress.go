package learn

// progress turns the optimiser's steps into a fraction of the whole.
type progress struct {
	report   func(Progress)
	activity string
	done     float64
	goal     float64 // where the current activity should end
	pace     float64 // the share of what is left of it that one step covers
}

// begin starts an activity of about so many steps.
func (p *progress) begin(activity string, goal float64, steps int) {
	*p = progress{report: p.report, activity: activity, done: p.goal, goal: goal, pace: 2 / float64(steps)}
	p.report(Progress{p.done, activity})
}

func (p *progress) step() {
	p.done += p.pace * (p.goal - p.done)
	p.report(Progress{p.done, p.activity})
}
