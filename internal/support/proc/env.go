package proc

import (
	"os"
	"slices"
	"strings"

	"github.com/baton/baton/internal/support/lazy"
)

// basicNames are the variables that ordinary tools need in order to find their files, speak the
// user's language and reach the network. None of them holds a key.
const basicNames = `PATH HOME USER LOGNAME SHELL TERM TZ TMPDIR TMP TEMP NO_COLOR CI
	LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_MONETARY LC_NUMERIC LC_TIME
	XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME
	SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE
	HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy
	GOROOT GOPATH GOBIN GOCACHE GOMODCACHE GOFLAGS GOTOOLCHAIN GOPROXY GOPRIVATE GOSUMDB GONOSUMDB
	CGO_ENABLED CC CXX LD_LIBRARY_PATH SDKROOT DEVELOPER_DIR
	GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL
	NODE_PATH NVM_DIR NPM_CONFIG_REGISTRY npm_config_registry
	VIRTUAL_ENV CONDA_PREFIX PYTHONPATH PIP_INDEX_URL CARGO_HOME RUSTUP_HOME JAVA_HOME`

// login matches an address that holds a password or token, as those of proxies may.
var login = lazy.Regexp(`://[^/]*@|^[^/]*:[^/]*@`)

// Environment returns the basic variables of this process and those that are listed.
func Environment(listed []string) []string {
	var env []string
	for name := range strings.FieldsSeq(basicNames) {
		if value, ok := os.LookupEnv(name); ok && !slices.Contains(listed, name) && !login().MatchString(value) {
			env = append(env, name+"="+value)
		}
	}
	for _, name := range listed {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
