package format

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
)

func TestSelect(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"nodes.csv": "id,label,kind,size,seen\nd,y,shop,10,2024-05-31T10:00\na,n,cafe\u0301,9,2 Apr 2024\nb,,shop,,2024-06-01\nc,n,,2.0,\n",
		"edges.csv": "source,target\na,b\n",
		"bare.txt":  "a\nc\n", "own.csv": "account\nb\nd\n", "wide.csv": "note,id\nx,a\ny,zz\n", "none.csv": "id\nzz\n",
	} {
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	options := Options{Nodes: "nodes.csv", Edges: "edges.csv", Reading: data.Reading{Ignore: []string{"kind", "seen"}}}
	g, _, err := Read(t.Context(), "", options)
	if err != nil {
		t.Fatal(err)
	}
	for conditions, want := range map[string]string{
		"kind=shop": "b d", "Kind = caf\u00e9": "a", "kind!=shop": "a c", "kind=": "c", "id=b": "b",
		"size>=9": "a d", "size<9": "c", "size=2": "c", "size>2&size<=9": "a",
		"seen=2024-05": "d", "seen<=2024-05-31": "a d", "seen>2024-05-31": "b",
		"bare.txt": "a c", "own.csv": "b d", "wide.csv": "a + wide.csv names 1 node that the data lacks",
		"kind=bank": "matches no node", "none.csv": "matches no node", "kind=shop&size<3": "no node meets all",
		"colour=red": `no column "colour"`, "kind>3": "cannot be compared", "absent.csv": "neither a file",
		"label!=n": "other than the label", "label!=": "a c d", "label=": "b",
	} {
		nodes, warnings, err := options.Select(t.Context(), "", g, strings.Split(conditions, "&")...)
		var ids []string
		for node, meets := range nodes {
			if meets {
				ids = append(ids, g.IDs[node])
			}
		}
		got := strings.Join(ids, " ")
		for _, warning := range warnings {
			got += " + " + warning.Text
		}
		if got != want && (warnings == nil || !strings.HasPrefix(got, want)) && (err == nil || len(want) < 5 || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q and %v, want %q", conditions, got, err, want)
		}
	}
}

