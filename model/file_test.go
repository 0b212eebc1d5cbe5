package model

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/quick"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/graphtest"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

func saved(t testing.TB, m *Model) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// withChecksum makes a file with a good checksum around any body.
func withChecksum(version int, body string) []byte {
	content := fmt.Appendf(nil, headerFormat+"%s\n", version, body)
	return fmt.Appendf(content, "sha256 %x\n", sha256.Sum256(content))
}

var update = flag.Bool("update", false, "write the fixture of the newest format again, unless that is released")

const newestReleased = 3

// remade returns the model that today's code makes of some parts, with every field of the record set.
func remade(t *testing.T, parts Parts) *Model {
	g := graphtest.Motley(t, 1)
	g.Times, g.Reading.Added = make([]float64, g.Nodes()), []string{g.IDs[slices.Index(g.Splits, data.Train)]}
	g.Aggregates = []data.NumberColumn{{Name: "card: other rows", Values: g.Numbers[1].Values}}
	g.Times[slices.Index(g.Splits, data.Test)] = 1
	g.Numbered = true
	g.Splits[len(g.Splits)-1], g.Splits[len(g.Splits)-2] = data.Copy, data.NoSplit
	m, err := NewWithTestNodes(parts, g)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func writeNewestFixture(t *testing.T) {
	before, err := Load(bytes.NewReader(read(t, fmt.Sprintf("testdata/format%d.model", newestReleased))))
	if err != nil {
		t.Fatal(err)
	}
	m := remade(t, before.parts)
	probabilities, err := json.Marshal(predict(t, m, asIfReadFor(m, graphtest.Motley(t, 1)), Options{}).Probabilities)
	name := fmt.Sprint("testdata/format", newestReleased+1)
	if err := errors.Join(err, os.WriteFile(name+".model", saved(t, m), 0o666), os.WriteFile(name+".json", probabilities, 0o666)); err != nil {
		t.Fatal(err)
	}
}

// Each fixture holds every field of its format, and the probabilities that it
// gave for graphtest.Motley(1) when it was written. Once released, neither may be rewritten.
func TestEveryFormatStillOpensWhole(t *testing.T) {
	if *update && len(migrations) > newestReleased {
		writeNewestFixture(t)
	}
	for version := 1; version <= len(migrations); version++ {
		file := read(t, fmt.Sprintf("testdata/format%d.model", version))
		m, err := Load(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		var want []float64
		if err := json.Unmarshal(read(t, fmt.Sprintf("testdata/format%d.json", version)), &want); err != nil {
			t.Fatal(err)
		}
		if got := predict(t, m, asIfReadFor(m, graphtest.Motley(t, 1)), Options{}).Probabilities; !floats.EqualApprox(got, want, 1e-4) {
			t.Errorf("format %d predicts %v, not %v", version, got, want)
		}
		if !bytes.Equal(saved(t, m), file) || !bytes.HasSuffix(file, []byte(m.Hash()+"\n")) {
			t.Errorf("format %d loses its bytes or its hash", version)
		}
		if version == len(migrations) && !bytes.Equal(saved(t, remade(t, m.parts)), file) {
			t.Errorf("format %d is written differently: once it is released, a change to the file needs a new format", version)
		}
	}
}

// A file that today's code would write differently stands for an older format.
func TestALoadedModelKeepsTheHashOfItsFile(t *testing.T) {
	body := strings.Split(string(read(t, "testdata/format1.model")), "\n")[1]
	file := withChecksum(1, strings.Replace(body, `"omega":`, `"omega": `, 1))
	m, err := Load(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.HasSuffix(file, []byte(m.Hash()+"\n")) || !bytes.Equal(saved(t, m), file) {
		t.Errorf("the hash is %s, and the file ends %q", m.Hash(), file[len(file)-65:])
	}
}

func TestSavingLosesNothing(t *testing.T) {
	m := randomModel(t, graphtest.Motley(t, 2))
	file := saved(t, m)
	if !bytes.HasSuffix(file, []byte(m.Hash()+"\n")) {
		t.Errorf("the file does not end with the hash %s", m.Hash())
	}
	loaded, err := Load(bytes.NewReader(bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n"))))
	if err != nil || !bytes.Equal(saved(t, loaded), file) || !reflect.DeepEqual(loaded, m) {
		t.Errorf("the model changed, with the error %v", err)
	}
}

// Random values reach every field, so one that the file lacks is noticed.
func TestTheFileHoldsEveryField(t *testing.T) {
	asJSON := func(value any) []byte {
		text, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	var parts Parts
	fill(reflect.ValueOf(&parts).Elem(), rand.New(rand.NewSource(1)))
	linear := parts
	parts.Linear = &linear
	loaded, err := fromFormat3(asJSON((&Model{parts: parts}).toFormat3()))
	if err != nil || !bytes.Equal(asJSON(loaded.parts), asJSON(parts)) {
		t.Errorf("a field of Parts does not survive the file (%v)", err)
	}
}

// fill gives everything but pointers and interfaces a random value that is not zero.
func fill(v reflect.Value, random *rand.Rand) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
	case reflect.Struct:
		for at := range v.NumField() {
			fill(v.Field(at), random)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), random)
	default:
		for v.IsZero() {
			value, _ := quick.Value(v.Type(), random)
			v.Set(value)
		}
	}
}

func TestAModelIgnoresLaterChangesToItsParts(t *testing.T) {
	g := graphtest.Motley(t, 1)
	parts := randomModel(t, g).parts
	m, err := New(parts, g)
	if err != nil {
		t.Fatal(err)
	}
	parts.Omega[0], parts.Template.Recipe.Numbers[0].Mean = 99, 99
	if m.Omega()[0] == 99 || m.Template().Recipe.Numbers[0].Mean == 99 {
		t.Error("the model changed, and its hash did not")
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	file := read(t, "testdata/format1.model")
	refused := func(content []byte, want error) {
		t.Helper()
		if _, err := Load(bytes.NewReader(content)); !errors.Is(err, want) {
			t.Errorf("%.40q gave the error %v, not %v", content, err, want)
		}
	}
	refused(nil, ErrNotModel)
	refused([]byte("id,label\n1,a\n"), ErrNotModel)
	refused([]byte("ballast model 999\n"), ErrNewer)
	for at := len("ballast model 1\n"); at < len(file); at += 211 {
		refused(file[:at], ErrDamaged)
		altered := bytes.Clone(file)
		altered[at] ^= 1
		refused(altered, ErrDamaged)
	}
	body := strings.Split(string(file), "\n")[1]
	for _, change := range [][2]string{{`"omega":[`, `"omega":[1,`}, {`"kappa":0.1`, `"kappa":0`}, {`"hops":2`, `"hops":-1`}, {`"modulus"`, `"unknown"`}, {`"loadings":[`, `"loadings":[1,`}} {
		refused(withChecksum(1, strings.Replace(body, change[0], change[1], 1)), ErrDamaged)
	}
}

// FuzzLoad gets past the checksum, and requires a model that loads to predict
// finite probabilities or refuse the graph.
func FuzzLoad(f *testing.F) {
	f.Add(`{"template":{"classes":["c0","c1"],"edge_types":[{"name":"pays","directed":true}],"modulus":0.5,"hops":1,` +
		`"recipe":{"counts":[{"name":"word1","rarity":2}],"themes":[{"loadings":[1],"mean":0.5}],"number_scale":1,` +
		`"numbers":[{"name":"x","mean":0,"deviation":1,"bends":[1]}]}},"omega":[1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5],` +
		`"kappa":1,"temperature":1,"evidence":true,"training":{"gamma":0.3,"structures":1,"class_counts":[1,1]},"used":{"train":"AAAAAAAAAAA="}}`)
	f.Add("{}")
	f.Add(strings.Split(string(read(f, "testdata/format2.model")), "\n")[1])
	g := graphtest.Motley(f, 1)
	f.Fuzz(func(t *testing.T, body string) {
		Load(strings.NewReader(body))
		m, err := Load(bytes.NewReader(withChecksum(1, body)))
		if err != nil {
			m, err = Load(bytes.NewReader(withChecksum(2, body)))
		}
		if err != nil {
			return
		}
		if again, err := Load(bytes.NewReader(saved(t, m))); err != nil || again.Hash() != m.Hash() {
			t.Fatalf("it does not survive saving: %v", err)
		}
		p, err := m.Predict(t.Context(), g, Options{Workers: 1})
		if err != nil {
			return
		}
		p.Drift()
		if !seq.Finite(p.Probabilities...) {
			t.Fatalf("the probabilities are %v", p.Probabilities)
		}
	})
}
