package format

import (
	"maps"
	"math"
	"testing"

	"github.com/ballast-ml/ballast/data"
)

var (
	linqs = files{
		"tiny.content": "p7\t0\t1\tAI\n31\t1\t1\tDB\n8\t1\t0\tAI\n",
		"tiny.cites":   "p7\t31\n31\t8\n",
	}
	geomGCN = files{
		"out1_node_feature_label.txt": "node_id\tfeature\tlabel\n1\t0,1\t3\n0\t1,1\t4\n3\t1,0\t3\n2\t0,0\t4\n",
		"out1_graph_edges.txt":        "node_id\tnode_id\n0\t1\n1\t2\n",
	}
	tu = files{
		"T_A.txt":               "1, 2\n2, 1\n3, 4\n",
		"T_graph_indicator.txt": "1\n1\n2\n2\n",
		"T_graph_labels.txt":    "5\n6\n",
		"T_node_labels.txt":     "0, 9\n1, 9\n1, 8\n0, 8\n",
		"T_node_attributes.txt": "0.5, 1\n-1.25, 2\n2, 3\n3, 4\n",
	}
	ogb = files{
		"raw/edge.csv.gz":          "0,1\n2,1\n",
		"raw/node-feat.csv.gz":     "0.5,1\n2,3\n4,-5\n",
		"raw/node-label.csv.gz":    "4\nnan\n7\n",
		"raw/num-node-list.csv.gz": "3\n",
		"split/time/train.csv.gz":  "2\n",
		"split/time/valid.csv.gz":  "",
		"split/time/test.csv.gz":   "0\n",
	}
	musae = files{
		"XX_target.csv": "id,mature,new_id\n1,True,0\n0,False,2\n2,False,1\n",
		"XX_edges.csv":  "from,to\n0,1\n",
		"XX.json":       `{"0": [4, 9, 4], "1": [9], "2": [1]}`,
	}
)

const (
	gml = `Creator "a [test]"
graph [
  directed 1 # a comment
  node [ id 1 label "One &amp; only" value "l" graphics [ x 3 y 4 ] ]
  node [ id 2 label "Two" value "c" size 2.5 ]
  edge [ source 2 target 1 weight 3 ]
]`
	graphML = `<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key id="k" for="node" attr.name="class"><default>plain</default></key>
  <key id="s" for="node" attr.name="size" attr.type="double"/>
  <graph edgedefault="undirected">
    <edge source="m" target="n"/>
    <node id="m"><data key="k">a &lt; b</data><data key="s">2</data></node>
    <node id="n"><graph edgedefault="directed"><node id="o"/><edge source="o" target="m"/></graph></node>
  </graph>
</graphml>`
)

// plus returns the files with one more, or one replaced.
func (f files) plus(name, text string) files {
	more := maps.Clone(f)
	more[name] = text
	return more
}

func TestPublishedFormats(t *testing.T) {
	packed := files{}
	for name, text := range ogb {
		packed[name] = gzipped(text)
	}
	check(t, []example{
		{name: "LINQS, cited paper first", files: linqs, options: with(data.Reading{Directed: true}),
			graph: "8 AI x0=1 x1=0; 31 DB x0=1 x1=1; p7 AI x0=0 x1=1; 8>31; 31>p7"},
		{name: "LINQS without its edges", files: files{"tiny.content": linqs["tiny.content"]}, refusal: ".cites"},
		{name: "Geom-GCN, masks by id", files: geomGCN.plus("t_split_0.6_0.2_0.npz", content(t, "testdata/dense.npz")), warning: `did not use "edges"`,
			graph: "0 4 train x0=1 x1=1; 1 3 val x0=0 x1=1; 2 4 test x0=0 x1=0; 3 3 x0=1 x1=0; 0-1; 1-2"},
		{name: "Geom-GCN, indices", files: geomGCN.plus("out1_node_feature_label.txt", "node_id\tfeature(feature_amount:9)\tlabel\n0\t8,2,8\t1\n1\t2\t0\n2\t\t0\n"),
			graph: "0 1 2#1 8#1; 1 0 2#1; 2 0; 0-1; 1-2"},
		{name: "Geom-GCN, ragged", files: geomGCN.plus("out1_node_feature_label.txt", "node_id\tfeature\tlabel\n0\t0,1\t3\n1\t1\t4\n"), refusal: "line 3|1 feature"},
		{name: "TU", files: tu, warning: `did not use "T_graph_labels.txt"`, graph: "1 0 in 1 x0=0.5 x1=1; 2 1 in 1 x0=-1.25 x1=2; 3 1 in 2 x0=2 x1=3; 4 0 in 2 x0=3 x1=4; 1-2; 3-4"},
		{name: "TU, a label short", files: tu.plus("T_node_labels.txt", "0\n1\n1\n"), refusal: "T_node_labels.txt|3 rows|has 4"},
		{name: "OGB", files: packed, graph: "0 4 test x0=0.5 x1=1; 1 x0=2 x1=3; 2 7 train x0=4 x1=-5; 0-1; 1-2"},
		{name: "OGB, a split beyond the nodes", files: ogb.plus("split/time/test.csv.gz", "0\n3\n"), refusal: `test.csv.gz, line 2|"3"`},
		{name: "OGB, splits that overlap", files: ogb.plus("split/time/test.csv.gz", "2\n"), refusal: "both train and test"},
		{name: "MUSAE", files: musae, options: with(data.Reading{Label: "mature"}), graph: "0 True 4#1 9#1; 1 False 9#1; 2 False 1#1; 0-1"},
		{name: "JSON of vectors", files: musae.plus("XX.json", `{"0": [0.5, 1]}`), options: with(data.Reading{Label: "mature"}), refusal: "XX.json, line 1|0.5"},
		{name: "JSON cut short", files: musae.plus("XX.json", "{\n\"0\": [1,"), options: with(data.Reading{Label: "mature"}), refusal: "XX.json, line 2|cut short"},
	})
}

