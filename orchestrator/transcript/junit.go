package transcript

import (
	"encoding/xml"
	"errors"
	"strconv"
	"strings"
	"time"
)

// Outcome is how the playing of one transcript went.
type Outcome struct {
	Path string
	Err  error
	Took time.Duration
}

// Differs reports whether an error of Play is a DifferenceError, rather than a file that cannot be read.
func Differs(err error) bool {
	_, differs := errors.AsType[*DifferenceError](err)
	return differs
}

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Seconds string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes outcomes as the XML that CI systems read.
func JUnit(outcomes []Outcome) ([]byte, error) {
	suite := junitSuite{Name: "baton", Tests: len(outcomes)}
	for _, o := range outcomes {
		c := junitCase{Name: o.Path, Class: "transcript", Seconds: strconv.FormatFloat(o.Took.Seconds(), 'f', 4, 64)}
		if o.Err != nil {
			headline, _, _ := strings.Cut(o.Err.Error(), "\n")
			if problem := (&junitProblem{headline, o.Err.Error()}); Differs(o.Err) {
				c.Failure, suite.Failures = problem, suite.Failures+1
			} else {
				c.Error, suite.Errors = problem, suite.Errors+1
			}
		}
		suite.Cases = append(suite.Cases, c)
	}
	report, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	return []byte(xml.Header + string(report) + "\n"), err
}
