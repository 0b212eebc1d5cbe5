package app

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"
	"github.com/xrash/smetrics"

	"github.com/ballast-ml/ballast/data/fetch"
)

// usageError is a mistake on the command line.
type usageError struct{ error }

func usage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func invalidValue(value, name string, rule error) error {
	return usage("invalid value %q for %s: %v", value, name, rule)
}

// flagError returns a parser's own error, which names its flag with two dashes where package flag writes one.
func flagError(c *cli.Context, err error, _ bool) error {
	for _, flag := range c.Command.Flags {
		if generic, ok := flag.(*cli.GenericFlag); ok && generic.Destination.(*parser).refusal != nil {
			return generic.Destination.(*parser).refusal
		}
	}
	return usageError{err}
}

// argumentChoices has the commands whose argument is one of a few names.
var argumentChoices = map[string][]string{"fetch": fetch.Names(), "completion": slices.Sorted(maps.Keys(completionScripts))}

// checkArguments holds a command line to its ArgsUsage, such as "MODEL DATA -o FILE".
// DATA may be left out, because --nodes and --edges can stand in for it. A flag
// is required by being named there, as cli's Required prints to standard output.
func checkArguments(c *cli.Context) error {
	command := c.Command
	choices := argumentChoices[command.Name]
	arguments := strings.Fields(command.ArgsUsage)
	var required []string
	if at := slices.IndexFunc(arguments, isFlag); at >= 0 {
		arguments, required = arguments[:at], arguments[at:]
	}
	if c.NArg() > len(arguments) {
		return usage("%s does not expect the argument %q", command.Name, c.Args().Get(len(arguments)))
	}
	for at, name := range arguments {
		if c.Args().Get(at) == "" && name != "DATA" && !strings.HasPrefix(name, "[") {
			return usage("%s needs %s", command.Name, strings.TrimSuffix(name+": "+english.WordSeries(choices, "or"), ": "))
		}
	}
	if choices != nil && !slices.Contains(choices, strings.ToLower(c.Args().First())) {
		return invalidValue(c.Args().First(), arguments[0], notAmong(c.Args().First(), choices))
	}
	for pair := range slices.Chunk(required, 2) {
		if flag := findFlag(command, pair[0]); !c.IsSet(flag.Names()[0]) {
			return usage("%s needs %s %s: %s", command.Name, pair[0], pair[1], explanation(flag))
		}
	}
	return nil
}

func init() { cli.SuggestDidYouMeanTemplate = "%s" } // didYouMean has the wording

func unknownCommand(app *cli.App, name string) error {
	return usage("there is no command %q%s", name, didYouMean(name, cli.SuggestCommand(app.Commands, strings.ToLower(name))))
}

func notAmong(value string, choices []string) error {
	if choices[0] == "." { // marks, which need quotes to be seen
		return fmt.Errorf("must be one of %q", choices)
	}
	nearest := slices.MaxFunc(choices, func(a, b string) int { return cmp.Compare(likeness(value, a), likeness(value, b)) })
	return fmt.Errorf("must be %s%s", english.WordSeries(choices, "or"), didYouMean(value, nearest))
}

// didYouMean drops a suggestion that is far from the word, as urfave/cli's may be.
func didYouMean(word, nearest string) string {
	if nearest == "" || nearest == word || likeness(word, nearest) <= 0.8 {
		return ""
	}
	return "; did you mean " + nearest + "?"
}

func likeness(word, name string) float64 {
	return smetrics.JaroWinkler(strings.ToLower(strings.TrimLeft(word, "-")), strings.TrimLeft(name, "-"), 0.7, 4)
}