// selected returns the ids of the rows of a table that meet a condition, or the error.
func selected(t *testing.T, content string, reading data.Reading, condition string) string {
	t.Helper()
	options := Options{Nodes: filepath.Join(t.TempDir(), "nodes.csv"), Reading: reading, Predicting: true}
	if err := os.WriteFile(options.Nodes, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	g, _, err := Read(t.Context(), "", options)
	if err != nil {
		t.Fatal(err)
	}
	nodes, _, err := options.Select(t.Context(), "", g, condition)
	if err != nil {
		return err.Error()
	}
	var ids []string
	for node, meets := range nodes {
		if meets {
			ids = append(ids, g.IDs[node])
		}
	}
	return strings.Join(ids, "")
}

func TestAConditionReadsItsColumnAsTheReaderDoes(t *testing.T) {
	v := []string{"v"}
	numeric, categorical, dated := data.Reading{Numeric: v}, data.Reading{Categorical: v}, data.Reading{Dates: v}
	for _, test := range []struct {
		cells   string // of the nodes a, b, c and so on
		reading data.Reading
		wants   map[string]string // by condition: the ids, or a part of the error
	}{
		{"4.634|837|1.500|?", numeric, map[string]string{"v>900": "ac", "v>1.500": "a", "v=1500": "c", "v<837.5": "b", "v<837,5": "b", "v=": "d", "v!=837": "acd", "v>x": "cannot be compared", "v>": "no size"}},
		{"1.234,50 €|(12,00 €)|99,90 €", numeric, map[string]string{"v>100 €": "a", "v<0": "b", "v=99.9": "c", "v>$5": "amounts in"}},
		{"$1,200.50|$80|$3,000", numeric, map[string]string{"v>=1,200.50": "ac", "v=3000": "c"}},
		{"1|2000|3", numeric, map[string]string{"v>1.500": "could be 1.5 or 1500"}},
		{"15%|5%|50%", numeric, map[string]string{"v>10%": "ac", "v=0.05": "b"}},
		{"12 kg|3 kg|100 kg", numeric, map[string]string{"v>11": "ac", "v<12 kg": "b"}},
		{"2 days 01:00:00|0 days 00:10:00|10 days", numeric, map[string]string{"v>2 days": "ac", "v=600": "b"}},
		{"2 days|3 days|10 days", numeric, map[string]string{"v>2 days": "bc"}},
		{"TRUE|false|True", numeric, map[string]string{"v=true": "ac", "v=0": "b"}},
		{"9007199254740993|9007199254740992|1", numeric, map[string]string{"v=9007199254740993": "a", "v<9007199254740993": "bc"}},
		{"007|7|10|NA", categorical, map[string]string{"v=007": "a", "v=7": "b", "v!=7": "acd", "v>7": "c", "v=": "d", "v=7.0": "b", "v=07": "matches no node"}},
		{"007|7|7", data.Reading{Link: v}, map[string]string{"v=007": "a"}},
		{"2024-04|2024-05|2024-11", categorical, map[string]string{"v>=2024-05": "bc", "v=2024-05": "b"}},
		{"13/01/2024|02/03/2024|03/02/2024|", dated, map[string]string{
			"v=02/03/2024": "b", "v<02/03/2024": "ac", "v=2024-02": "c", "v>1 Feb 2024": "bc", "v=2024": "abc", "v=": "d", "v>5": "not a date"}},
		{"01/13/2024|02/03/2024|03/02/2024", dated, map[string]string{"v=02/03/2024": "b", "v=2024-02": "b"}},
		{"2024-05-31T23:30:00-02:00|2024-05-31T23:30:10Z|2024-06-01T00:30:00.5+02:00", dated, map[string]string{
			"v=2024-05-31": "bc", "v>2024-06-01T01:00+02:00": "ab", "v=2024-05-31 23:30": "b", "v<=2024-05-31T22": "c", "v>2024-05-31 22:30:00.25": "abc", "v>01/02/2024": "day or the month first"}},
		{"1.500|900|2.000", data.Reading{Time: "v", Decimal: ","}, map[string]string{"v>1000": "ac"}},
		{"Training|valid|TEST|dev", data.Reading{Split: "v"}, map[string]string{"v=val": "bd", "v=testing": "c"}},
		{"1.0|0.0|1.0", data.Reading{Label: "v"}, map[string]string{"v=1": "ac", "v!=1.0": "b"}},
		{"Fraud|fraud|ok|?", data.Reading{Label: "v", SameClass: map[string]string{"Fraud": "fraud"}, Unlabelled: []string{"?"}},
			map[string]string{"v=fraud": "ab", "v=Fraud": "ab", "v=": "d", "v!=?": "abc", "v!=Fraud": "other than the label", "v=OK": "is spelled"}},
		{"1.0|0.0||1.0", data.Reading{Label: "v"}, map[string]string{"v!=1.0": "other than the label", "V != 1,0": "other than the label", "v!=01": "other than the label", "v<1": "b"}},
		{"True|False||True", data.Reading{Label: "v"}, map[string]string{"v!=true": "other than the label", "v!=1": "other than the label", "v=TRUE": "ad"}},
		{"1|0|-1", data.Reading{Label: "v", Unlabelled: []string{"-1"}}, map[string]string{"v<1": "b"}},
	} {
		content := "id;x;v\n"
		for row, cell := range strings.Split(test.cells, "|") {
			content += fmt.Sprintf("%c;%d;%s\n", 'a'+row, row, cell)
		}
		readings := []data.Reading{test.reading}
		if r := test.reading; r.Numeric != nil || r.Categorical != nil || r.Dates != nil {
			readings = append(readings, data.Reading{Ignore: v})
		}
		for _, reading := range readings {
			for condition, want := range test.wants {
				if got := selected(t, content, reading, condition); got != want && (len(want) < 5 || !strings.Contains(got, want)) {
					t.Errorf("%s on %s with %+v: got %q, want %q", condition, test.cells, reading, got, want)
				}
			}
		}
	}
}

func TestAConditionTakesTheDecimalMarkOfOtherColumns(t *testing.T) {
	const content = "id;x;v\na;0,5;4.634\nb;1,25;1.200\n"
	for _, reading := range []data.Reading{{Numeric: []string{"x", "v"}}, {Numeric: []string{"x"}, Ignore: []string{"v"}}} {
		if got := selected(t, content, reading, "v>2000"); got != "a" {
			t.Errorf("%+v: got %q", reading, got)
		}
	}
}

func TestTheLabelInDisguiseIsRefused(t *testing.T) {
	content, ids := "id,label,copy,isfraud,region,checked\n", "id\n"
	for row := range 200 {
		label := ""
		if row%2 == 0 {
			label = []string{"fraud", "ok", "ok"}[row%3]
		}
		content += fmt.Sprintf("%d,%s,%[2]s,%t,r%d,%t\n", row, label, label == "fraud", row%5, label != "" && row < 60)
		if label != "fraud" {
			ids += fmt.Sprintln(row)
		}
	}
	listed := filepath.Join(t.TempDir(), "ids.csv")
	if err := os.WriteFile(listed, []byte(ids), 0o666); err != nil {
		t.Fatal(err)
	}
	for condition, want := range map[string]bool{
		"copy!=fraud": true, "isfraud=false": true, "isfraud<1": true, listed: true,
		"region!=r1": false, "checked=false": false, "id!=6": false, "copy=fraud": false, "label=": false,
	} {
		got := selected(t, content, data.Reading{}, condition)
		if strings.Contains(got, "other than the label") != want || strings.Contains(got, "--among") != want {
			t.Errorf("%s: got %q", condition, got)
		}
	}
}
