package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"html"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
)

// access decides who may make a request. It uses no cookie, since browsers send a host's cookies
// to all its ports. There are three ways in:
//
//   - A program shows the token.
//   - The page's scripts show a key, which they keep in the storage of the server's own origin.
//   - A download, an image or an event stream cannot have a header, so its address has a pass for that one path.
type access struct{ token string }

const keyHeader = "Baton-Key"

func newAccess(token string) access {
	if token = strings.TrimSpace(token); token == "" {
		token = rand.Text() // which nobody can show
	}
	return access{token}
}

func (a access) sign(purpose string) string {
	mac := hmac.New(sha256.New, []byte(a.token))
	mac.Write([]byte(purpose))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func (a access) key() string             { return a.sign("key") }
func (a access) pass(path string) string { return a.sign("GET " + path) }

func same(a, b string) bool { return hmac.Equal([]byte(a), []byte(b)) }

// isToken compares what is made of the tokens, so that the time taken tells nothing of their length.
func (a access) isToken(given string) bool { return same(newAccess(given).key(), a.key()) }

func (a access) allows(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && a.isToken(token) ||
		same(r.Header.Get(keyHeader), a.key()) ||
		r.Method == http.MethodGet && same(r.URL.Query().Get("pass"), a.pass(r.URL.Path))
}

func isSignInLink(r *http.Request) bool {
	return r.Method == http.MethodGet && !forPrograms(r) && r.URL.Query().Has("token")
}

// admit swaps the token in a link for the key. That goes in the fragment, which a browser sends to nobody.
func (a access) admit(w http.ResponseWriter, r *http.Request) {
	target := url.URL{Path: path.Clean("/" + r.URL.Path), RawQuery: queryWithoutToken(r).Encode(), Fragment: "key=" + a.key()}
	http.Redirect(w, r, target.String(), http.StatusSeeOther)
}

func queryWithoutToken(r *http.Request) url.Values {
	query := r.URL.Query()
	query.Del("token")
	return query
}

// apiAddress matches only a template's own attributes, since a quote in any text is escaped.
var apiAddress = lazy.Regexp(` (?:href|src|data-events)="/api/[^"]*`)

// addPasses gives a pass to each address of the API that a page has the browser fetch.
func (a access) addPasses(page []byte) []byte {
	return apiAddress().ReplaceAllFunc(page, func(attribute []byte) []byte {
		name, written, _ := strings.Cut(string(attribute), `"`)
		address, err := url.Parse(html.UnescapeString(written))
		if err != nil {
			return attribute
		}
		address.RawQuery = strings.TrimPrefix(address.RawQuery+"&pass="+a.pass(address.Path), "&")
		return []byte(name + `"` + html.EscapeString(address.String()))
	})
}

// showSignIn answers a browser that was not let in. Following a link sends no key, so it first gets
// a script that asks again with the key.
func showSignIn(w http.ResponseWriter, r *http.Request) error {
	name := "signin"
	if len(r.Header.Values(keyHeader)) == 0 && !isSignInLink(r) {
		name = "enter"
	}
	body, err := render(name, page{Data: map[string]any{"Query": queryWithoutToken(r), "Wrong": isSignInLink(r)}})
	if err == nil {
		send(w, http.StatusUnauthorized, htmlType, body)
	}
	return err
}
