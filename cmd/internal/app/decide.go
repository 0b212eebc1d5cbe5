package app

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/certify/sample"
)

// decisionFlags returns the rates of the decisions, followed by any other flags.
func decisionFlags(o *certify.Options, others ...cli.Flag) []cli.Flag {
	return category("Decisions", append([]cli.Flag{
		floatFlag(&o.MaxError, "max-error R", "accept the most confident predictions, so that at most the share R of them is wrong", probability),
		floatFlag(&o.Coverage, "coverage P", "give each node a set of classes, so that at least the share P of the sets holds the truth", probability),
		floatFlag(&o.MinPrecision, "min-precision P", "flag nodes, so that at least the share P of them is of the positive class", probability),
		floatFlag(&o.MinRecall, "min-recall P", "flag nodes, so that at least the share P of the positive class is among them", probability),
	}, others...)...)
}

// rateFlags are the flags that each ask for a decision.
var rateFlags = []string{"max-error", "coverage", "min-precision", "min-recall"}

func (s *state) wantsDecision() bool { return s.firstGiven(rateFlags...) != "" }

// undecided is the error of a report whose decisions have no usable sample.
func undecided(report *certify.Report) error {
	for _, c := range report.Certificates {
		if c.Kind.Decides() && c.Inputs == nil {
			return errors.New(c.Claim)
		}
	}
	return nil
}

// decider holds the flags of predict that add certified columns.
type decider struct {
	options certify.Options
	audit   audit
}

func (d *decider) flags() []cli.Flag {
	return decisionFlags(&d.options, d.audit.filledFlag(), deltaFlag(&d.options.Delta))
}

// prepare checks the flags, and reads the audit.
func (d *decider) prepare(s *state, f *modelFlags) (err error) {
	if name := s.firstGiven("audit", "delta"); name != "" && !s.wantsDecision() {
		return usage("--%s is for a decision: give --max-error, --coverage, --min-precision or --min-recall", name)
	}
	if d.options.MinPrecision > 0 && d.options.MinRecall > 0 {
		return usage("--min-precision and --min-recall each decide the column flagged; give one of them")
	}
	d.options.Positive = f.positive
	d.options.Audit, err = d.audit.load(s, f.Encoding)
	return err
}

// decisions are the columns that predict adds, and their certificates.
type decisions struct {
	columns      []decisionColumn
	certificates []certify.Certificate
}

// decisionColumn has for each node a bool, a list of classes, or nil.
type decisionColumn struct {
	name  string
	value func(node int) any
}

func (c decisionColumn) text(node int) string {
	switch value := c.value(node).(type) {
	case bool:
		return strconv.FormatBool(value)
	case []string:
		return strings.Join(value, "|")
	}
	return ""
}

// decide certifies the decisions that were asked for, and says what they promise.
func (d *decider) decide(s *state, p *sample.Predictions) (decisions, error) {
	if !s.wantsDecision() {
		return decisions{}, nil
	}
	report, err := d.report(s, p)
	if errors.Is(err, certify.ErrNoSample) {
		return decisions{}, err
	} else if err != nil {
		return decisions{}, d.audit.blame(err)
	}
	s.warnOf(report)
	made, classes := report.Decisions, p.Classes
	columns := map[certify.Kind]decisionColumn{
		certify.Selective: marks(made, "accepted", made.Accepted), certify.Precision: marks(made, "flagged", made.Precise), certify.Recall: marks(made, "flagged", made.Recalled),
		certify.Sets: {"set", func(node int) any { return setOf(made, classes, node) }},
	}
	result := decisions{certificates: report.Certificates}
	for _, c := range report.Certificates {
		result.columns = append(result.columns, columns[c.Kind])
		if c.Vacuous {
			s.Warn("%s", c.Claim)
		} else {
			s.Note("%s", c.Claim)
		}
	}
	if made.Sets != nil && !s.json && slices.ContainsFunc(classes, func(class string) bool { return strings.Contains(class, "|") }) {
		s.Warn("a class has a bar in its name, which makes the column set ambiguous; --json lists each set")
	}
	return result, nil
}

// marks returns a column that is blank for the nodes that are not covered.
func marks(made *certify.Decisions, name string, marked []bool) decisionColumn {
	return decisionColumn{name, func(node int) any {
		if !made.Covered[node] {
			return nil
		}
		return marked[node]
	}}
}

func (d *decider) report(s *state, p *sample.Predictions) (*certify.Report, error) {
	defer s.Begin("deciding").End()
	return certify.DecideProbabilities(p, d.options)
}

func setOf(made *certify.Decisions, classes []string, node int) any {
	if made.Sets == nil || !made.Covered[node] {
		return nil
	}
	set := []string{}
	for class, name := range classes {
		if made.Sets[node*len(classes)+class] {
			set = append(set, name)
		}
	}
	return set
}
