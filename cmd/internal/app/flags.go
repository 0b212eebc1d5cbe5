package app

// These functions make urfave/cli's flags from a signature, such as "json",
// "seed N" or "output,o FILE", and a line of help.

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-ml/ballast/learn/certify/words"
	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"
)

// category puts flags under one title in the help.
func category(title string, flags ...cli.Flag) []cli.Flag {
	for _, flag := range flags {
		switch flag := flag.(type) { // the library has no setter
		case *cli.BoolFlag:
			flag.Category = title
		case *cli.StringFlag:
			flag.Category = title
		case *cli.StringSliceFlag:
			flag.Category = title
		case *cli.GenericFlag:
			flag.Category = title
		}
	}
	return flags
}

// declare returns a flag's Name, Aliases and Usage, which starts with the name of its value in backquotes.
func declare(signature, help string) (string, []string, string) {
	joined, placeholder, _ := strings.Cut(signature, " ")
	names := strings.Split(joined, ",")
	return names[0], names[1:], "`" + placeholder + "` " + help
}

func boolFlag(dst *bool, signature, help string) *cli.BoolFlag {
	name, aliases, help := declare(signature, help)
	return &cli.BoolFlag{Name: name, Aliases: aliases, Usage: help, Destination: dst}
}

// stringFlag takes any text that is not empty.
func stringFlag(dst *string, signature, help string) cli.Flag {
	name, aliases, help := declare(signature, help)
	return &cli.StringFlag{Name: name, Aliases: aliases, Usage: help, Destination: dst, Action: func(_ *cli.Context, value string) error {
		if value == "" {
			return usage("--%s cannot be empty", name)
		}
		return nil
	}}
}

// listFlag collects the value of each use, whole.
func listFlag(dst *[]string, signature, help string) cli.Flag {
	name, aliases, help := declare(signature, help+" (repeatable)")
	return &cli.StringSliceFlag{Name: name, Aliases: aliases, Usage: help, KeepSpace: true, Action: func(_ *cli.Context, values []string) error {
		*dst = values
		return nil
	}}
}

// parser is a cli.Generic. It serves where the library's own flags are too lax:
// they take NaN, and read 010 as 8 whatever their Base.
type parser struct {
	name    string
	parse   func(string) error
	choices []string // for completion
	refusal error    // of the last value; package flag would keep only its text
}

func (p *parser) Set(value string) error {
	if err := p.parse(value); err != nil {
		p.refusal = invalidValue(value, "--"+p.name, err)
	}
	return p.refusal
}

func (p *parser) String() string { return "" }

// parsedFlag passes each value to parse, whose error says what the value must be.
func parsedFlag(signature, help string, parse func(string) error, choices ...string) cli.Flag {
	name, _, help := declare(signature, help)
	return &cli.GenericFlag{Name: name, Usage: help, Destination: &parser{name: name, parse: parse, choices: choices}}
}

// choiceFlag takes one of a few names, in any letter case.
func choiceFlag[Name ~string](dst *Name, signature, help string, names ...Name) cli.Flag {
	return choiceFuncFlag(func(name Name) { *dst = name }, signature, help, names...)
}

func choiceFuncFlag[Name ~string](keep func(Name), signature, help string, names ...Name) cli.Flag {
	choices := asStrings(names)
	return parsedFlag(signature, help, func(value string) error {
		if !slices.Contains(choices, strings.ToLower(value)) {
			return notAmong(value, choices)
		}
		keep(Name(strings.ToLower(value)))
		return nil
	}, choices...)
}

func asStrings[Name ~string](names []Name) (plain []string) {
	for _, name := range names {
		plain = append(plain, string(name))
	}
	return plain
}

// interval is the values that a number may take.
type interval struct {
	text     string
	contains func(float64) bool
}

var probability = interval{"above 0 and below 1", func(x float64) bool { return x > 0 && x < 1 }}

func above(low, high float64) interval {
	return interval{fmt.Sprintf("above %s and at most %s", words.Figure(low), words.Figure(high)), func(x float64) bool { return x > low && x <= high }}
}

func from(low, high float64) interval {
	return interval{fmt.Sprintf("from %s to %s", words.Figure(low), words.Figure(high)), func(x float64) bool { return x >= low && x <= high }}
}

// decimal returns NaN, which is in no interval, for anything but a number such as 010 or -1.5e6.
func decimal(value string) float64 {
	x, err := strconv.ParseFloat(value, 64)
	if err != nil || strings.Trim(value, "0123456789+-.eE") != "" {
		return math.NaN()
	}
	return x
}

func floatFlag(dst *float64, signature, help string, allowed interval) cli.Flag {
	return parsedFlag(signature, help, func(value string) error {
		*dst = decimal(value)
		if !allowed.contains(*dst) {
			return errors.New("must be a number " + allowed.text)
		}
		return nil
	})
}

// unlimited is the highest value of an intFlag that has no natural limit.
const unlimited = math.MaxInt32

func intFlag(dst *int, signature, help string, low, high int) cli.Flag {
	return parsedFlag(signature, help, func(value string) error {
		x := decimal(value)
		if x == math.Trunc(x) && x >= float64(low) && x <= float64(high) {
			*dst = int(x)
			return nil
		}
		if high < unlimited || x > unlimited {
			return fmt.Errorf("must be a whole number from %d to %s", low, words.Whole(high))
		}
		return fmt.Errorf("must be a whole number from %d up", low)
	})
}

// sizeFlag takes an amount of memory. GB is 1000^3 bytes; GiB and G are 1024^3.
func sizeFlag(dst *int64, signature, help string) cli.Flag {
	return parsedFlag(signature, help, func(value string) error {
		value = strings.TrimSpace(value)
		if strings.TrimRight(value, "kmgtpeKMGTPE") != value { // humanize takes a bare G for GB
			value += "i"
		}
		bytes, err := humanize.ParseBytes(value)
		if err != nil || bytes < 1 || bytes > 1<<62 || strings.Contains(value, ",") { // and 1,5 for 15
			return errors.New("must be a size such as 500MB or 2GiB")
		}
		*dst = int64(bytes)
		return nil
	})
}
