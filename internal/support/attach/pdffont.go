package attach

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/baton/baton/internal/support/lazy"
)

// pdfFont knows the text and the width of each code.
type pdfFont struct {
	codeBytes int
	texts     map[int]string
	decode    func(code string) string // for one that is not in texts
	// Widths are in parts of the font's size. One that is not known is 0, which errs on the side of a space.
	widths     map[int]float64
	otherWidth float64
}

// fontOf reads each font once, as pages share them.
func (d *pdfDocument) fontOf(font pdf.Value) *pdfFont {
	key := font.String()
	if d.fonts[key] != nil {
		return d.fonts[key]
	}
	f := &pdfFont{codeBytes: 1, texts: map[int]string{}, widths: map[int]float64{}}
	d.fonts[key] = f
	if font.Key("Encoding").IsNull() {
		f.readBuiltIn(d.contentOf(font.Key("FontDescriptor").Key("FontFile")))
	}
	d.readTexts(f, font.Key("ToUnicode"))
	if wide := font.Key("DescendantFonts").Index(0); !wide.IsNull() {
		d.readWide(f, wide, font.Key("Encoding").Name())
		return f
	}
	f.decode = byteDecoder(font)
	f.addWidths(font.Key("FirstChar"), font.Key("Widths"), cmp.Or(font.Key("FontMatrix").Index(0).Float64(), perMille))
	if name := font.Key("BaseFont").Name(); len(f.widths) == 0 {
		for i, width := range standardWidths[strings.TrimSuffix(strings.Replace(name, "Oblique", "", 1), "-")] {
			f.widths[' '+i] = float64(width) * perMille
		}
		if strings.HasPrefix(name, "Courier") {
			f.otherWidth = 0.6
		}
	}
	return f
}

const perMille = 0.001

func (f *pdfFont) addWidths(first, list pdf.Value, unit float64) {
	for i := range list.Len() {
		f.widths[int(first.Int64())+i] = list.Index(i).Float64() * unit
	}
}

// readWide is for a font whose codes have two bytes.
func (d *pdfDocument) readWide(f *pdfFont, wide pdf.Value, encoding string) {
	f.codeBytes, f.otherWidth = 2, cmp.Or(wide.Key("DW").Float64()*perMille, 1)
	f.decode = func(string) string { return string(utf8.RuneError) }
	if strings.Contains(encoding, "UCS2") || strings.Contains(encoding, "UTF16") {
		f.decode = fromUTF16
		for code := int(' '); code <= '~'; code++ { // its widths go by other numbers than its codes
			f.widths[code] = 0.5
		}
		return
	}
	// The entries are FIRST [WIDTHS] or FIRST LAST WIDTH.
	for entries, i := wide.Key("W"), 0; i < entries.Len(); i += 2 {
		first, next := entries.Index(i), entries.Index(i+1)
		f.addWidths(first, next, perMille)
		if next.Kind() != pdf.Array {
			i++
			width := entries.Index(i+1).Float64() * perMille
			d.eachCode(int(first.Int64()), int(next.Int64()), func(code int) { f.widths[code] = width })
		}
	}
}

func (d *pdfDocument) eachCode(first, last int, do func(code int)) {
	for code := max(first, 0); code <= min(last, math.MaxUint16); code++ {
		d.codeRoom--
		if d.codeRoom < 0 {
			panic("its fonts have no end")
		}
		do(code)
	}
}