func TestMarkup(t *testing.T) {
	saved := func(name string) files { return files{name: content(t, "testdata/"+name)} }
	check(t, []example{
		{name: "GML", files: files{"g.gml": gml}, options: with(data.Reading{Label: "value", Directed: true}), graph: "1 l; 2 c size=2.5; 2>1*3"},
		{name: "GML, whose label is a caption", files: files{"g.gml": gml}, refusal: `--label|"value"`},
		{name: "GML from networkx", files: saved("networkx.gml"), options: with(data.Reading{ID: "label"}), graph: cleanGraph},
		{name: "GML cut short", files: files{"g.gml": gml[:len(gml)-1]}, refusal: "g.gml, line|never closed"},
		{name: "GraphML", files: files{"g.graphml": graphML}, options: with(data.Reading{Directed: true}), graph: "m a < b size=2; n plain; o plain; m>n; n>m; o>m"},
		{name: "GraphML from networkx", files: saved("networkx.graphml"), graph: cleanGraph},
		{name: "GraphML cut short", files: files{"g.graphml": graphML[:len(graphML)-12]}, refusal: "g.graphml, line 9|malformed"},
		{name: "hyperedges", files: files{"g.graphml": "<graphml><graph><hyperedge/></graph></graphml>"}, refusal: "hyperedges"},
	})
}

func TestNumPy(t *testing.T) {
	saved := func(name string) files { return files{"g.npz": content(t, "testdata/"+name+".npz")} }
	dense := unzip(t, saved("dense")["g.npz"])
	check(t, []example{
		{name: "masks", files: saved("dense"), note: "2 splits",
			graph: "0 0 train x0=0.5 x1=1; 1 1 val x0=-2 x1=3; 2 1 test x1=5; 3 0 x0=0.25 x1=7; 0-1; 1-2; 2-3"},
		{name: "the second split", files: saved("dense"), options: with(data.Reading{SplitIndex: 1}),
			graph: "0 0 val x0=0.5 x1=1; 1 1 test x0=-2 x1=3; 2 1 train x1=5; 3 0 train x0=0.25 x1=7; 0-1; 1-2; 2-3"},
		{name: "a third split", files: saved("dense"), options: with(data.Reading{SplitIndex: 2}), refusal: "--split-index|2 splits"},
		{name: "edge_index and one-hot labels", files: saved("geometric"), graph: "0 0 x0=0.1; 1 1 x0=2; 2 1 x0=3; 3 0 x0=4; 0-1; 1-2; 2-3"},
		{name: "sparse rows", files: saved("sparse"), options: with(data.Reading{Directed: true}), note: "node_names is pickled",
			graph: "0 café x0#1; 1 fraud x2#2; 2 fraud; 3 café x0#3 x2#1; 0>1; 1>2; 3>2"},
		{name: "pickled labels", files: saved("pickled"), refusal: `"labels"|never loaded`},
		{name: "an array cut short", files: files{"g.npz": zipped(dense.plus("edges.npy", dense["edges.npy"][:140]))}, refusal: `"edges"|damaged`},
		{name: "an archive cut short", files: files{"g.npz": saved("dense")["g.npz"][:200]}, refusal: "g.npz|cut short"},
	})
}

