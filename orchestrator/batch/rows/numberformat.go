package rows

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"
)

// numberFormat is what a cell's format says about the meaning of its number. Formats that only
// round or decorate are ignored, so no digit is lost.
type numberFormat struct {
	date, clock, elapsed, percent bool
	// mask is set for codes such as 00000 and 000-0000. It has a maskDigit for each digit.
	mask string
}

const maskDigit = "\x00"

func (b *workbook) loadFormats(name string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	if err := b.decode(name, &styles); err != nil {
		return err
	}
	custom := map[int]numberFormat{}
	for _, f := range styles.Custom {
		custom[f.ID] = parseFormat(f.Code)
	}
	for _, style := range styles.Cells {
		f, ok := custom[style.ID]
		if !ok {
			f = builtInFormat(style.ID)
		}
		b.formats = append(b.formats, f)
	}
	return nil
}

// builtInFormat knows the numbered formats of ECMA-376, with the East Asian and Thai ones.
func builtInFormat(id int) numberFormat {
	within := func(low, high int) bool { return low <= id && id <= high }
	return numberFormat{
		percent: within(9, 10),
		date:    within(14, 17) || id == 22 || within(27, 31) || id == 36 || within(50, 58) || within(71, 74) || id == 77 || id == 81,
		clock:   within(18, 22) || within(32, 35) || id == 45 || id == 47 || within(75, 78),
		elapsed: id == 46 || id == 79,
	}
}

func parseFormat(code string) numberFormat {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	if len(sections) == 0 {
		return numberFormat{}
	}
	var f numberFormat
	var mask, letters string
	plain := true
	for _, token := range sections[0].Items {
		switch token.TType {
		case nfp.TokenTypeDateTimes:
			letters += strings.ToLower(token.TValue)
		case nfp.TokenTypeElapsedDateTimes:
			f.elapsed = true
		case nfp.TokenTypePercent:
			f.percent = true
		case nfp.TokenTypeZeroPlaceHolder:
			mask += strings.Repeat(maskDigit, len(token.TValue))
		case nfp.TokenTypeLiteral:
			mask += token.TValue
		case nfp.TokenTypeColor, nfp.TokenTypeCurrencyLanguage:
		default:
			plain = false
		}
	}
	f.clock = strings.ContainsAny(letters, "hs")
	f.date = strings.ContainsAny(letters, "yd") || letters != "" && !f.clock
	if plain && strings.Count(mask, maskDigit) > 1 {
		f.mask = mask
	}
	return f
}

// show turns a cell's stored number into text.
func (f numberFormat) show(stored string, date1904 bool) string {
	const lastDay = 2958465 // 9999-12-31
	value, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return stored
	case f.elapsed && math.Abs(value) <= lastDay:
		return showElapsed(value)
	case (f.date || f.clock) && value >= 0 && value < lastDay+1:
		return f.showMoment(value, date1904)
	case f.percent:
		return showNumber(value*100) + "%"
	}
	if isDigits(strings.TrimPrefix(stored, "-")) {
		return f.masked(stored)
	}
	return f.masked(showNumber(value))
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

// showNumber keeps the 15 digits that a spreadsheet shows, past which a fraction is noise.
func showNumber(value float64) string {
	if value != math.Trunc(value) {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func (f numberFormat) masked(number string) string {
	places := strings.Count(f.mask, maskDigit)
	if places < len(number) || !isDigits(number) {
		return number
	}
	text := f.mask
	for _, digit := range strings.Repeat("0", places-len(number)) + number {
		text = strings.Replace(text, maskDigit, string(digit), 1)
	}
	return text
}

const millisecondsPerDay = 24 * 60 * 60 * 1000

func (f numberFormat) showMoment(days float64, date1904 bool) string {
	const clock = "15:04:05.999"
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if date1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 { // the 1900 system counts a 29 February that never was
		epoch = epoch.AddDate(0, 0, 1)
	}
	milliseconds := int64(math.Round(days * millisecondsPerDay))
	moment := time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC()
	switch {
	case !f.date && days < 1:
		return moment.Format(clock)
	case !f.clock && milliseconds%millisecondsPerDay == 0:
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateOnly + "T" + clock)
}

func showElapsed(days float64) string {
	sign := ""
	if days < 0 {
		sign = "-"
	}
	span := time.UnixMilli(int64(math.Round(math.Abs(days) * millisecondsPerDay))).UTC()
	return fmt.Sprintf("%s%02d:%s", sign, span.Unix()/3600, span.Format("04:05.999"))
}
