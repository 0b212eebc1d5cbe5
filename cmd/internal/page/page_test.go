package page

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"html"
	"image/png"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/synth"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/learn/eval"
	"github.com/ballast-ml/ballast/model"
)

var (
	tag     = regexp.MustCompile(`<[^>]*>`)
	blunder = regexp.MustCompile(`\bNaN\b|[-+]Inf\b|%!|ZgotmplZ|<no value>|&lt;nil&gt;`)
)

// expect checks that a page says some things, and holds no sign of a failed format.
func expect(t *testing.T, page string, phrases ...string) {
	t.Helper()
	words := html.UnescapeString(tag.ReplaceAllString(page, ""))
	for _, phrase := range phrases {
		if !strings.Contains(words, phrase) {
			t.Errorf("the page does not say %q", phrase)
		}
	}
	if found := blunder.FindString(page); found != "" {
		t.Errorf("the page holds %s", found)
	}
}

func TestLeadsWithTheBoundBesideTheBaseline(t *testing.T) {
	g := blocks(400, 3)
	counts := make([]int, 3)
	for node, split := range g.Splits {
		if split == data.Test && node%2 == 0 {
			g.Splits[node] = data.NoSplit
		} else if split == data.Test {
			counts[g.Labels[node]]++
		}
	}
	r, tested := trainedReport(g), counts[0]+counts[1]+counts[2]
	page := written(r)
	header, _, _ := strings.Cut(page, "</header>")
	bound := math.Ceil(1000*float64(r.Certificates.Find(certify.Holdout).RiskBound)) / 10
	expect(t, header,
		fmt.Sprintf("With 95%% confidence, the model is wrong on at most %.1f%% of the %d unchecked nodes.", bound, 240-tested),
		fmt.Sprintf("“c%d”%.1f%%", slices.Index(counts, slices.Max(counts)), 100-100*float64(slices.Max(counts))/float64(tested)),
		"uniform random sample")
	expect(t, page, "By class", "Confusion matrix", "Calibration", "Precision against recall", "favour the same class",
		"What marks each class", "typically", "In the test it does best on", "Kappa during training", sweepTitle, "The terms of Theorem 6")
	if page != written(reportOn(r.Prediction.Model, g)) {
		t.Error("a second report of the same model differs")
	}
}

func TestUsersTextStaysTextAndNothingIsLoaded(t *testing.T) {
	allowed := strings.Fields(`html head meta title style body header main footer section div span p h1 h2 h3 b i em small cite code
		dl dt dd ul li table thead tr th td figure figcaption details summary svg g path text image`)
	for _, classes := range []int{2, 14} {
		page := written(untrainedReport(marked(blocks(300, classes))))
		for _, element := range regexp.MustCompile(`<(\w+)`).FindAllStringSubmatch(page, -1) {
			if !slices.Contains(allowed, element[1]) {
				t.Fatalf("the page has the element %s", element[1])
			}
		}
		for _, link := range regexp.MustCompile(`(?:href=|src=|url\(|@import).{6}`).FindAllString(page, -1) {
			if link != `href="data:` {
				t.Errorf("the page refers to %s", link)
			}
		}
		expect(t, page, markup+"c1", markup+"x", "Edges of type “"+markup)
	}
}

func TestUsersTextCannotReorderThePage(t *testing.T) {
	g := blocks(300, 3)
	g.Classes = []string{"a\u202eb", "c\u2067d", "סוג 2 ב"}
	g.Numbers[0].Name = "\u202ex"
	must(g.Canonicalise())
	r := untrainedReport(g)
	r.Title = "\u202etitle"
	r.Comparison.Notes = append(r.Comparison.Notes, "a note on \u202ea class")
	page := written(r)
	if strings.ContainsAny(page, "\u202e\u2067") {
		t.Error("the page holds a control of direction")
	}
	shown := html.UnescapeString(page)
	if isolated := strings.Count(shown, "\u2068סוג 2 ב\u2069"); isolated == 0 || isolated != strings.Count(shown, "סוג") {
		t.Errorf("the Hebrew name is isolated %d times of %d", isolated, strings.Count(shown, "סוג"))
	}
}

