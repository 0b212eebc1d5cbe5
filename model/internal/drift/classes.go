package drift

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize/english"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/model/internal/lookup"
	"github.com/ballast-ml/ballast/model/internal/seq"
)

func (c Check) unknownClasses() []data.Warning {
	counts := make([]int, len(c.Graph.Classes))
	total := 0
	for node, label := range c.Labels {
		if label == lookup.Unseen {
			counts[c.Graph.Labels[node]]++
			total++
		}
	}
	if total == 0 {
		return nil
	}
	classes := c.Classes
	var named, flags []string
	for label, name := range c.Graph.Classes {
		if counts[label] == 0 {
			continue
		}
		named = append(named, fmt.Sprintf("%.80q (%d)", name, counts[label]))
		if at := slices.IndexFunc(classes, func(class string) bool { return spelledAlike(name, class) }); at >= 0 {
			flags = append(flags, "--same-class "+shellescape.Quote(name+"="+classes[at]))
		}
	}
	remedy := "if they are its classes in another spelling, use " + strings.Join(flags, " ")
	if flags == nil {
		known := seq.Map(classes, func(class string) string { return fmt.Sprintf("%.80q", class) })
		remedy = "its classes are " + listSome(known) + ", and --same-class OLD=NEW reads a label as one of them"
	}
	return []data.Warning{warning("unknown-classes", "", "the model lacks the class of %s: %s. Such a label is no evidence, and in a test it is an error; %s",
		english.Plural(total, "labelled node", ""), listSome(named), remedy)}
}

// spelledAlike reports whether two labels are one number, or one word but for capitals and spacing.
func spelledAlike(a, b string) bool {
	plain := func(label string) string {
		label = strings.NewReplacer(" ", "", "_", "").Replace(strings.ToLower(label))
		if value, err := strconv.ParseFloat(label, 64); err == nil {
			return fmt.Sprint(value)
		}
		if truth, ok := map[string]string{"true": "1", "false": "0"}[label]; ok {
			return truth
		}
		return strings.ReplaceAll(label, "-", "")
	}
	return plain(a) == plain(b)
}
