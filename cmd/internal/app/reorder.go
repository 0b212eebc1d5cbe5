package app

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

// reorder rewrites a command line as the command, its flags, "--" and its
// arguments, because urfave/cli stops reading flags at the first argument.
func (s *state) reorder(app *cli.App, line []string) ([]string, error) {
	at := slices.IndexFunc(line, func(word string) bool { return app.Command(word) != nil })
	switch {
	case at != 0 && len(line) > 0 && !isFlag(line[0]):
		return nil, unknownCommand(app, line[0])
	case at >= 0: // flags may come first, as in "ballast --json inspect DATA"
		s.command = app.Command(line[at])
		return flagsFirst(s.command, slices.Concat(line[:at], line[at+1:]))
	case len(line) == 0 || slices.ContainsFunc(line, asksForHelp):
		return []string{"help"}, nil
	}
	return nil, usage("there is no command beside %s", line[0])
}

// flagsFirst gives each flag its long name, since urfave/cli refuses -o beside --output.
func flagsFirst(command *cli.Command, words []string) ([]string, error) {
	line, arguments := []string{command.Name}, []string{"--"}
	for at := 0; at < len(words); at++ {
		name, value, joined := strings.Cut(words[at], "=")
		flag := findFlag(command, name)
		switch {
		case words[at] == "--":
			return slices.Concat(line, arguments, words[at+1:]), nil
		case asksForHelp(words[at]):
			return []string{"help", command.Name}, nil
		case !isFlag(words[at]):
			arguments = append(arguments, words[at])
		case flag == nil:
			nearest := cli.SuggestFlag(command.Flags, strings.ToLower(strings.TrimLeft(name, "-")), false)
			return nil, usage("%s has no flag %s%s", command.Name, name, didYouMean(name, nearest))
		case joined && !flag.TakesValue() && !isBool(value):
			return nil, invalidValue(value, longName(flag), errors.New("must be true or false"))
		case joined:
			line = append(line, longName(flag)+"="+value)
		case !flag.TakesValue():
			line = append(line, longName(flag))
		case at+1 == len(words) || (strings.HasPrefix(words[at+1], "--") && findFlag(command, words[at+1]) != nil):
			return nil, usage("%s needs a value: %s", name, signature(flag))
		default:
			at++
			line = append(line, longName(flag), words[at])
		}
	}
	return slices.Concat(line, arguments), nil
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

func isBool(word string) bool {
	_, err := strconv.ParseBool(word)
	return err == nil
}

func asksForHelp(word string) bool { return word == "--help" || word == "-h" }

func longName(flag cli.Flag) string { return "--" + flag.Names()[0] }

// findFlag returns the flag that a word such as "--output" or "-o" names, or nil.
func findFlag(command *cli.Command, word string) cli.DocGenerationFlag {
	for _, flag := range command.Flags {
		if isFlag(word) && slices.Contains(flag.Names(), strings.TrimLeft(word, "-")) {
			return flag.(cli.DocGenerationFlag)
		}
	}
	return nil
}