func TestSizeDoesNotGrowWithTheNodes(t *testing.T) {
	small, large := len(written(untrainedReport(blocks(1000, 3)))), len(written(untrainedReport(blocks(20_000, 3))))
	if large > small*11/10 || large > 100_000 {
		t.Errorf("%d bytes for 1,000 nodes, and %d for 20,000", small, large)
	}
}

func TestManyClasses(t *testing.T) {
	for classes, phrase := range map[int]string{40: "The hardest classes are named", mostClasses + 5: "leaves out 5 more"} {
		page := written(untrainedReport(blocks(500, classes)))
		_, matrix, _ := strings.Cut(page, `<table class="matrix`)
		matrix, _, _ = strings.Cut(matrix, "</table>")
		if shown := min(classes, mostClasses); strings.Count(matrix, "<td") != shown*shown+1 || len(page) > 400_000 {
			t.Errorf("%d classes: %d cells and %d bytes", classes, strings.Count(matrix, "<td"), len(page))
		}
		expect(t, page, phrase)
	}
}

func TestSaysWhatTheDataLacks(t *testing.T) {
	untested := must(synth.Blocks(synth.Options{Size: 200, Train: 0.8, Validation: 0.2}))
	expect(t, written(trainedReport(untested)), "No error rate is certified", "no labelled test nodes")
	featureless := must(synth.Blocks(synth.Options{Size: 200, NoFeatures: true}))
	expect(t, written(trainedReport(featureless)), "The model has no features", "Stability was not measured")
	edgeless := blocks(200, 2)
	edgeless.Edges = data.Edges{}
	expect(t, written(trainedReport(edgeless)), "This graph has no edges", "ROC AUC")
}

func TestWarnsOfTestLabelsThatTrainedTheModel(t *testing.T) {
	g := blocks(200, 3)
	page := written(reportOn(trained(g), g.WithSplits(slices.Repeat([]data.Split{data.Test}, g.Nodes()))))
	expect(t, page, "No error rate is certified", "trained or tuned on the labels of 80 of the")
}

func TestSweepIsAValidPicture(t *testing.T) {
	comparison := untrainedReport(blocks(100, 3)).Comparison
	comparison.Sweep[1].Converged = false
	var vector, raster bytes.Buffer
	if err := WriteSweepSVG(&vector, comparison); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(vector.Bytes(), new(struct{})); err != nil {
		t.Errorf("the SVG is not XML: %v", err)
	}
	expect(t, vector.String(), "MAP", "test accuracy", "not converged")
	if err := WriteSweepPNG(&raster, comparison); err != nil {
		t.Fatal(err)
	}
	if picture, err := png.Decode(&raster); err != nil || picture.Bounds().Dx() < 800 {
		t.Errorf("the PNG is small or damaged: %v", err)
	}
}

// halfLabelled hides the labels of half of the test nodes.
func halfLabelled(g *data.Graph) *data.Graph {
	for node, split := range g.Splits {
		if split == data.Test && node%2 == 0 {
			g.Splits[node], g.Labels[node] = data.NoSplit, data.Unlabelled
		}
	}
	return g
}

func TestShowsWhatToAcceptAndWhatToReview(t *testing.T) {
	r := trainedReport(halfLabelled(must(synth.Blocks(synth.Options{Size: 1500, Signal: 3, Train: 0.3, Validation: 0.1}))))
	least := -1
	for node, label := range r.Prediction.Labels {
		if label == data.Unlabelled && (least < 0 || r.Prediction.Confidence(node) < r.Prediction.Confidence(least)) {
			least = node
		}
	}
	page := written(r)
	expect(t, page, "If the test nodes were picked at random:", "Certified error against the share accepted", "accepted at 10% error",
		"or else\n    "+r.Prediction.Graph.IDs[least]+r.Prediction.Class(least))
	if strings.Contains(page, "without edges") || strings.Contains(page, "no edges") {
		t.Error("the page shows the local decoder")
	}
	open, _, _ := strings.Cut(page, `<details class="fold"`)
	if jargon := regexp.MustCompile(`MAP|(?i:kappa|theorem|log-odds|entropy)`).FindString(tag.ReplaceAllString(open, "")); jargon != "" {
		t.Errorf("%s is outside the folded part", jargon)
	}
}

