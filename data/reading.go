package data

import "github.com/ballast-ml/ballast/data/aggregate"

// Reading holds the choices that turn files into a graph. Its zero value
// recognises columns by their names. A model stores the Reading of its
// training data, so that later data is understood in the same way.
//
// Beside each field is its flag in the ballast command, which is the name that
// the readers' messages use.
type Reading struct {
	Directed bool `json:"directed,omitempty"` // --directed

	// Each of these names a column, in any letter case.
	ID         string   `json:"id,omitempty"`          // --id
	Label      string   `json:"label,omitempty"`       // --label
	Split      string   `json:"split,omitempty"`       // --split
	Example    string   `json:"example,omitempty"`     // --graph: which of many graphs a node is in
	Source     string   `json:"source,omitempty"`      // --source
	Target     string   `json:"target,omitempty"`      // --target
	EdgeType   string   `json:"edge_type,omitempty"`   // --edge-type
	EdgeWeight string   `json:"edge_weight,omitempty"` // --edge-weight
	Ignore     []string `json:"ignore,omitempty"`      // --ignore, repeatable

	// Numeric and Categorical fix the kind of a feature column, which is
	// otherwise inferred from its values.
	Numeric     []string `json:"numeric,omitempty"`     // --numeric, repeatable
	Categorical []string `json:"categorical,omitempty"` // --categorical, repeatable

	// Counts names the node columns that are kept as sparse counts. A reader
	// adds those it finds: many columns that are mostly zero.
	Counts []string `json:"counts,omitempty"` // --counts, repeatable

	// Decimal is the decimal mark of text tables, "." or ",". If it is empty,
	// a reader infers the mark of each column, and leaves it empty.
	Decimal string `json:"decimal,omitempty"` // --decimal MARK

	// UnlabelledAs gives this class to every node that has none. A sample of
	// such labels is not uniform.
	UnlabelledAs string `json:"unlabelled_as,omitempty"` // --unlabelled-as CLASS

	// Unlabelled lists labels, such as "unknown", that stand for no label.
	Unlabelled []string `json:"unlabelled,omitempty"` // --unlabelled CLASS, repeatable

	// SameClass maps a spelling of a class to the one that replaces it.
	SameClass map[string]string `json:"same_class,omitempty"` // --same-class OLD=NEW, repeatable

	// AddMissingNodes makes a node, without label or features, of every id
	// that is not in the node table. Otherwise rows with such ids are dropped.
	AddMissingNodes bool `json:"add_missing_nodes,omitempty"` // --add-missing-nodes

	// SplitIndex chooses among the splits of data that has several, from 0.
	SplitIndex int `json:"split_index,omitempty"` // --split-index N

	// Text names the node columns whose words are counted, and Dates those that
	// hold dates. A reader adds those it finds. A word's feature is named by [PartOf].
	Text  []string `json:"text,omitempty"` // --text, repeatable
	Dates []string `json:"dates,omitempty"`

	// DateOrder says how to read a date such as 01/02/2024 in a column whose other
	// dates do not show it: "dmy" or "mdy". A reader records an order that it finds.
	DateOrder string `json:"date_order,omitempty"` // --date-order ORDER

	// Link names the node columns by which rows that share a value are related.
	Link []string `json:"link,omitempty"` // --link, repeatable

	// Time names the column that says when each node arose. It is no feature,
	// but dates give their weekday and hour.
	Time string `json:"time,omitempty"` // --time

	// EdgeTime names the column that says when each edge arose. With Time, a reader records the
	// one that it finds: of the same name, or the only one of dates. No earlier node sees an edge.
	EdgeTime string `json:"edge_time,omitempty"` // --edge-time

	// Tables records the related tables, which format.Options names. It is a result of reading, and no choice.
	Tables []RelatedTable `json:"tables,omitempty"` // --table

	// Derived lists the aggregates, the parts of dates and the joined columns. While it is open, a reader
	// chooses them by the data; it then fixes the plan, so that later data gets the same ones.
	Derived aggregate.Plan `json:"derived,omitzero"`

	// Clocks says how each column of times was written, such as "with a zone" or "in seconds". It is a
	// result of reading, and no choice: a reader warns if later data has another form.
	Clocks map[string]string `json:"clocks,omitempty"`

	// EarlyRules is true for a model of format 1 or 2, whose features were made by other rules: in Parquet, a duration
	// is a bare count unless pandas wrote it, and any bytes that are UTF-8 are text; and a run of Katakana is one word.
	EarlyRules bool `json:"early_rules,omitempty"`

	// Spellings are a model's. A reader gives them to the same values in other spellings, as True to true.
	Spellings Spellings `json:"-"`

	// Inherited says that this began as a model's reading, so that where it differs, that is meant.
	Inherited bool `json:"-"`

	// Added lists the ids of the nodes whose labels were added for training. It is
	// a result of reading, and no choice: a model keeps only their hashes.
	Added []string `json:"-"` // --add-labels
}

// Spellings lists the names that a model has for classes, edge types and, by column, the levels of categories.
type Spellings struct {
	Classes, EdgeTypes []string
	Levels             map[string][]string
}

// Headings name the columns that were given each role, whether the [Reading] chose
// them or the reader recognised them. A role that no column has is empty.
type Headings struct {
	FromFiles bool // a [Builder] sets only EdgeWeight, if any edge was given a weight

	ID, Label, Split, Example            string
	Source, Target, EdgeType, EdgeWeight string
}

// DateOf returns the column, of Dates or of Time, of whose dates a feature is a part; or "".
func (r Reading) DateOf(feature string) string {
	if spec, _ := r.Derived.Find(feature); spec.Over == aggregate.Date {
		return spec.Key
	}
	return ""
}

// IsDerived reports whether a feature is made of a date or of a related table, and so is no column of the nodes.
func (r Reading) IsDerived(feature string) bool {
	spec, _ := r.Derived.Find(feature)
	return spec.IsFeature()
}

// PartOf names a feature that is made of a column, such as one of its words.
func PartOf(column, part string) string { return column + ": " + part }
