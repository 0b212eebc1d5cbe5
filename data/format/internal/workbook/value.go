package workbook

// What a stored number means under its number format.

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// format is what a number format says beyond looks.
type format struct {
	date, clock, elapsed bool
	digits               int // to which a code is padded with zeros
}

var (
	literals    = regexp.MustCompile(`"[^"]*"|[\\_*].|general`)
	elapsedUnit = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	decorations = regexp.MustCompile(`\[[^\]]*\]|[.,]0+|am/pm`) // colours, locales and fractions
)

func parseFormat(code string) format {
	if len(code) > 1 && len(code) < 256 && strings.Trim(code, "0") == "" {
		return format{digits: len(code)}
	}
	code = literals.ReplaceAllString(strings.ToLower(code), "")
	code, _, _ = strings.Cut(code, ";")
	if elapsedUnit.MatchString(code) {
		return format{elapsed: true}
	}
	code = decorations.ReplaceAllString(code, "")
	if strings.ContainsAny(code, "0#?") { // so any letters are a unit
		return format{}
	}
	clock := strings.ContainsAny(code, "hs")
	return format{clock: clock, date: strings.ContainsAny(code, "yd") || strings.Contains(code, "m") && !clock}
}

// builtIn returns a format that is given only by its number. Those from 27 to 36 and from 50 are Asian.
func builtIn(id int) format {
	between := func(first, last int) bool { return first <= id && id <= last }
	switch {
	case id == 46, id == 79:
		return format{elapsed: true}
	case between(18, 21), between(32, 33), between(45, 47), between(75, 76), between(78, 80):
		return format{clock: true}
	}
	return format{date: between(14, 22) || between(27, 36) || between(50, 58) || between(71, 81)}
}

// formatsOf returns the format of each style.
func formatsOf(file *excelize.File) []format {
	if file.Styles.CellXfs == nil {
		return nil
	}
	custom := map[int]format{}
	if file.Styles.NumFmts != nil {
		for _, f := range file.Styles.NumFmts.NumFmt {
			custom[f.NumFmtID] = parseFormat(f.FormatCode)
		}
	}
	formats := make([]format, len(file.Styles.CellXfs.Xf))
	for i, style := range file.Styles.CellXfs.Xf {
		if style.NumFmtID == nil {
			continue
		}
		f, isCustom := custom[*style.NumFmtID]
		if !isCustom {
			f = builtIn(*style.NumFmtID)
		}
		formats[i] = f
	}
	return formats
}

const (
	millisecondsADay = 24 * 60 * 60 * 1000
	clockLayout      = time.TimeOnly + ".999"
)

// cell returns a number, or the text of a date, a time of day or a padded code.
func (f format) cell(value float64, from1904 bool) cell {
	const firstDay, lastDay = -693_593, 2_958_465 // of the years 1 and 9999
	const longestClock = 1000                     // days; more are a date that is shown by its time of day
	switch {
	case f.clock && !f.date && value >= 1 && value < longestClock: // a duration of a day or more, beside shorter ones
		whole := time.Duration(math.Round(value*millisecondsADay)) * time.Millisecond
		return cell{kind: textCell, text: fmt.Sprint(int(whole.Hours()), time.Time{}.Add(whole).Format(":04:05.999"))}
	case f.elapsed:
		return cell{kind: numberCell, number: math.Round(value*millisecondsADay) / 1000, elapsed: true}
	case (f.date || f.clock) && firstDay <= value && value < lastDay+1:
		return cell{kind: textCell, text: f.spellDays(value, from1904)}
	case f.digits > 0 && value == math.Trunc(value) && value >= 0 && value < 1<<53:
		return cell{kind: textCell, text: fmt.Sprintf("%0*d", f.digits, int64(value))}
	}
	return cell{kind: numberCell, number: value}
}

func (f format) spellDays(days float64, from1904 bool) string {
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days > 0 && days < 60 { // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	instant := time.UnixMilli(epoch.UnixMilli() + int64(math.Round(days*millisecondsADay))).UTC()
	if days >= 0 && days < 1 && !(f.date && from1904) { // 1900 has no day 0
		return instant.Format(clockLayout)
	}
	return strings.TrimSuffix(instant.Format(time.DateOnly+" "+clockLayout), " 00:00:00")
}
