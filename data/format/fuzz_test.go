package format

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
)

// survives reads a folder or file under options drawn from the bits of flags.
// The result must be a valid graph, or an error that names a file.
func survives(t *testing.T, folder, name string, flags uint8) {
	on := func(bit int) bool { return flags>>bit&1 == 1 }
	options := Options{MaxMemory: 16 << 20, Predicting: on(0), Reading: data.Reading{Directed: on(1), AddMissingNodes: on(2)}}
	if on(3) {
		options.Reading.UnlabelledAs = "rest"
	}
	if on(4) {
		options.Reading.ID = "label"
	}
	if on(5) {
		options.Reading.SplitIndex = 1
	}
	if on(6) {
		options.Reading.Link = []string{"region"}
	}
	if on(7) {
		options.Reading.Time = "age"
	}
	g, _, err := Read(t.Context(), filepath.Join(folder, name), options)
	if err == nil {
		if err := g.Validate(); err != nil {
			t.Fatal(err)
		}
	} else if _, placed := errors.AsType[*input.Error](err); !placed {
		t.Fatalf("the error names no file: %v", err)
	}
}

// fuzzFile varies one file of a folder.
func fuzzFile(f *testing.F, others files, name string, seeds ...string) {
	for i, seed := range seeds {
		f.Add(seed, uint8(i))
	}
	folder := others.save(f)
	f.Fuzz(func(t *testing.T, text string, flags uint8) {
		files{name: text}.saveIn(t, folder)
		survives(t, folder, "", flags)
	})
}

func FuzzLinkedNodes(f *testing.F) {
	const both = 3 << 6
	f.Add("id,label,age,region,v,memo\na,x,1/2/2024 3:04 PM,k,1e100,to be\nb,y,13/2/2024,k,-1e100,北京大学\nc,x,13/2/2024,k,,or not\n", uint8(both))
	fuzzFile(f, files{}, "nodes.csv", cleanNodes)
}

func FuzzNodes(f *testing.F) {
	fuzzFile(f, files{"edges.csv": cleanEdges}, "nodes.csv", cleanNodes, gzipped(cleanNodes), utf16LE(cleanNodes),
		"Title\n\n\"\";\"name\";\"y\";\"x\"\n\"1\";\"a\";1;1,5\n\"2\";\"b\";0;NA\n",
		"k:ID\t:LABEL\tclass\tn:int\tgraph\ttrain_mask\na\tP\tx\t1\tg\t1\nb\tP\ty\t2\th\t0\n",
		",user_id,label,z\n0,a,p,$1\n1,b,q,\"(1,200.5)\"\n")
}

func FuzzVectors(f *testing.F) {
	fuzzFile(f, nil, "nodes.csv", content(f, "testdata/frame/nodes.csv"), "id;label;v;w\na;x;(3,[0,2],[1,2]);1 2.5\nb;y;[np.int64(1), None, 3];0 1e9\n")
}

func FuzzMatrixMarket(f *testing.F) {
	fuzzFile(f, files{"nodes.csv": numbered(0, 4)}, "edges.txt", "%%MatrixMarket matrix coordinate real general\n%\n4 4 2\n1 2 0.5\n4 3 1\n",
		"%%MatrixMarket matrix coordinate pattern symmetric\n4 4 1\n2 1\n", "0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n", "1 2\n2 3\n3 4\n")
}

func FuzzParts(f *testing.F) {
	others := files{"nodes.csv/split=test/part-0.csv": "id,label,v\na,x,1\n"}
	fuzzFile(f, others, "nodes.csv/split=train/part-0.csv", "id,label,v\nb,y,2\n", content(f, "testdata/types.parquet"))
}

func FuzzEdges(f *testing.F) {
	fuzzFile(f, files{"nodes.csv": cleanNodes}, "edges.csv", cleanEdges, "# FromNodeId\tToNodeId\na\tb\n",
		"Source,Target,Type,Weight\na,b,Undirected,2\nb,c,Directed,0\n", "a b {'weight': 2}\nb c {}\n",
		":START_ID,:END_ID,:TYPE\na,z,KNOWS\n", "left,right\na,b\n", ",0,1\n0\n0")
}

