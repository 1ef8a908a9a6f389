package secret

import (
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/support/lazy"
)

// This file finds the secrets in the value of a variable.

var (
	// login also matches an address without a scheme, as proxies and MySQL have.
	login = lazy.Regexp(`(?:^|://)([^:/@\s]*)(?::([^/\s]+))?@`)
	// parameter is a part of a query or a connection string.
	parameter = lazy.Regexp(`(?:^|[?&; ])(\w+)=([^&;\s]+)`)
)

// A form is one way in which a secret is written.
type form struct {
	value string
	// before and after must surround the value, which is otherwise too ordinary to be told from other text.
	before, after string
	// label is the variable's name and, for a part of its value, which part.
	label string
}

func valueOf(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// formsOf lists the secrets in a variable. Its whole value counts only if isKey.
func formsOf(name string, isKey bool) []form {
	value := valueOf(name)
	var forms []form
	if isKey && looksReal(value) && !isExistingPath(value) {
		forms = append(forms, form{value: value, label: name})
	}
	addPart := func(before, part, after, label string) {
		if looksReal(part) {
			before, after = "", ""
		}
		forms = append(forms, form{value: part, before: before, after: after, label: name + "." + label})
		if decoded, err := url.PathUnescape(part); err == nil && decoded != part && looksReal(decoded) {
			forms = append(forms, form{value: decoded, label: name + "." + label + ".decoded"})
		}
	}
	if strings.Contains(value, "@") {
		for i, match := range login().FindAllStringSubmatch(value, -1) {
			user, password, nth := match[1], match[2], strconv.Itoa(i+1)
			if password != "" {
				addPart(user+":", password, "@", "password"+nth)
			}
			// Some hosts take a token in the place of the user.
			if strings.HasPrefix(match[0], "://") && len(user) >= longKey && !looksReal(password) {
				addPart("", user, "", "user"+nth)
			}
		}
	}
	for _, match := range parameter().FindAllStringSubmatch(value, -1) {
		if IsName(match[1]) && (looksReal(match[2]) || strings.EqualFold(match[1], "password")) {
			addPart(match[1]+"=", match[2], "", match[1])
		}
	}
	return forms
}

const shortKey, longKey = 8, 20

// looksReal leaves out stand-ins for local servers, such as "EMPTY" or "not-needed", which ordinary text may hold.
func looksReal(value string) bool {
	return len(value) >= longKey ||
		len(value) >= shortKey && strings.ContainsAny(value, "0123456789") && strings.ContainsFunc(value, unicode.IsLetter)
}

// isExistingPath spots a variable such as GOOGLE_APPLICATION_CREDENTIALS, which only says where a secret is.
func isExistingPath(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Stat(value)
	return err == nil
}
