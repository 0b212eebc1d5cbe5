package learn

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ballast-ml/ballast/model"
)

// warnings says what a user should know of a finished fit, which began at the
// intended strength.
func (f *fit) warnings(record model.Training, intended float64, calibrated calibration) (warnings []string) {
	warn := func(applies bool, text string) {
		if applies {
			warnings = append(warnings, text)
		}
	}
	const faint = 0.25 // a norm of omega at which no marginal is far from uniform
	switch {
	case floats.Norm(f.omega, 2) < faint:
		warn(true, "training collapsed: the weights are almost zero, so the marginals are almost uniform")
	case calibrated.fitted && calibrated.logLoss > 0.99*entropy(record.ClassCounts):
		warn(true, "on the validation labels, the model does hardly better than the classes' shares alone; it needs more labels or better features")
	case f.trial.Strength < intended:
		warn(true, fmt.Sprintf("training collapsed toward uniform marginals at the strength %.2g, and was repeated at %.2g", intended, f.trial.Strength))
	}
	warn(f.stop == model.StopStepLimit, "training did not converge within its limit of steps, so the objective may be well above its minimum; a larger lambda makes it easier")
	remedy := "a larger modulus or lambda makes it easier"
	if f.options.Bethe {
		remedy = "the convex entropy makes it easier"
	}
	warn(f.stop == model.StopStalled, "training stalled before it converged, so the objective may be above its minimum; "+remedy)
	warn(f.risk.unsettled, "inference did not converge with the trained weights; "+remedy)
	warn(f.options.Bethe && hasCycle(f.sample.graph), "the graph has cycles, so under the plain Bethe entropy a small change in the data can flip many predictions")
	warn(!calibrated.fitted, "the probabilities are not calibrated, since no label was left for validation")
	unlearned := unlearnedWarning(f.base.Classes, record.ClassCounts)
	warn(unlearned != "", unlearned)
	return warnings
}

// unlearnedWarning names the first few classes that have no training label, if any.
func unlearnedWarning(classes []string, counts []int) string {
	const shown = 4
	var names []string
	for class, count := range counts {
		if count == 0 {
			names = append(names, strconv.Quote(classes[class]))
		}
	}
	count := len(names)
	switch {
	case count == 0:
		return ""
	case count == 1:
		return fmt.Sprintf("the class %s has validation labels but no training label, so it was not learned", names[0])
	case count > shown:
		names = append(names[:shown], fmt.Sprintf("%d more", count-shown))
	}
	return fmt.Sprintf("%d classes have validation labels but no training label, so they were not learned: %s", count, english.WordSeries(names, "and"))
}

// entropy returns the log loss of predicting the classes' shares.
func entropy(counts []int) float64 {
	shares := make([]float64, len(counts))
	for class, count := range counts {
		shares[class] = float64(count)
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return stat.Entropy(shares)
}
