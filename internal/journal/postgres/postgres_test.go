package postgres_test

import (
	"errors"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/journal/journaltest"
	"github.com/baton/baton/internal/journal/postgres"
	"github.com/baton/baton/internal/journal/postgres/postgrestest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestConformance(t *testing.T) {
	journaltest.Run(t, func(t *testing.T) journaltest.Opener {
		t.Helper()
		url := postgrestest.URL(t)
		return func() (*journal.Store, error) { return postgres.Open(t.Context(), url, postgres.Options{}) }
	})
}

func open(t *testing.T, url string, options postgres.Options) *journal.Store {
	t.Helper()
	store, err := postgres.Open(t.Context(), url, options)
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, url, want string) {
	t.Helper()
	_, err := postgres.Open(t.Context(), url, postgres.Options{})
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
		t.Errorf("%s: got %v, want %q and no password", url, err, want)
	}
}

func TestWrongURLsAreExplainedWithoutThePassword(t *testing.T) {
	for url, want := range map[string]string{
		"postgres://u:sesame@127.0.0.1:1/d":               "store postgres://u@127.0.0.1:1/d: no connection",
		"postgres://127.0.0.1:1/d?user=u&password=sesame": "store postgres://u@127.0.0.1:1/d: no connection",
		"postgres://u:sesame@127.0.0.1:1/d?sslmode=maybe": "sslmode is invalid",
		"postgres://u:sesame@127.0.0.1:port/d":            "is not valid",
		"postgres://u@127.0.0.1:1/d?password=a&sesame":    "percent-encode",
		"postgres://u:sesame/d":                           "is not valid",
		"postgres://u:1/sesame@127.0.0.1:1/d":             "percent-encode",
		"postgres://u:open@sesame@127.0.0.1:1/d":          "percent-encode",
		"postgres://u:1?sesame@127.0.0.1:1/d":             "percent-encode",
		"postgres://u:sesame%zz@127.0.0.1:1/d":            "percent-encode",
		"postgres:/u:sesame@127.0.0.1:1/d":                "write it as",
		"mysql://u:sesame@127.0.0.1:1/d":                  "write it as",
		"host=127.0.0.1 port=1 password=sesame":           "write it as",
	} {
		if !postgres.IsURL(url) {
			t.Errorf("%s would become a file", url)
		}
		refused(t, url, want)
	}
}

func TestWithoutPassword(t *testing.T) {
	for url, want := range map[string]string{
		"postgres://u:sesame@h:1/d?sslmode=require":                    "postgres://u@h:1/d?sslmode=require",
		"postgresql://h:1/d?password=sesame&user=u&sslpassword=sesame": "postgresql://h:1/d?user=u",
		"postgres://u@h:1,i:2/d?passwor%64=sesame":                     "postgres://u@h:1,i:2/d",
		"postgres:///d?host=/run/postgresql":                           "postgres:///d?host=/run/postgresql",
	} {
		if got := postgres.WithoutPassword(url); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestANewerSchemaIsLeftAlone(t *testing.T) {
	url := postgrestest.URL(t)
	open(t, url, postgres.Options{})
	postgrestest.Exec(t, url, "INSERT INTO baton_schema (version_id, is_applied) VALUES (999, true); DROP TABLE inbox")
	refused(t, url, "a newer baton wrote it (format 999")
	if got := postgrestest.Exec(t, url, "SELECT to_regclass('inbox')"); got != "" {
		t.Errorf("the table %s was put back", got)
	}
}

func TestAnotherProgramsSchemaIsLeftAlone(t *testing.T) {
	url := postgrestest.URL(t)
	_, schema, _ := strings.Cut(url, "search_path=")
	postgrestest.Exec(t, url, "CREATE SCHEMA "+schema+"; CREATE TABLE runs (miles int)")
	refused(t, url, "tables of another program")
	if got := postgrestest.Exec(t, url, "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema"); got != "1" {
		t.Errorf("it has %s tables", got)
	}
}

func TestReadingCreatesNothing(t *testing.T) {
	url := postgrestest.URL(t)
	if _, err := postgres.Open(t.Context(), url, postgres.Options{MustExist: true}); !errors.Is(err, journal.ErrNoStore) {
		t.Errorf("got %v", err)
	}
	if got := postgrestest.Exec(t, url, "SELECT current_schema"); got != "" {
		t.Errorf("the schema %s was created", got)
	}
}
