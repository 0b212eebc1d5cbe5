package app

import (
	"bufio"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/cmd/internal/text"
)

const appHelp = `{{.Usage}}

{{bold "Usage"}}
  ballast COMMAND [ARGUMENTS] [flags]
  ballast --version

{{bold "Commands"}}
{{range .VisibleCommands}}  {{.Name}}	{{.Usage}}
{{end}}
{{bold "Examples"}}
  ballast demo
  ballast train my-graph -o my.model
  ballast predict my.model my-graph -o predictions.csv

Here my-graph is a folder with nodes.csv (id, label and any features) and
edges.csv (source, target). For a command's flags, run 'ballast help COMMAND'.
`

// commandHelp lists the flags as they are declared; VisibleFlagCategories would sort them.
const commandHelp = `{{.Usage}}.

{{bold "Usage"}}
  {{synopsis .}}
{{range split .Description "\n\n"}}{{with fields .}}
{{wrap (join . " ") 0}}
{{end}}{{end}}
{{bold "Examples"}}
{{range split .UsageText "\n"}}  {{trim .}}
{{end}}{{$category := ""}}{{range .VisibleFlags}}{{if ne .GetCategory $category}}{{$category = .GetCategory}}
{{bold $category}}
{{end}}  {{printf "%-23s" (signature .)}} {{wrap (explanation .) 26}}
{{end}}`

func helpCommand(s *state) *cli.Command {
	return &cli.Command{
		Name: "help", ArgsUsage: "[COMMAND]",
		Usage:     "List the commands, or describe one",
		UsageText: "ballast help train",
		Action: func(c *cli.Context) error {
			name := c.Args().First()
			if name == "" {
				return s.printHelp(appHelp, c.App)
			}
			if command := c.App.Command(name); command != nil {
				return s.printHelp(commandHelp, command)
			}
			return unknownCommand(c.App, name)
		},
	}
}

func (s *state) printHelp(template string, topic any) error {
	page := text.Page{Styled: text.CanStyle(s.screen)}
	w := bufio.NewWriter(s.screen) // which keeps the first error
	cli.HelpPrinterCustom(w, template, topic, map[string]any{
		"wrapAt": func() int { return text.Width }, "bold": page.Bold, "split": strings.Split, "fields": strings.Fields,
		"synopsis": synopsis, "signature": signature, "explanation": explanation,
	})
	return w.Flush()
}

func synopsis(command *cli.Command) string {
	line := strings.TrimSpace("ballast " + command.Name + " " + command.ArgsUsage)
	if command.Flags != nil {
		line += " [flags]"
	}
	return line
}

// signature returns a flag as in "-o, --output FILE".
func signature(flag cli.DocGenerationFlag) string {
	line := longName(flag) + " " + strings.Split(flag.GetUsage(), "`")[1]
	for _, letter := range flag.Names()[1:] {
		line = "-" + letter + ", " + line
	}
	return line
}

func explanation(flag cli.DocGenerationFlag) string {
	_, help, _ := strings.Cut(flag.GetUsage(), "` ")
	return help
}
