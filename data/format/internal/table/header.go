package table

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ballast-ml/ballast/data/internal/naming"
)

// Role is the use made of a column.
type Role string

// The roles. A report shows all but the last two, which only a
// header's convention gives.
const (
	RoleID         Role = "id"
	RoleLabel      Role = "label"
	RoleSplit      Role = "split"
	RoleGraph      Role = "graph"
	RoleNumber     Role = "number"
	RoleCategory   Role = "category"
	RoleCount      Role = "count"
	RoleText       Role = "text"
	RoleDate       Role = "date"
	RoleLink       Role = "link"
	RoleKey        Role = "key"
	RoleTime       Role = "time"
	RoleSource     Role = "source"
	RoleTarget     Role = "target"
	RoleEdgeType   Role = "edge type"
	RoleEdgeWeight Role = "edge weight"
	RoleDirection  Role = "direction"
	RoleFeature    Role = "feature name"
	RoleValue      Role = "feature value"
	RoleIgnored    Role = "ignored"
	RoleNodeType   Role = "node type" // ignored in a node table, the type in an edge table
	RoleCaption    Role = "caption"
)

// The keys of the column names that are recognised, best first.
var (
	IDKeys       = []string{"id", "nodeid", "node", "vertex", "name"}
	RowIndexKeys = []string{"", "index", "level0"} // an id as a last resort, never a feature
	LabelKeys    = []string{"label", "class", "target", "y"}
	SplitKeys    = []string{"split"}
	GraphKeys    = []string{"graph", "graphid"}
	MaskKeys     = []string{"trainmask", "valmask", "testmask"}

	SourceKeys   = []string{"source", "from", "src", "sourceid", "fromid", "fromnodeid", "node1", "id1", "u", "start"}
	TargetKeys   = []string{"target", "to", "dst", "targetid", "toid", "tonodeid", "node2", "id2", "v", "end"} // pairs with SourceKeys
	EdgeTypeKeys = []string{"edgetype", "relation", "relationship", "type"}
	WeightKeys   = []string{"weight", "edgeweight"}

	FeatureKeys = []string{"feature", "featureid", "featurename", "word", "term", "token", "variable", "attribute"}
	ValueKeys   = []string{"value", "count", "weight"}
)

// QualifiedID matches a name such as "user_id", "Account ID" or "txId".
var QualifiedID = regexp.MustCompile(`\pL([-_. ](?i:id)|\p{Ll}I[dD])$`)

// conventions holds the special headings of Neo4j and Neptune.
var conventions = map[string]Role{
	":id": RoleID, ":label": RoleNodeType, ":start_id": RoleSource, ":end_id": RoleTarget, ":type": RoleEdgeType, ":ignore": RoleIgnored,
	"~id": RoleID, "~label": RoleNodeType, "~from": RoleSource, "~to": RoleTarget,
}

// kinds holds their types, with the kind of feature that each declares, if any.
var kinds = map[string]Role{
	":int": RoleNumber, ":long": RoleNumber, ":float": RoleNumber, ":double": RoleNumber, ":byte": RoleNumber, ":short": RoleNumber,
	":string": RoleCategory, ":char": RoleCategory,
	":bool": "", ":boolean": "", ":date": "", ":datetime": "", ":localdatetime": "", ":time": "", ":localtime": "", ":duration": "", ":point": "",
}

var (
	typedHeading = regexp.MustCompile(`^(.*?)(:[A-Za-z_]+)(\[\])?(\(.*\))?(\{.*\})?(\[\])?$`)
	unnamed      = regexp.MustCompile(`^(Unnamed: ?\d+(\.\d+)?|\.\.\.\d+|__index_level_\d+__)$`)
	namedIndex   = regexp.MustCompile(`^(__\w*(index|order)\w*__)$`) // such as Dask's __null_dask_index__
)

// Header is what a heading says of its column.
type Header struct {
	Heading    string // as written
	Name, Key  string
	Space      string // of Neo4j's ids, if it names one
	Convention Role   // the role that it declares, if any
	Kind       Role   // RoleNumber, RoleCategory, RoleCount, RoleText or RoleDate, if declared
	Index      bool   // of a DataFrame, and so no feature
	Duration   bool   // its numbers are seconds
	Zoned      bool   // its times are stored as instants, and not as a clock showed them
}

// ParseHeader interprets a heading, such as "age", "age:int" or "account:ID(Bank)".
func ParseHeader(heading string) Header {
	h := Header{Heading: heading, Name: norm.NFC.String(heading), Index: namedIndex.MatchString(heading)}
	if strings.HasPrefix(heading, "~") {
		h.Convention = conventions[strings.ToLower(heading)]
	} else if unnamed.MatchString(heading) {
		h.Name = ""
	} else if parts := typedHeading.FindStringSubmatch(h.Name); parts != nil {
		suffix := strings.ToLower(parts[2])
		h.Convention = conventions[suffix]
		kind, isType := kinds[suffix]
		if isType || h.Convention != "" { // otherwise the colon is part of the name
			h.Name = cmp.Or(strings.TrimSpace(parts[1]), h.Name)
		}
		if h.Convention != "" {
			h.Space = strings.Trim(parts[4], "() ")
		}
		if parts[3]+parts[6] == "" { // not an array
			h.Kind = kind
		}
	}
	h.Key = naming.Key(h.Name)
	return h
}

// Vocabulary is a set of keys.
type Vocabulary map[string]bool

// NewVocabulary returns the keys of the names that are not empty.
func NewVocabulary(lists ...[]string) Vocabulary {
	known := Vocabulary{}
	for _, name := range slices.Concat(lists...) {
		if name != "" {
			known[naming.Key(name)] = true
		}
	}
	return known
}