// readTexts reads a font's own map to Unicode, which the library passes over if there is an encoding too.
func (d *pdfDocument) readTexts(f *pdfFont, toUnicode pdf.Value) {
	for operator, args := range operations(d.contentOf(toUnicode)) {
		for ; operator == "endbfchar" && len(args) >= 2; args = args[2:] {
			f.texts[numberOf(args[0].text)] = fromUTF16(args[1].text)
		}
		// The entries are FIRST LAST TEXT, where the text counts up, or FIRST LAST [TEXTS].
		for operator == "endbfrange" && len(args) >= 3 {
			first, last, to := numberOf(args[0].text), numberOf(args[1].text), args[2]
			args = args[3:]
			if to.kind == '[' {
				for ; args.at(0).kind == '('; args, first = args[1:], first+1 {
					f.texts[first] = fromUTF16(args[0].text)
				}
				args = args[min(1, len(args)):]
			} else if text := []rune(fromUTF16(to.text)); len(text) > 0 && len(text) <= longestLigature {
				d.eachCode(first, last, func(code int) {
					f.texts[code] = string(text)
					text[len(text)-1]++
				})
			}
		}
	}
}

const longestLigature = 8

var builtInCode = lazy.Regexp(`dup (\d+) ?/(\w+) put`)

// readBuiltIn reads the encoding that only the font's own file has, as in older PDFs of TeX.
func (f *pdfFont) readBuiltIn(file []byte) {
	header, _, _ := bytes.Cut(file, []byte("eexec"))
	for _, match := range builtInCode().FindAllSubmatch(header, math.MaxUint8+1) {
		if code, err := strconv.Atoi(string(match[1])); err == nil && movedGlyphs[string(match[2])] != "" {
			f.texts[code] = movedGlyphs[string(match[2])]
		}
	}
}

// movedGlyphs are those that such fonts have in other places than Latin-1 does.
var movedGlyphs = map[string]string{
	"ff": "ff", "fi": "fi", "fl": "fl", "ffi": "ffi", "ffl": "ffl", "germandbls": "ß", "dotlessi": "ı", "ae": "æ", "oslash": "ø",
	"quotedblleft": "“", "quotedblright": "”", "endash": "–", "emdash": "—", "minus": "−", "multiply": "×", "bullet": "•", "period": ".", "comma": ",",
	"grave": "`", "acute": "´", "dieresis": "¨", "circumflex": "ˆ", "tilde": "˜", "caron": "ˇ", "cedilla": "¸", "ring": "˚",
}

// byteDecoder asks the library only for a font's differences from its base encoding, as it knows the glyphs' names.
func byteDecoder(font pdf.Value) func(code string) string {
	encoding, base := font.Key("Encoding"), charmap.Windows1252
	if cmp.Or(encoding.Name(), encoding.Key("BaseEncoding").Name()) == "MacRomanEncoding" {
		base = charmap.Macintosh
	}
	signs := signFonts[font.Key("BaseFont").Name()]
	return func(code string) string {
		if encoding.Kind() == pdf.Dict {
			if text := (&pdf.Font{V: font}).Encoder().Decode(code); text != string(rune(code[0])) {
				return text
			}
		}
		if at := strings.Index(signs.codes, code); at >= 0 {
			return string([]rune(signs.signs)[at])
		}
		return string(base.DecodeByte(code[0]))
	}
}

// signFonts are the standard fonts that have no Latin letters. Without this, a tick would read as 4.
var signFonts = map[string]struct{ codes, signs string }{
	"ZapfDingbats": {"345678Hlnu", "✓✔✕✖✗✘★●■◆"},
	"Symbol":       {"ABCDEFGHIKLMNOPQRSTUWXYZabcdefghiklmnopqrstuwxyzV\xa3\xb3\xb4\xb7\xb9\xbb", "ΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖαβχδεφγηικλμνοπθρστυωξψζς≤≥×•≠≈"},
}

func (f *pdfFont) glyph(code string) (text string, width float64) {
	number := numberOf(code)
	text, known := f.texts[number]
	if !known {
		text = f.decode(code)
		f.texts[number] = text
	}
	if width, known = f.widths[number]; !known {
		width = f.otherWidth
	}
	return text, width
}

func numberOf(code string) (number int) {
	for _, b := range []byte(code) {
		number = number<<8 | int(b)
	}
	return number
}

func fromUTF16(raw string) string {
	if len(raw) == 1 { // some makers leave out the zero
		return string(rune(raw[0]))
	}
	text, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().String(raw) // it replaces what is wrong
	return text
}

