package format

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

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
		{name: "not named", files: tables(in(charmap.ISO8859_2, polish), oneEdge), graph: "a £ód¼; b Kraków; a-b", note: "Windows-1252|--encoding"},
		{name: "GraphML", files: files{"g.graphml": declared}, options: latin2, graph: "m a < b size=2; n Łódź; o Łódź; m-n; m-o"},
		{name: "GraphML, not named", files: files{"g.graphml": declared}, refusal: "ISO-8859-2|--encoding"},
		{name: "unknown", files: tables(polish, oneEdge), options: Options{Encoding: "polish"}, refusal: `--encoding "polish"|iso-8859-2`},
		{name: "known but not decodable", files: tables(polish, oneEdge), options: Options{Encoding: "iso-2022-kr"}, refusal: `--encoding "iso-2022-kr"`},
	})
}

func TestNamedEncodingIsNotStored(t *testing.T) {
	g, report := tables("id,label\na,\xe9\nb,y\n", oneEdge).read(t, Options{Encoding: "latin2"})
	if !reflect.ValueOf(g.Reading).IsZero() || len(report.Notes) > 0 {
		t.Errorf("the reading is %+v, and the notes %q", g.Reading, report.Notes)
	}
}

func TestReadTableInNamedEncoding(t *testing.T) {
	path := filepath.Join(files{"audit.csv": "id,label\na,\xa3\xf3d\xbc\n"}.save(t), "audit.csv")
	for name, want := range map[string]string{"iso-8859-2": "Łódź", "": "£ód¼"} {
		got, err := Options{Encoding: name}.ReadTable(t.Context(), path, "label")
		if err != nil || !reflect.DeepEqual(got.Rows, []Row{{2, []string{want}}}) {
			t.Errorf("in %q, read %+v, %v; want %s", name, got, err, want)
		}
	}
	_, err := Options{Encoding: "polish"}.ReadTable(t.Context(), path, "label")
	if err == nil || !strings.Contains(err.Error(), `--encoding "polish"`) {
		t.Errorf("the error is %v", err)
	}
}
