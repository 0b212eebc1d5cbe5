package format

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/aggregate"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
)

func TestNamedEncodings(t *testing.T) {
	in := func(e encoding.Encoding, text string) string {
		text, err := e.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	const (
		polish = "id,label\na,Łódź\nb,Kraków\n"
		want   = "a Łódź; b Kraków; a-b"
	)
	accents := rows("id,label", 20_000, func(i int) string { return fmt.Sprint(i, ",Łódź") }) // some straddle two buffers
	latin2 := Options{Encoding: "ISO-8859-2"}
	declared := in(charmap.ISO8859_2, strings.NewReplacer("UTF-8", "ISO-8859-2", "plain", "Łódź").Replace(graphML))
	check(t, []example{
		{name: "Latin-2", files: tables(in(charmap.ISO8859_2, polish), oneEdge), options: latin2, graph: want},
		{name: "gzip", files: tables(gzipped(in(charmap.ISO8859_2, polish)), oneEdge), options: latin2, graph: want},
		// The second byte of ポ is a bar, and that of 表 a backslash.
		{name: "Shift JIS", files: tables(in(japanese.ShiftJIS, "id|label\na|ポ\nb|\"表\"\n"), oneEdge), options: Options{Encoding: "shift_jis"}, graph: "a ポ; b 表; a-b"},
		{name: "bytes that are also UTF-8", files: tables("id,label\na,é\nb,y\n", oneEdge), options: Options{Encoding: "latin1"}, graph: "a Ã©; b y; a-b"},
		{name: "byte-order marks win", files: tables("\ufeff"+polish, utf16LE(oneEdge)), options: latin2, graph: want},
		{name: "wrongly named", files: tables("id,label\na,\xe9\nb,y\n", oneEdge), options: Options{Encoding: "utf-8"}, graph: "a \ufffd; b y; a-b", warning: "not valid|--encoding"},
		{name: "not named", files: tables(in(charmap.ISO8859_2, polish), oneEdge), refusal: "nodes.csv, line 2|not UTF-8|--encoding"},
		{name: "far into the file", files: tables(accents+"z,caf\xe9\n", oneEdge), refusal: "nodes.csv, line 20002|--encoding"},
		{name: "cut short", files: tables(polish, oneEdge+"a,\xc5"), refusal: "edges.csv, line 3|--encoding"},
		{name: "after a byte-order mark", files: tables("\ufeff"+polish+"c,\xe9\n", oneEdge), refusal: "nodes.csv, line 4|--encoding"},
		{name: "GML", files: files{"g.gml": "graph [\nnode [ id 1 label \"\xe9\" ]\n]"}, refusal: "g.gml, line 2|--encoding"},
		{name: "JSON", files: files{"nodes.csv": polish, "edges.csv": oneEdge, "features.json": "{\"a\": [1],\n\"b\": [\"\xe9\"]}"}, refusal: "features.json, line 2|--encoding"},
		{name: "UTF-16 unmarked", files: tables(utf16LE(polish)[2:], oneEdge), refusal: "--encoding utf-16le"},
		{name: "UTF-16 named", files: tables(utf16LE(polish)[2:], utf16LE(oneEdge)[2:]), options: Options{Encoding: "utf-16le"}, graph: want},
		{name: "GraphML", files: files{"g.graphml": declared}, options: latin2, graph: "m a < b size=2; n Łódź; o Łódź; m-n; m-o"},
		{name: "GraphML, not named", files: files{"g.graphml": declared}, refusal: "g.graphml, line |--encoding"},
		{name: "unknown", files: tables(polish, oneEdge), options: Options{Encoding: "polish"}, refusal: `--encoding "polish"|iso-8859-2`},
		{name: "known but not decodable", files: tables(polish, oneEdge), options: Options{Encoding: "iso-2022-kr"}, refusal: `--encoding "iso-2022-kr"`},
	})
}

func TestNamedEncodingIsNotStored(t *testing.T) {
	g, report := tables("id,label\na,\xe9\nb,y\n", oneEdge).read(t, Options{Encoding: "latin2"})
	if !reflect.DeepEqual(g.Reading, data.Reading{Derived: aggregate.Plan{Fixed: true}}) || len(report.Notes) > 0 {
		t.Errorf("the reading is %+v, and the notes %q", g.Reading, report.Notes)
	}
}

func TestReadTableInNamedEncoding(t *testing.T) {
	path := filepath.Join(files{"audit.csv": "id,label\na,\xa3\xf3d\xbc\n"}.save(t), "audit.csv")
	got, err := Options{Encoding: "iso-8859-2"}.ReadTable(t.Context(), path, "label")
	if err != nil || !reflect.DeepEqual(got.Rows, []Row{{2, []string{"Łódź"}}}) {
		t.Errorf("read %+v, %v", got, err)
	}
	_, err = Options{Encoding: "polish"}.ReadTable(t.Context(), path, "label")
	if err == nil || !strings.Contains(err.Error(), `--encoding "polish"`) {
		t.Errorf("the error is %v", err)
	}
}
