package certify

import (
	"context"

	"github.com/ballast-ml/ballast/learn/certify/frommodel"
	"github.com/ballast-ml/ballast/learn/certify/stream"
	"github.com/ballast-ml/ballast/model"
)

// Stream does one run on the ledger at a path, which it opens if there is none. It settles what
// the answers allow, plans the unlabelled rows that are new, and passes the actions to deliver.
// See [stream.Run], which takes the predictions of any classifier.
func Stream(ctx context.Context, p *model.Prediction, ledger string, settings stream.Settings, answers []stream.Answer, deliver func(*stream.Result) error) error {
	return stream.Run(ctx, ledger, stream.Input{Settings: settings, Predictions: frommodel.Prediction(p), Answers: answers}, deliver)
}
