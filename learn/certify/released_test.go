package certify

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/model"
)

// Each model in testdata was trained by the release that wrote its format. That release drew the
// audits, and gave the certificates in the JSON files. None of the files may be rewritten.
// A ticket hashes every predicted class in the pool, so one changed class would void a user's audit.
func TestAuditsOfEarlierReleasesStillCertify(t *testing.T) {
	decisions := Options{Kinds: []Kind{Holdout}, MaxError: 0.15, Coverage: 0.8}
	for _, c := range []struct {
		model, audit string
		options      Options
	}{
		{"format1", "format1-fixed", Options{Kinds: []Kind{Holdout}}}, // it had no running audits or decisions
		{"format2", "format2-fixed", decisions},
		{"format2", "format2-running", decisions},
		{"format2", "format3-fixed", decisions}, // drawn by the release of format 3, whose tickets count their pool
	} {
		t.Run(c.audit, func(t *testing.T) {
			m := must(model.Load(openFixture(t, c.model+".model")))
			g, _, err := format.Read(t.Context(), filepath.Join("testdata", "graph"), format.Options{Reading: m.Reading(), Predicting: true})
			if err != nil {
				t.Fatal(err)
			}
			var released []Certificate
			if err := json.NewDecoder(openFixture(t, c.audit+".json")).Decode(&released); err != nil {
				t.Fatal(err)
			}
			c.options.Audit = must(ReadAudit(t.Context(), filepath.Join("testdata", c.audit+".csv"), format.Options{}))
			report := must(Certify(t.Context(), predict(m, g), c.options))
			if len(report.Certificates) != len(released) {
				t.Fatalf("got %d certificates, want %d", len(report.Certificates), len(released))
			}
			for _, want := range released {
				wantSameCertificate(t, report.Find(want.Kind), &want)
			}
		})
	}
}

func openFixture(t *testing.T, name string) *os.File {
	file := must(os.Open(filepath.Join("testdata", name)))
	t.Cleanup(func() { file.Close() })
	return file
}

// wantSameCertificate leaves out the wording, and the thresholds, whose last digits depend on the processor.
func wantSameCertificate(t *testing.T, got, want *Certificate) {
	t.Helper()
	if !got.Valid || got.RiskBound != want.RiskBound || got.ModelHash != want.ModelHash || got.DataHash != want.DataHash {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if !reflect.DeepEqual(got.PerClass, want.PerClass) {
		t.Errorf("got the class bounds %+v, want %+v", got.PerClass, want.PerClass)
	}
	if in, decides := got.Inputs.(*DecisionInputs); decides {
		released := want.Inputs.(*DecisionInputs)
		in.Threshold, in.Rarest = released.Threshold, released.Rarest // the early releases did not count the rarest class
	}
	if !reflect.DeepEqual(got.Inputs, want.Inputs) {
		t.Errorf("%s: got the inputs %+v, want %+v", want.Kind, got.Inputs, want.Inputs)
	}
}
