package page

import (
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/learn/certify/stream"
)

func TestLedgerPageClaimsWhatItsLedgerDoes(t *testing.T) {
	opened := stream.Totals{Batches: 1, Rows: 1000, Waiting: 500, Checks: 50}
	later := stream.Totals{Batches: 2, Rows: 9000, Accepted: 4000, MostWrong: 171, Checks: 500, Charged: 7, Caught: 1829}
	hold := stream.Settings{MaxError: 0.05, Check: 0.1, Delta: 0.05, Mode: stream.Hold}
	recall := stream.Settings{MinRecall: 0.9, Positive: "<u>", Check: 0.1, Delta: 0.05, Mode: stream.Hold}
	monitor := stream.Settings{MaxError: 0.01, Check: 0.1, Delta: 0.05, Mode: stream.NoHold}
	for want, status := range map[string]stream.Status{
		"No accepted row is certified yet":      {Settings: hold, Totals: opened},
		"at least 90% of “&lt;u&gt;”":           {Settings: recall, Totals: opened},
		"at most <em>4.3%</em> of the accepted": {Settings: hold, Totals: later},
		"caught at least <em>91.4%</em>":        {Settings: recall, Totals: later},
		"misses the limit of 1%":                {Settings: monitor, Totals: later, Alarm: true},
	} {
		var page strings.Builder
		history := []stream.Totals{opened, later}[:status.Batches]
		if err := (Ledger{Title: "<u>", Status: status, History: history}).Write(&page); err != nil {
			t.Fatal(err)
		}
		html := page.String()
		if !strings.Contains(html, want) || strings.Count(html, "<svg") != 4 || strings.Contains(html, "NaN") || strings.Contains(html, "<u>") {
			t.Errorf("the page lacks %q or a picture, or has NaN or the user's markup", want)
		}
		if promises := strings.Contains(html, "The promise is"); promises != (status.Settings.Mode == stream.Hold) {
			t.Errorf("in the mode %s, promising is %v", status.Settings.Mode, promises)
		}
	}
}
