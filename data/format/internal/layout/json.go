package layout

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

var errNotFeatureMap = errors.New(`expected a JSON map from node ids to features, such as {"a": [3, 17]} or {"a": {"word": 2}}`)

// featureMap reads a JSON map from each node's id to its features: a list of
// those that it has, or a map of their values.
type featureMap struct {
	table   *table.Table
	decoder *json.Decoder
	read    newlines // by the decoder, which reads ahead
	visit   table.Visitor

	listed, repeated int // entries of lists
}

func openFeatureMap(set *table.Dataset, path string) (*table.Table, error) {
	text, err := set.OpenText(path)
	if err != nil {
		return nil, err
	}
	m := featureMap{table: set.NewTable(path, "features", "id", "feature", "value")}
	m.decoder = json.NewDecoder(io.TeeReader(text, &m.read))
	m.decoder.UseNumber()
	m.table.Scan = func(visit table.Visitor) error {
		m.visit = visit
		err := m.readNodes()
		if err == io.EOF || err == io.ErrUnexpectedEOF {
			err = input.Damaged(io.ErrUnexpectedEOF)
		}
		if _, malformed := errors.AsType[*json.SyntaxError](err); malformed {
			err = fmt.Errorf("the JSON is malformed (%w); it has no NaN or Infinity, so write null for a missing value", err)
		}
		return m.table.At(m.line(), err)
	}
	return m.table, nil
}

func (m *featureMap) line() int {
	var ahead newlines
	_, _ = io.Copy(&ahead, m.decoder.Buffered()) // cannot fail
	return int(m.read-ahead) + 1
}

func (m *featureMap) readNodes() error {
	if token, err := m.decoder.Token(); token != json.Delim('{') {
		return cmp.Or(err, errNotFeatureMap)
	}
	var seen naming.Index
	for nodes := 0; m.decoder.More(); nodes++ {
		id, err := m.scalar()
		if err != nil {
			return err
		}
		if int(seen.Code(id)) != nodes {
			return fmt.Errorf("the id %s is repeated; keep one entry for each node", input.Quote(id))
		}
		if err := m.readFeatures(id); err != nil {
			return err
		}
	}
	if _, err := m.decoder.Token(); err != nil {
		return err
	}
	if _, err := m.decoder.Token(); err != io.EOF {
		return errors.New("something follows the map; the file must hold one JSON object")
	}
	if m.repeated*3 > m.listed {
		return m.table.Errorf(0, "its lists repeat their entries, like vectors of values; list only the features that a node has, or give the vectors as a table")
	}
	m.table.Rows += m.repeated
	m.table.Merged = m.repeated
	return nil
}

func (m *featureMap) readFeatures(id []byte) error {
	token, err := m.decoder.Token()
	switch token {
	case nil:
		return err
	case json.Delim('['):
		err = m.readList(id)
	case json.Delim('{'):
		err = m.readValues(id)
	default:
		err = errNotFeatureMap
	}
	if err == nil {
		_, err = m.decoder.Token() // the closing bracket
	}
	return err
}

func (m *featureMap) readList(id []byte) error {
	var features [][]byte
	for m.decoder.More() {
		feature, err := m.scalar()
		if err != nil {
			return err
		}
		if value, isNumber := number.ParsePlain(feature, '.'); isNumber && bytes.ContainsAny(feature, ".eE") {
			feature = table.Float64.AppendText(nil, table.AppendFloat(nil, value))
			if naming.Whole(feature) < 0 {
				return fmt.Errorf("%v is not the index of a feature; list the features that a node has, or give vectors as a table", value)
			}
		}
		features = append(features, feature)
		if len(features) > input.MaxLineBytes/8 {
			return fmt.Errorf("the list is longer than the limit of %d entries", input.MaxLineBytes/8)
		}
	}
	slices.SortFunc(features, bytes.Compare)
	distinct := slices.CompactFunc(features, bytes.Equal)
	m.listed += len(features)
	m.repeated += len(features) - len(distinct)
	line := m.line()
	for _, feature := range distinct {
		if err := m.visit(line, [][]byte{id, feature, {'1'}}); err != nil {
			return err
		}
	}
	return nil
}

func (m *featureMap) readValues(id []byte) error {
	for m.decoder.More() {
		feature, err := m.scalar()
		if err != nil {
			return err
		}
		value, err := m.scalar()
		if err != nil {
			return err
		}
		if err := m.visit(m.line(), [][]byte{id, feature, value}); err != nil {
			return err
		}
	}
	return nil
}

// scalar returns the text of the next value, which must not be a list or a map.
func (m *featureMap) scalar() ([]byte, error) {
	token, err := m.decoder.Token()
	if _, isBracket := token.(json.Delim); isBracket {
		return nil, errNotFeatureMap
	} else if err != nil || token == nil {
		return nil, err
	}
	return table.Trim([]byte(fmt.Sprint(token))), nil
}

// newlines counts the line ends that are written to it.
type newlines int

func (n *newlines) Write(text []byte) (int, error) {
	*n += newlines(bytes.Count(text, []byte{'\n'}))
	return len(text), nil
}