func FuzzJoinedTables(f *testing.F) {
	f.Add("id,label,split\na,x,train\nb,y,test\n", "id,feature,value\na,w,2\nz,w,1\n", uint8(0))
	f.Add("a x\nb y\n", "node_id,p,q\na,1,red\nc,0,red\n", uint8(1))
	f.Add("", "a,w\n", uint8(1))
	folder := files{"edges.csv": cleanEdges}.save(f)
	f.Fuzz(func(t *testing.T, labels, features string, flags uint8) {
		files{"labels.csv": labels, "features.csv": features, "nodes.csv": cleanNodes}.saveIn(t, folder)
		if labels == "" {
			os.Remove(filepath.Join(folder, "labels.csv"))
		}
		if flags < 128 {
			os.Remove(filepath.Join(folder, "nodes.csv"))
		}
		survives(t, folder, "", flags)
	})
}

// FuzzSideTables varies what is read beside a graph: added labels, a list of ids, an audit, and a condition.
func FuzzSideTables(f *testing.F) {
	f.Add("id,label\nc,x\n", ">=3")
	f.Add("a\nb\n", "=north")
	f.Add("a x\n", "<2024-05")
	folder, beside := tables(cleanNodes, cleanEdges).save(f), f.TempDir()
	path := filepath.Join(beside, "side.csv")
	g, _, err := Read(f.Context(), folder, Options{})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text, condition string) {
		files{"side.csv": text}.saveIn(t, beside)
		options := Options{MaxMemory: 16 << 20}
		for _, among := range []string{path, "age" + condition, "region" + condition} { // never a path of the fuzzer's making
			if nodes, _, err := options.Select(t.Context(), folder, g, among); err == nil && len(nodes) != g.Nodes() {
				t.Fatalf("%q selects among %d nodes", among, len(nodes))
			}
		}
		Options{}.ReadTable(t.Context(), path, "id", "label")
		options.AddLabels = []string{path}
		if added, _, err := Read(t.Context(), folder, options); err == nil && added.Validate() != nil {
			t.Fatal(added.Validate())
		}
	})
}

func FuzzPublished(f *testing.F) {
	var folders, names []string
	for _, layout := range []files{linqs, geomGCN, tu, ogb} {
		for _, name := range slices.Sorted(maps.Keys(layout)) {
			f.Add(uint8(len(names)), layout[name], uint8(0))
			folders, names = append(folders, layout.save(f)), append(names, name)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, text string, flags uint8) {
		i := int(which) % len(names)
		files{names[i]: text}.saveIn(t, folders[i])
		survives(t, folders[i], "", flags)
	})
}

func FuzzFeatureMap(f *testing.F) {
	fuzzFile(f, tables(cleanNodes, cleanEdges), "features.json", `{"a": [3, 17.0, 3], "b": {"w": 2.5, "v": null}, "c": null}`, `{"z": ["x"]}`)
}

func FuzzGML(f *testing.F) {
	fuzzFile(f, nil, "graph.gml", gml, content(f, "testdata/networkx.gml"))
}

func FuzzGraphML(f *testing.F) {
	fuzzFile(f, nil, "graph.graphml", graphML, content(f, "testdata/networkx.graphml"))
}

func FuzzParquet(f *testing.F) {
	for _, writer := range []string{"arrow", "polars", "duckdb", "spark", "indexed", "coded"} {
		f.Add(content(f, "testdata/writers/"+writer+".parquet"), uint8(4))
	}
	fuzzFile(f, nil, "nodes.parquet", content(f, "testdata/types.parquet"), content(f, "testdata/parquet/nodes.parquet"),
		content(f, "testdata/nested.parquet"), content(f, "testdata/frame/int96.parquet"), content(f, "testdata/frame/groups.parquet"))
}

// FuzzNumPy varies one array of an archive, since the checksum would stop any
// change to the archive itself.
func FuzzNumPy(f *testing.F) {
	type member struct {
		name    string
		archive files
	}
	var members []member
	for _, path := range []string{"dense", "sparse", "geometric"} {
		archive := unzip(f, content(f, "testdata/"+path+".npz"))
		for _, name := range slices.Sorted(maps.Keys(archive)) {
			f.Add(uint8(len(members)), archive[name], uint8(0))
			members = append(members, member{name, archive})
		}
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, which uint8, array string, flags uint8) {
		m := members[int(which)%len(members)]
		archive := maps.Clone(m.archive)
		archive[m.name] = array
		files{"graph.npz": zipped(archive)}.saveIn(t, folder)
		survives(t, folder, "graph.npz", flags)
	})
}

func unzip(t testing.TB, packed string) files {
	archive, err := zip.NewReader(strings.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	members := files{}
	for _, member := range archive.File {
		text, err := fs.ReadFile(archive, member.Name)
		if err != nil {
			t.Fatal(err)
		}
		members[member.Name] = string(text)
	}
	return members
}

func zipped(members files) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range members {
		w, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
		io.WriteString(w, text)
	}
	archive.Close()
	return packed.String()
}
