package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// guard lets through only the requests that show the token and are no cross-origin write.
func (s *Server) guard(next http.Handler) http.Handler {
	origins, pass := http.NewCrossOriginProtection(), digest(s.Token)
	// The cookie holds the token's digest, which is safe in a cookie whatever the token is made of.
	valid := func(given string) bool { return subtle.ConstantTimeCompare([]byte(given), []byte(pass)) == 1 }
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")

		shown, byLink := credential(r)
		switch {
		case !valid(shown) || pass == digest(""):
			header.Set("WWW-Authenticate", `Bearer realm="baton"`)
			s.fail(w, r, refuse(http.StatusUnauthorized,
				"the token is missing or wrong: send Authorization: Bearer TOKEN, or open the link that baton serve printed"))
		case byLink:
			admit(w, r, pass)
		case origins.Check(r) != nil:
			s.fail(w, r, refuse(http.StatusForbidden, "a page from another origin may not change runs"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// credential returns the digest of the token that a request shows, and whether it is in the address.
func credential(r *http.Request) (shown string, byLink bool) {
	if query := r.URL.Query(); query.Has("token") && r.Method == http.MethodGet && !forPrograms(r) {
		return digest(query.Get("token")), true
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return digest(token), false
	}
	if cookie, err := r.Cookie(cookieName(r)); err == nil {
		return cookie.Value, false
	}
	return "", false
}

func digest(token string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(token)))
	return hex.EncodeToString(sum[:])
}

// cookieName differs by port, since browsers share cookies among the ports of a host.
func cookieName(r *http.Request) string {
	_, port, _ := net.SplitHostPort(r.Host) // none for the scheme's own
	return "baton" + port
}

// admit swaps the token in a link for a cookie, so that it stays out of the address bar.
func admit(w http.ResponseWriter, r *http.Request, pass string) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: pass, Path: "/", HttpOnly: true,
		SameSite: http.SameSiteLaxMode, // Strict would turn away a link that is clicked on another site
		Secure:   r.Header.Get("X-Forwarded-Proto") == "https",
	})
	query := r.URL.Query()
	query.Del("token")
	target := url.URL{Path: path.Clean("/" + r.URL.Path), RawQuery: query.Encode()}
	http.Redirect(w, r, target.String(), http.StatusSeeOther)
}
