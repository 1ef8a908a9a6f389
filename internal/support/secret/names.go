package secret

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
)

var (
	// These split API_KEY, apiKey and APIKey alike.
	capitalized, word = lazy.Regexp(`[A-Z][a-z]`), lazy.Regexp(`[a-z]+`)
	// secretWord also takes the usual words that are written as one, such as PGPASSWORD and APIKEY.
	secretWord = lazy.Regexp(`^(.*(password|passwd|passphrase|secret|token|credential)s?|` +
		`(.*(api|ai|access|secret|private|auth|license|master|signing|encryption|client|app|ssh))?keys?|` +
		`o?auth|authorization|bearer|(db|ssh)?pass|pwd|pat|dsn|cookies?|creds|sig)$`)
	// placeWord ends the name of a variable that says where a secret is, as in SSH_AUTH_SOCK.
	placeWord = lazy.Regexp(`^(file|path|dir|folder|sock)$`)

	secretFile = lazy.Regexp(`(?i)(\.(env|pem|key|p12|pfx|jks|keystore|ppk|kdbx|tfstate)|^id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]*)?|` +
		`^(credentials|kubeconfig|htpasswd)|(^|[_.-])(credentials|secrets?)\.(json|ya?ml|toml|ini)|^(client_secret|service[_-]?account).*\.json)` +
		`(\.(bak|backup|old|orig|local))?~?$`)
	sampleFile = lazy.Regexp(`(?i)(^|[_.-])(example|sample|template)(\.\w+)$`)
)

// IsName reports whether a variable or parameter is a secret by a whole word of its name.
func IsName(name string) bool {
	words := word().FindAllString(strings.ToLower(capitalized().ReplaceAllString(name, "_$0")), -1)
	return slices.ContainsFunc(words, secretWord().MatchString) && !placeWord().MatchString(words[len(words)-1])
}

// IsFileName reports whether a file is a secret by its name, which has no folder in it.
func IsFileName(name string) bool {
	return secretFile().MatchString(name) && !sampleFile().MatchString(name)
}