// standardWidths are those of ASCII from the space on, in the fonts that a PDF may use without giving any.
var standardWidths = map[string][]int16{
	"Helvetica": {
		278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556, 556, 556, 556, 556, 556,
		556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
		667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278, 556,
		556, 222, 222, 500, 222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
	},
	"Helvetica-Bold": {
		278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556, 556, 556, 556, 556, 556,
		556, 556, 333, 333, 584, 584, 584, 611, 975, 722, 722, 722, 722, 667, 611, 778, 722, 278, 556, 722, 611, 833, 722, 778,
		667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 333, 278, 333, 584, 556, 333, 556, 611, 556, 611, 556, 333, 611,
		611, 278, 278, 556, 278, 889, 611, 611, 611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389, 280, 389, 584,
	},
	"Times-Roman": {
		250, 333, 408, 500, 500, 833, 778, 180, 333, 333, 500, 564, 250, 333, 250, 278, 500, 500, 500, 500, 500, 500, 500, 500,
		500, 500, 278, 278, 564, 564, 564, 444, 921, 722, 667, 667, 722, 611, 556, 722, 722, 333, 389, 722, 611, 889, 722, 722,
		556, 722, 667, 556, 611, 722, 722, 944, 722, 722, 611, 333, 278, 333, 469, 500, 333, 444, 500, 444, 500, 444, 333, 500,
		500, 278, 278, 500, 278, 778, 500, 500, 500, 500, 333, 389, 278, 500, 500, 722, 500, 500, 444, 480, 200, 480, 541,
	},
	"Times-Bold": {
		250, 333, 555, 500, 500, 1000, 833, 278, 333, 333, 500, 570, 250, 333, 250, 278, 500, 500, 500, 500, 500, 500, 500, 500,
		500, 500, 333, 333, 570, 570, 570, 500, 930, 722, 667, 722, 722, 667, 611, 778, 778, 389, 500, 778, 667, 944, 722, 778,
		611, 778, 722, 556, 667, 722, 722, 1000, 722, 722, 667, 333, 278, 333, 581, 500, 333, 500, 556, 444, 556, 444, 333, 500,
		556, 278, 333, 556, 278, 833, 556, 500, 556, 556, 444, 389, 333, 556, 500, 722, 500, 500, 444, 394, 220, 394, 520,
	},
	"Times-Italic": {
		250, 333, 420, 500, 500, 833, 778, 214, 333, 333, 500, 675, 250, 333, 250, 278, 500, 500, 500, 500, 500, 500, 500, 500,
		500, 500, 333, 333, 675, 675, 675, 500, 920, 611, 611, 667, 722, 611, 611, 722, 722, 333, 444, 667, 556, 833, 667, 722,
		611, 722, 611, 500, 556, 722, 611, 833, 611, 556, 556, 389, 278, 389, 422, 500, 333, 500, 500, 444, 500, 444, 278, 500,
		500, 278, 278, 444, 278, 722, 500, 500, 500, 500, 389, 389, 278, 500, 444, 667, 444, 444, 389, 400, 275, 400, 541,
	},
	"Times-BoldItalic": {
		250, 389, 555, 500, 500, 833, 778, 278, 333, 333, 500, 570, 250, 333, 250, 278, 500, 500, 500, 500, 500, 500, 500, 500,
		500, 500, 333, 333, 570, 570, 570, 500, 832, 667, 667, 667, 722, 667, 667, 722, 778, 389, 500, 667, 611, 889, 722, 722,
		611, 722, 667, 556, 611, 722, 667, 889, 667, 611, 611, 333, 278, 333, 570, 500, 333, 500, 500, 444, 500, 444, 333, 500,
		556, 278, 278, 500, 278, 778, 556, 500, 500, 500, 389, 389, 278, 556, 444, 667, 500, 444, 389, 348, 220, 348, 570,
	},
}
