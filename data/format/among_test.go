package format

import (
	"os"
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
		got := strings.Join(append([]string{strings.Join(ids, " ")}, warnings...), " + ")
		if got != want && (warnings == nil || !strings.HasPrefix(got, want)) && (err == nil || len(want) < 5 || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q and %v, want %q", conditions, got, err, want)
		}
	}
}