func TestDoesNotCelebrateWhatAGuessAchieves(t *testing.T) {
	headerWith := func(rare int) string { // of each 20 nodes, so many are c0, which nothing predicts
		g := blocks(600, 2)
		for node := range g.Labels {
			g.Labels[node] = int32(min(1, node%20/rare))
		}
		header, _, _ := strings.Cut(written(trainedReport(g)), "</header>")
		return header
	}
	expect(t, headerWith(1), "the model catches 0.0% of “c0” and misses 100.0%.")
	header := headerWith(8)
	expect(t, header, "This model is no", "better than always guessing “c1”.")
	if strings.Contains(header, "<em>") {
		t.Error("the headline picks out a figure")
	}
}

// skewed has a rare class c0, and unlabelled nodes.
func skewed() *data.Graph {
	g := must(synth.Blocks(synth.Options{Size: 3000, Classes: 5, Degree: 3, Dims: 5, Signal: 2.5, Train: 0.3, Validation: 0.1}))
	g.Classes = g.Classes[:2]
	for node, label := range g.Labels {
		g.Labels[node] = min(label, 1)
	}
	return halfLabelled(g)
}

func TestLeadsWithWhatIsCaughtOfARareClass(t *testing.T) {
	r := trainedReport(skewed())
	p := r.Prediction
	var caught, missed, alarms int
	top := -1
	for node, label := range p.Labels {
		switch flagged := p.Predicted[node] == 0; {
		case label == data.Unlabelled && (top < 0 || p.Probabilities[2*node] > p.Probabilities[2*top]):
			top = node
		case p.Splits[node] != data.Test:
		case label == 0 && flagged:
			caught++
		case label == 0:
			missed++
		case flagged:
			alarms++
		}
	}
	page := written(r)
	header, _, _ := strings.Cut(page, "</header>")
	floor := math.Floor(1000*float64(r.Certificates.Find(certify.Holdout).PerClass[0].Recall)) / 10
	expect(t, header, fmt.Sprintf("In the test, the model catches %.1f%% of “c0”", 100*float64(caught)/float64(caught+missed)),
		fmt.Sprintf("it flags %d and misses %d. It raises %d false alarms.", caught, missed, alarms),
		"If the test nodes were picked at random, then with 95% confidence, on the", fmt.Sprintf("it catches at least %.1f%%", floor))
	expect(t, page, "the strongest reasons\n    "+p.Graph.IDs[top], "How much review it takes")
	if !regexp.MustCompile(`<li>x\d is <b>-?\d`).MatchString(page) {
		t.Error("no reason gives a column and its value")
	}

	r.Positive = "c1"
	expect(t, written(r), "of “c1” and misses", "Where to look for “c1”")
	r.Prediction.Options.Among = &model.Population{Name: "x>1", Nodes: slices.Repeat([]bool{true}, p.Graph.Nodes())}
	expect(t, written(r), "In the test among x>1, the model", "unchecked nodes among x>1 it catches")
}

func TestAStrayClassDoesNotTakeTheLead(t *testing.T) {
	g := skewed()
	g.Classes = append(g.Classes, "unsure")
	g.Labels[slices.Index(g.Splits, data.Train)], g.Labels[slices.Index(g.Splits, data.Test)] = 2, 2
	r := trainedReport(g)
	expect(t, written(r), "of “c0” and misses")
	r.Positive = "unsure"
	expect(t, written(r), "catches 0 of only 1 node of “unsure”")
}

func TestWorkloadsFollowTheRanking(t *testing.T) {
	// Of ten nodes in the order of their scores, the first, second, fifth and eighth are members.
	in := eval.Input{Classes: []string{"a", "b"}, Truth: []int32{0, 0, 1, 1, 0, 1, 1, 0, 1, 1}}
	for node := range int32(10) {
		in.Scored = append(in.Scored, node)
		in.Probabilities = append(in.Probabilities, 1-float64(node)/10, float64(node)/10)
	}
	want := []workload{{0.25, 0.1, 1}, {0.5, 0.2, 1}, {0.75, 0.5, 0.6}, {1, 0.8, 0.5}}
	if got := workloads(in, 0, 4); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
