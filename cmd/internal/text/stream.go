package text

import (
	"fmt"
	"math"

	"github.com/ballast-ml/ballast/learn/certify/stream"
	"github.com/ballast-ml/ballast/learn/certify/words"
)

// Stream reports on a run that wrote its actions to a file.
func (p *Page) Stream(r *stream.Result, output string) {
	counts := map[stream.Action]int{}
	for _, row := range r.Actions {
		counts[row.Action]++
	}
	p.Entry("Actions", "%s to accept, %s to wait and %s to review, in %s",
		words.Whole(counts[stream.Accept]), words.Whole(counts[stream.Wait]), words.Whole(counts[stream.Review]), output)
	p.Entry("Ledger", "%s in %s, %s of them new. Of %s, %s counted as errors. The balance is %.1f.",
		words.Count(r.Rows, "row"), words.Count(r.Batches, "batch"), words.Whole(r.Planned), words.Count(r.Checks, "check"), words.Whole(r.Charged), r.Balance)
	p.Entry("Certified", "%s", r.Claim)
}

// StreamPrice says how long a new ledger will take to be of use.
func StreamPrice(s stream.Status) string {
	const advice = "A larger --check shortens the wait, and a stream that is not several times as long is better served by one audit (certify --sample)"
	event := "the first is accepted"
	if s.Settings.Mode == stream.NoHold {
		event = "the bound meets the rate and the alarm stops"
	}
	if s.Forecast == 0 {
		return "opened a ledger, but by the model's own probabilities these rows cannot meet its rate, so there is no telling how many will pass before " + event +
			". One audit (certify --sample) serves a short stream better"
	}
	unit := math.Pow10(max(0, int(math.Log10(float64(s.Forecast)))-1)) // of the second digit
	rows := int(unit * math.Round(float64(s.Forecast)/unit))
	return fmt.Sprintf("opened a ledger. About %s will pass before %s, and more if the model is overconfident. %s", words.Count(rows, "row"), event, advice)
}

// StreamAlarm says how a ledger without a hold misses its rate.
func StreamAlarm(s stream.Status) string {
	if s.Settings.MinRecall > 0 {
		return fmt.Sprintf("The recall may be as low as %s, which misses the limit of %s.", words.PercentDown(s.RecallBound()), words.Rate(s.Settings.MinRecall))
	}
	return fmt.Sprintf("The error may be as high as %s, which misses the limit of %s.", words.PercentUp(s.ErrorBound()), words.Rate(s.Settings.MaxError))
}
