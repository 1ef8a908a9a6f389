// Package junit writes the XML reports that CI systems read.
package junit

import (
	"bufio"
	"encoding/xml"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/support/lazy"
)

// Case is one test. It has passed unless Failure or Error is set, whose first line is its headline.
type Case struct {
	Class, Name            string
	Took                   time.Duration
	Failure, Error, Output string
}

type suite struct {
	XMLName  xml.Name   `xml:"testsuite"`
	Name     string     `xml:"name,attr"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Errors   int        `xml:"errors,attr"`
	Cases    []testCase `xml:"testcase"`
}

type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	Seconds string   `xml:"time,attr"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Output  string   `xml:"system-out,omitempty"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// problemOf counts a problem, if there is one.
func problemOf(text string, count *int) *problem {
	if text == "" {
		return nil
	}
	*count++
	headline, _, _ := strings.Cut(text, "\n")
	return &problem{headline, text}
}

// Encode returns a report of one suite.
func Encode(name string, cases []Case) ([]byte, error) {
	s := suite{Name: name, Tests: len(cases)}
	for _, c := range cases {
		s.Cases = append(s.Cases, testCase{
			Name: c.Name, Class: c.Class, Seconds: strconv.FormatFloat(c.Took.Seconds(), 'f', 4, 64),
			Failure: problemOf(c.Failure, &s.Failures), Error: problemOf(c.Error, &s.Errors), Output: c.Output,
		})
	}
	report, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   suite
	}{Suite: s}, "", "  ")
	return []byte(xml.Header + string(report) + "\n"), err
}

var opening = lazy.Regexp(`^\x{FEFF}?\s*(<\?xml[^>]*>\s*)?(<testsuite|$)`)

// MayReplace reports a file that is blank or starts as a report does.
func MayReplace(file io.Reader) bool { return opening().MatchReader(bufio.NewReader(file)) }
