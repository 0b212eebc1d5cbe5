package app

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/ballast-ml/ballast/data/fetch"
)

func fetchCommand(s *state) *cli.Command {
	var options fetch.Options
	setTimeout := func(value string) (err error) {
		options.Timeout, err = time.ParseDuration(value)
		if err != nil || options.Timeout <= 0 {
			return errors.New("must be a time such as 30s or 10m")
		}
		return nil
	}
	return &cli.Command{
		Name: "fetch", ArgsUsage: "NAME",
		Usage: "Download a public data set",
		Description: "NAME is " + strings.Join(fetch.Names(), " or ") + `. The data set is downloaded once, from its publisher.
			Its folder goes to standard output, and the credit to standard error.`,
		UsageText: `ballast fetch cora
			ballast train "$(ballast fetch cora)" -o cora.model`,
		Flags: slices.Concat(
			category("Downloading",
				stringFlag(&options.URL, "url URL", "the archive at a mirror"),
				stringFlag(&options.Cache, "cache DIR", "where to keep data sets (default ballast in your cache folder)"),
				parsedFlag("timeout TIME", "for the whole download (default 10m)", setTimeout),
				sizeFlag(&options.MaxBytes, "max-size SIZE", "of the archive, and of its content (default 256MiB)"),
			),
			s.generalFlags(),
		),
		Action: func(*cli.Context) error {
			task := s.Begin("downloading")
			options.Progress = func(received, total int64) {
				if total > 0 {
					task.Report(float64(received)/float64(total), "")
				}
			}
			result, err := fetch.Get(s.ctx, strings.ToLower(s.argument(0)), options)
			task.End()
			if err != nil {
				return err
			}
			if s.json {
				return writeJSON(s.stdout, result)
			}
			defer s.Note("%s", result.Credit)
			_, err = fmt.Fprintln(s.stdout, result.Folder)
			return err
		},
	}
}