func TestParquet(t *testing.T) {
	nodes, edges := content(t, "testdata/parquet/nodes.parquet"), content(t, "testdata/parquet/edges.parquet")
	check(t, []example{
		{name: "from pandas", files: files{"nodes.parquet": nodes, "edges.parquet": edges}, graph: cleanGraph},
		{name: "in parts", files: files{"nodes.parquet/part-0.parquet": nodes, "nodes.parquet/_SUCCESS": "", "edges.parquet.gz": gzipped(edges)}, graph: cleanGraph},
		{name: "types", files: files{"nodes.parquet": content(t, "testdata/types.parquet"), "edges.csv": "7,18446744073709551615\n"},
			graph: "7 False price=0.03 vector0=2 vector1=-3 tags:['y', 'z']; 18446744073709551615 True price=-12.5 vector0=0.5 vector1=1 tags:['x']; 7-18446744073709551615"},
		{name: "cut short", files: files{"nodes.parquet": nodes[:len(nodes)/2]}, refusal: "nodes.parquet|cut short"},
	})
}

// The counts are those that the collection's README gives.
func TestRealGraphs(t *testing.T) {
	t.Parallel()
	type counts struct{ nodes, edges, graphs, features, classes, degree, homophily, train, val, test int }
	for _, c := range []struct {
		path, label string
		want        counts
	}{
		{"cora", "", counts{2708, 5278, 1, 1432, 7, 168, 810, 140, 500, 1000}}, // one feature never occurs
		{"citeseer", "", counts{3327, 4552, 1, 3703, 6, 99, 738, 120, 500, 1000}},
		{"pubmed", "", counts{19717, 44324, 1, 500, 3, 171, 802, 60, 500, 1000}},
		{"minesweeper", "", counts{10000, 39402, 1, 7, 2, 8, 683, 5000, 2500, 2500}},
		{"actor", "", counts{7600, 26659, 1, 932, 5, 1303, 217, 3648, 2432, 1520}},
		{"ocr-letters", "", counts{52152, 45275, 6877, 128, 26, 2, 58, 4617, 0, 47535}},
		{"native/linqs/cora", "", counts{2708, 5278, 1, 1433, 7, 168, 810, 0, 0, 0}},
		{"native/linqs/citeseer", "", counts{3312, 4536, 1, 3703, 6, 99, 738, 0, 0, 0}},
		{"native/gnn-benchmark/cora.npz", "", counts{2708, 5278, 1, 1433, 7, 168, 810, 0, 0, 0}},
		{"native/heterophilous/minesweeper.npz", "", counts{10000, 39402, 1, 7, 2, 8, 683, 5000, 2500, 2500}},
		{"native/heterophilous/texas.npz", "", counts{183, 279, 1, 1703, 5, 104, 61, 87, 59, 37}},
		{"native/geom-gcn/wisconsin", "", counts{251, 450, 1, 1703, 5, 122, 178, 120, 80, 51}},
		{"native/tu/Cuneiform", "", counts{5680, 11961, 267, 3, 4, 11, 288, 0, 0, 0}},
		{"native/tu/Cuneiform", "label2", counts{5680, 11961, 267, 3, 3, 11, 828, 0, 0, 0}},
		{"native/gml/polbooks.gml", "value", counts{105, 441, 1, 0, 3, 25, 841, 0, 0, 0}},
		{"native/graphml/football.graphml", "value", counts{115, 613, 1, 1, 12, 12, 643, 0, 0, 0}},
		{"native/musae/twitch-ptbr", "mature", counts{1912, 31299, 1, 1449 + 3, 2, 767, 571, 0, 0, 0}},
	} {
		t.Run(c.path, func(t *testing.T) {
			g, _, err := Read(t.Context(), shared(t, c.path), with(data.Reading{Label: c.label}))
			if err != nil {
				t.Fatal(err)
			}
			s := g.Summary()
			got := counts{s.Nodes, s.Edges, s.Graphs, s.Features, len(s.Classes), s.MaxDegree,
				int(math.Round(1000 * *s.Homophily)), s.Split.Train, s.Split.Validation, s.Split.Test}
			if got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func BenchmarkReadPubmed(b *testing.B) {
	path := shared(b, "pubmed")
	for b.Loop() {
		if _, _, err := Read(b.Context(), path, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
