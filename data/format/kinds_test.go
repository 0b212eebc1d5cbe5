package format

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
)

func predicting(r data.Reading) Options { return Options{Reading: r, Predicting: true} }

func TestWordsOfAnyScript(t *testing.T) {
	for text, want := range map[string]string{
		"The king’s men, the KING'S.": "men#1 the#1.6931472 king's#1.6931472",
		"Straße STRASSE ｆｕｌｌ e\u0301": "é#1 full#1 strasse#1.6931472",
		"Привет МИР 3.14 👍 --":        "3.14#1 👍#1 мир#1 привет#1",
		"北京大学。好":                      "京#1 北#1 大#1 好#1 学#1 京大#1 北京#1 大学#1",
		"テスト用の":                       "の#1 ス#1 テ#1 ト#1 用#1 スト#1 テス#1 ト用#1 用の#1",
		"กินนม":                       "น#1.6931472 ม#1 กิ#1 นน#1 นม#1 กิน#1",
	} {
		g, _ := withColumn(`"`+text+`"`, "").read(t, with(data.Reading{Text: []string{"v"}}))
		if got := strings.ReplaceAll(spellNode(g, 0), "v: ", ""); got != "a x "+want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestPhrasesAreFound(t *testing.T) {
	for cell, want := range map[string]Role{
		"late again with order %d":      "text",
		"订单又迟到了%d":                      "text",
		"https://example.org/北京大学/%d":   RoleIgnored,
		"/usr/share/doc/file-%d.txt":    RoleIgnored,
		"3fa85f64-5717-4562 b3fc-%d":    RoleIgnored,
		"someone%d@example.org":         RoleIgnored,
		"the card was not present%.0s.": "category",
	} {
		nodes := rows("id,label,v", 60, func(i int) string {
			return fmt.Sprintf("%d,%d,%s", i, i%2, strings.NewReplacer("%d", fmt.Sprint(i), "%.0s", fmt.Sprint(i%5)).Replace(cell))
		})
		g, report := tables(nodes, "source,target\n0,1\n").read(t, Options{})
		if got := report.Files[0].Columns[2].Role; got != want || slices.Contains(g.Reading.Text, "v") != (want == "text") {
			t.Errorf("%q has the role %q, and the text columns are %q", cell, got, g.Reading.Text)
		}
	}
}

func TestDatesHoweverWritten(t *testing.T) {
	const days = "a x v: month=3 v: weekday=5 v: days since 1970=19783 v: day of the month=1; " +
		"b y v: month=12 v: weekday=2 v: days since 1970=20088 v: day of the month=31; c x; a-b"
	for _, pair := range [][2]string{
		{"2024-03-01", "2024-12-31"}, {"1/3/2024", "31/12/2024"}, {"03/01/2024", "12/31/2024"}, {"01.03.2024", "31.12.2024"},
		{"1 Mar 2024", `"December 31, 2024"`}, {"2024-03-01T00:00:00Z", "2024-12-31 00:00:00.000 UTC"},
		{"2024-03-01 02:00:00+02:00", "2024-12-30T19:00:00-0500"}, {"3/1/2024 12:00 AM", "12/31/2024 0:00"},
	} {
		check(t, []example{{name: pair[0], files: withColumn(pair[0], pair[1], "NaT"), graph: days}})
	}
	swappable := withColumn("01/03/2024", "01/03/2024", "02/03/2024")
	const instant = "v: days since 1970"
	remembered := data.Reading{Dates: []string{"v"}, Derived: aggregate.Plan{Fixed: true, Specs: []aggregate.Spec{
		{Name: instant, Over: aggregate.Date, Key: "v", Op: aggregate.Days}, {Name: "v: hour", Over: aggregate.Date, Key: "v", Op: aggregate.Hour},
	}}, DateOrder: "mdy"}
	check(t, []example{
		{name: "either order", files: swappable, graph: "a x v:01/03/2024; b y v:01/03/2024; c x v:02/03/2024; a-b", warning: `"01/03/2024"|--date-order dmy`},
		{name: "either order as the time", files: swappable, options: with(data.Reading{Time: "v"}), refusal: "--date-order dmy"},
		{name: "the order and parts of training", files: withColumn("01/03/2024", " "), options: predicting(remembered), note: "--date-order mdy",
			graph: "a x v: hour=0 v: days since 1970=19725; b y; a-b"},
		{name: "against the order", files: withColumn("13/03/2024", ""), options: predicting(remembered), warning: "read as dmy"},
		{name: "no date at prediction", files: withColumn("soon", "2024-03-01"), options: predicting(remembered), refusal: `line 2|"soon"`},
		{name: "a short year", files: withColumn("3/1/24", "12/31/24", ""), graph: days, warning: "taken for the year"},
		{name: "a stray", files: withColumn(append(slices.Repeat([]string{"2024-03-01"}, 9), "0000-00-00")...), warning: `1 unreadable date|line 11`},
	})
	if g, _ := withColumn("1/3/2024", "31/12/2024").read(t, Options{}); g.Reading.DateOrder != "dmy" || !slices.Equal(g.Reading.Dates, []string{"v"}) {
		t.Errorf("the reading is %+v", g.Reading)
	}
}

// storedDates returns nodes a and b in Parquet, with a column v of the given type.
func storedDates(t *testing.T, kind parquet.Node, a, b any) files {
	var file strings.Builder
	w := parquet.NewGenericWriter[any](&file, parquet.NewSchema("", parquet.Group{"id": parquet.String(), "label": parquet.String(), "v": kind}))
	row := func(id, label string, v any) parquet.Row {
		return parquet.Row{parquet.ValueOf(id).Level(0, 0, 0), parquet.ValueOf(label).Level(0, 0, 1), parquet.ValueOf(v).Level(0, 0, 2)}
	}
	if _, err := w.WriteRows([]parquet.Row{row("a", "x", a), row("b", "y", b)}); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return files{"nodes.parquet": file.String(), "edges.csv": oneEdge}
}

func TestStoredDatesAreThoseOfText(t *testing.T) {
	a, b := time.Date(1969, 12, 31, 0, 0, 1, 250e6, time.UTC), time.Date(1970, 1, 3, 0, 0, 0, 0, time.UTC)
	written := withColumn("1969-12-31 00:00:01.25", "1970-01-03")
	for name, pair := range map[string][2]files{
		"ms":    {written, storedDates(t, parquet.Timestamp(parquet.Millisecond), a.UnixMilli(), b.UnixMilli())},
		"us":    {written, storedDates(t, parquet.Timestamp(parquet.Microsecond), a.UnixMicro(), b.UnixMicro())},
		"ns":    {written, storedDates(t, parquet.Timestamp(parquet.Nanosecond), a.UnixNano(), b.UnixNano())},
		"int96": {written, storedDates(t, parquet.Leaf(parquet.Int96Type), deprecated.Int96{1250e6, 0, 2440587}, deprecated.Int96{0, 0, 2440590})},
		"days":  {withColumn("1969-12-31", "1970-01-03"), storedDates(t, parquet.Date(), int32(-1), int32(2))},
	} {
		for _, reading := range []data.Reading{{}, {Time: "v"}} {
			want, _ := pair[0].read(t, with(reading))
			got, _ := pair[1].read(t, with(reading))
			if got.Hash() != want.Hash() {
				t.Errorf("%s: read %s at %v, want %s at %v", name, spell(got), got.Times, spell(want), want.Times)
			}
		}
	}
}

// A column that a model names as numbers or categories is not read as text or dates.
func TestAModelKeepsItsKinds(t *testing.T) {
	category := predicting(data.Reading{Categorical: []string{"v"}})
	check(t, []example{
		{name: "dates", files: withColumn("2024-03-01", "2024-12-31"), options: category, graph: "a x v:2024-03-01; b y v:2024-12-31; a-b"},
		{name: "phrases", files: withColumn("to be", "or not", "at all"), options: category, graph: "a x v:to be; b y v:or not; c x v:at all; a-b"},
		{name: "dropped phrases", files: withColumn("to be", "or not", "at all"), options: predicting(data.Reading{}), graph: "a x; b y; c x; a-b"},
		{name: "lists", files: storedColumn(t, []float32{0.1, 2}, []float32{3, 4}), options: predicting(data.Reading{Numeric: []string{"v0", "v1"}}),
			graph: "a x v0=0.1 v1=2; b y v0=3 v1=4; a-b"},
	})
}

func TestALeftOutColumnIsGivenTheFlagThatSuitsIt(t *testing.T) {
	for flag, column := range map[string]files{"--text v": withColumn("w1 w2", "w3 w1", "w2 w4"), "--categorical v": withColumn("w1", "w2", "w3")} {
		_, report := column.read(t, Options{})
		mentions(t, fmt.Sprint(report.Notes), flag)
	}
}

func TestNumPyScalarsMayStandAnywhereInAVector(t *testing.T) {
	check(t, []example{{name: "the second", files: withColumn("[1; np.float64(2.5)]", "[3; np.float64(4)]"), graph: "a x v0=1 v1=2.5; b y v0=3 v1=4; a-b"}})
}
