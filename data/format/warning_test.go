package format

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/ballast-ml/ballast/data"
)

func TestWarningsHaveCodesAndSubjects(t *testing.T) {
	for _, c := range []struct {
		files         files
		reading       data.Reading
		code, subject string
	}{
		{tables(threeNodes, "source,target\n"), data.Reading{}, NoEdges, ""},
		{tables(threeNodes, oneEdge+"a,z\n"), data.Reading{AddMissingNodes: true}, AddedNodes, "edges"},
		{tables(threeNodes, "source,target,weight\na,b,2\nb,c,0\n"), data.Reading{}, "zero-weights", "weight"},
	} {
		_, report := c.files.read(t, with(c.reading))
		if len(report.Warnings) != 1 || report.Warnings[0].Code != c.code || report.Warnings[0].Subject != c.subject {
			t.Fatalf("got %#v, want %s about %q", report.Warnings, c.code, c.subject)
		}
		encoded, _ := json.Marshal(report.Warnings)
		var texts []string
		if err := json.Unmarshal(encoded, &texts); err != nil || !slices.Equal(texts, []string{report.Warnings[0].Text}) {
			t.Errorf("the JSON is %s: %v", encoded, err)
		}
	}
}

func TestAReportTellsWhichColumnsWereExcluded(t *testing.T) {
	_, report := tables("id,label,asked,blank\na,x,1,\nb,y,2,\n", oneEdge).read(t, with(data.Reading{Ignore: []string{"asked"}}))
	for _, c := range report.Files[0].Columns {
		if c.Excluded != (c.Name == "asked") {
			t.Errorf("got %+v", c)
		}
	}
}
