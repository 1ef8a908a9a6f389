package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// defaultSchema keeps baton's tables apart from whatever else the database holds.
const defaultSchema = "baton"

// IsURL reports whether the name of a store is meant for a server rather than a file. That includes
// mistyped URLs, which must not become file names with a password in them.
func IsURL(name string) bool {
	name = strings.ToLower(strings.TrimSpace(name))
	return strings.HasPrefix(name, "postgres:") || strings.HasPrefix(name, "postgresql:") ||
		strings.Contains(name, "://") || strings.Contains(name, "password=") || strings.HasPrefix(name, "host=")
}

// WithoutPassword returns a URL that Open accepts, less its secrets.
func WithoutPassword(url string) string {
	url = regexp.MustCompile(`^([^/]*//[^:@/]*):[^@]*@`).ReplaceAllString(strings.TrimSpace(url), "$1@")
	url, query, _ := strings.Cut(url, "?")
	separator := "?"
	for parameter := range strings.SplitSeq(query, "&") {
		name, _, _ := strings.Cut(parameter, "=")
		if name != "" && !strings.Contains(name, "password") && !strings.Contains(name, "%") {
			url, separator = url+separator+parameter, "&"
		}
	}
	return url
}

// errAddress never quotes the URL: where it is malformed, any part of it may be the password.
var errAddress = errors.New("the store's URL is not valid: write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
	"and percent-encode any of @ / ? # & % and space in the password, or give that in PGPASSWORD")

// address is a URL made ready to connect to.
type address struct {
	config *pgx.ConnConfig
	name   string // for messages
	schema string
}

func parseAddress(url string) (address, error) {
	url = strings.TrimSpace(url)
	scheme, rest, _ := strings.Cut(url, "://")
	// An @ anywhere else means that a password has run over into the host or the database.
	login := rest[:max(strings.LastIndex(rest, "@"), 0)]
	if scheme != "postgres" && scheme != "postgresql" || strings.ContainsAny(login, "@/?#") {
		return address{}, errAddress
	}
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// A password in its usual place can be cut out for certain, and pgx may then quote the rest.
		if _, err := pgx.ParseConfig(WithoutPassword(url)); err != nil && login != "" && !strings.Contains(url, "password=") {
			return address{}, fmt.Errorf("the store's URL is not valid: %w", err)
		}
		return address{}, errAddress
	}
	settings := config.RuntimeParams
	settings["search_path"] = cmp.Or(settings["search_path"], defaultSchema)
	settings["application_name"] = cmp.Or(settings["application_name"], "baton")
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	config.DialFunc = (&net.Dialer{
		Timeout:         config.ConnectTimeout,
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 2 * time.Second, Count: 3},
	}).DialContext
	config.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error { return conn.Exec(ctx, sessionSetUp).Close() }
	schema, _, _ := strings.Cut(settings["search_path"], ",")
	host := net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
	return address{config, fmt.Sprintf("postgres://%s@%s/%s", config.User, host, config.Database), strings.TrimSpace(schema)}, nil
}

// sessionSetUp makes commits durable, ends the transaction of a frozen process so that its locks
// are freed, and keeps plans that were made while the tables were empty from scanning them later.
const sessionSetUp = `
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
	SET default_transaction_isolation = 'read committed';
	SET idle_in_transaction_session_timeout = '5s';
	SET enable_seqscan = off;
	SET jit = off`
