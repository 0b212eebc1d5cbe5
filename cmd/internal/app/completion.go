package app

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
)

// completeCommand is the hidden command that the shells' scripts call, with the
// words so far. When it offers nothing, they offer the names of files.
const completeCommand = "__complete"

var completionScripts = map[string]string{
	"bash": `_ballast() {
  local IFS=$'\n'
  COMPREPLY=($("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _ballast ballast
`,
	"zsh": `_ballast() {
  local -a offers
  offers=(${(f)"$(ballast __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#offers )); then compadd -a offers; else _files; fi
}
compdef _ballast ballast
`,
	"fish": `function __ballast_offers
    set -l word (commandline -ct)
    ballast __complete (commandline -opc)[2..] "$word" 2>/dev/null
end
complete -c ballast -f -n 'count (__ballast_offers) >/dev/null' -a '(__ballast_offers)'
`,
}

func completionCommand(s *state) *cli.Command {
	return &cli.Command{
		Name: "completion", ArgsUsage: "SHELL",
		Usage:       "Print the script that completes commands and flags in a shell",
		Description: "SHELL is bash, zsh or fish. Put its line from below in the shell's start-up file.",
		UsageText: `eval "$(ballast completion bash)"
			eval "$(ballast completion zsh)"
			ballast completion fish | source`,
		Action: func(*cli.Context) error {
			_, err := io.WriteString(s.stdout, completionScripts[strings.ToLower(s.argument(0))])
			return err
		},
	}
}

// runCompletion has urfave/cli call the BashComplete of the command that is being
// typed. It holds the other words back, since a "--" would run that command.
func (s *state) runCompletion(app *cli.App, line []string) error {
	s.typed = line
	app.EnableBashCompletion = true
	request := []string{app.Name}
	if len(line) > 2 && app.Command(line[1]) != nil {
		request = append(request, line[1])
	} else if len(line) != 2 {
		return nil
	}
	return app.Run(append(request, longName(cli.BashCompletionFlag)))
}

// complete prints the ways to finish the last word, one to a line. The library's
// default offers no values, and would complete --label to --labels.
func (s *state) complete(c *cli.Context) {
	previous, last := s.typed[len(s.typed)-2], s.typed[len(s.typed)-1]
	var offers []string
	flag := findFlag(c.Command, previous)
	switch {
	case previous == completeCommand, previous == "help" && c.Command.Name == "help":
		for _, command := range c.App.VisibleCommands() {
			offers = append(offers, command.Name)
		}
	case flag != nil && flag.TakesValue():
		if generic, ok := flag.(*cli.GenericFlag); ok {
			offers = generic.Destination.(*parser).choices
		}
	case strings.HasPrefix(last, "-"):
		for _, flag := range append([]cli.Flag{cli.HelpFlag}, c.Command.VisibleFlags()...) {
			offers = append(offers, longName(flag))
		}
	default:
		offers = argumentChoices[c.Command.Name]
	}
	for _, offer := range offers {
		if strings.HasPrefix(offer, last) {
			fmt.Fprintln(c.App.Writer, offer)
		}
	}
}
