package web

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/baton/baton/internal/batch"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/testkit/modeltest"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

// triager gives each row the team that its text starts with, and fails a row that starts with no team.
const triager = `
goal: "Sort <<[[input.text]]>>"
models: {m: {provider: custom, model: scripted, max_output_tokens: 10, price: {input: 0, output: 100000}}}
presets: {sorter: {model: m, prompt: Sort.}}
roles: {sorter: {max_attempts: 1, output: {team: [billing, bug], length: integer}}}
tasks: [{name: sorted, title: Sort, role: sorter}]
`

// sorting costs 1 a call.
func sorting(_ context.Context, r presets.Request) (presets.Reply, error) {
	_, text, _ := strings.Cut(r.System+r.Messages[0].Text, "<<")
	text, _, _ = strings.Cut(text, ">>")
	team, _, _ := strings.Cut(text, " ")
	reply := fmt.Sprintf(`[task done]{"team": %q, "length": %d}[/task]`, team, len(text))
	if team != "billing" && team != "bug" {
		reply = "[task fail]no team[/task]"
	}
	return presets.Reply{Text: reply, Usage: &presets.Usage{Input: 100, Output: 10}}, nil
}

func (f *fixture) prepare(agent, rows string, options batch.Options) *batch.Batch {
	f.Helper()
	f.write("agents/sorter.yaml", agent)
	f.write("rows.csv", rows)
	options.Rows = filepath.Join(f.dir, "rows.csv")
	prepared, err := batch.Prepare(f.Context(), f.load("sorter.yaml"), options)
	f.must(err)
	return prepared
}

// runBatch runs an agent on rows as the command would, and returns the address of its page.
func (f *fixture) runBatch(agent, rows string, options batch.Options, model modelFunc) string {
	f.Helper()
	engine := f.open(model)
	defer engine.Close()
	_, err := f.prepare(agent, rows, options).Run(f.Context(), engine)
	f.must(err)
	return f.batchAddress()
}

func (f *fixture) batchAddress() string {
	return "/batches/" + f.ask(200, "GET /api/batches", "").get("batches.0.batch")
}

// rows waits until the table has so many rows, and returns the text of each.
func (b *browser) rows(count int) []string {
	b.Helper()
	b.until(fmt.Sprintf("document.querySelector('#list') && document.querySelectorAll('#rows tbody tr').length === %d", count))
	return strings.Split(b.value(`[...document.querySelectorAll('#rows tbody tr')].map(r => [...r.cells].map(c => c.textContent.trim()).join('|')).join('\n')`), "\n")
}

// download clicks a link, and returns the file that the browser saves.
func (b *browser) download(selector, name string) string {
	b.Helper()
	dir := b.TempDir()
	_, err := chromedp.Call(b.tab, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	b.must(err)
	b.click(selector)
	for {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil && len(text) > 0 {
			return string(text)
		}
		b.settle() // which fails once the test's time is up
	}
}

func TestBrowserLooksDownABatchAndTakesItAway(t *testing.T) {
	b, rows := newBrowser(t), "id,text\n"
	for n := 1; n <= 250; n++ {
		rows += fmt.Sprintf("%03d,%s t%d\n", n, map[int]string{0: "<b>none</b>", 7: "bug"}[n%50]+map[bool]string{true: "billing"}[n%50 != 0 && n%50 != 7], n)
	}
	b.visit(b.runBatch(triager, rows, batch.Options{}, sorting))
	b.equal(b.rows(100)[6], "7|done|007|bug t7|bug|6|bug|6|")
	b.equal(b.value("[...document.querySelectorAll('#rows thead th')].map(c => c.textContent)"), "Row,Status,id,text,team,length,sorted.team,sorted.length,Stops and notes")
	b.see("#figures", "250 of 250")
	b.see("#figures", "250.00")
	b.click("#last")
	b.see("#row-250", "<b>none</b> t250")
	b.settle()
	b.typeInto("#pages input", "249"+kb.Enter)
	b.rows(2)

	b.click("#tab-failed")
	b.contains(b.rows(5)[1], "100|failed|100|<b>none</b> t100|||||", "no team")
	b.click(".tabs a")
	b.click("#row-7 .made a")
	b.equal(b.rows(5)[4][:8], "207|done")
	table, err := csv.NewReader(strings.NewReader(b.download("#csv", "rows-sorter.csv"))).ReadAll()
	b.must(err)
	b.equal([]any{len(table), table[1][:3], table[5][0]}, "[6 [007 bug t7 done] 207]")
	b.settle()
	b.typeInto("#filter [name=q]", "T57"+kb.Enter)
	b.equal(b.rows(1)[0][:7], "57|done")
	b.see(".chips", "team: bug")
	b.click("#row-57 th a")
	b.see("#brief", "bug t57")
}

func TestBrowserShowsTheCurrentFileOfABatch(t *testing.T) {
	b := newBrowser(t)
	b.visit(b.runBatch(triager, "text\nbug a\nnone b\nbug c\nbug d", batch.Options{}, sorting))
	b.see("#status", "failed")
	// The file is sorted, and its failed row is corrected.
	b.runBatch(triager, "text\nbug d\nbug c\nbug b\nbug a", batch.Options{}, sorting)
	b.see("#status", "done")
	b.see("#figures", "4 of 4")
	b.equal(b.rows(4), "[1|done|bug d|bug|5|bug|5 2|done|bug c|bug|5|bug|5 3|done|bug b|bug|5|bug|5 4|done|bug a|bug|5|bug|5]")
	b.visit("/?q=a")
	b.see("#runs", "row 4")
	b.visit("/")
	b.see("#runs .obsolete", "none b")
	b.equal(b.value("document.querySelector('#causes')"), "null")

	b.visit(b.runBatch(triager, "text\nbug x\nbug y", batch.Options{First: 1}, sorting))
	b.see("#figures", "1 of 2")
	b.see("#advice", "without any --first")
	b.equal(b.rows(2)[1], "2|not started|bug y||||")
	b.see("#figures", "6.00")
}

var reviewedTriager = strings.Replace(triager, "max_attempts: 1", "validator: human", 1)

func TestBrowserLeavesAnEditedRowOutOfTheInbox(t *testing.T) {
	b := newBrowser(t)
	b.runBatch(reviewedTriager, "text\nbug old", batch.Options{}, sorting)
	address := b.runBatch(reviewedTriager, "text\nbilling new", batch.Options{}, sorting)
	b.equal(b.ask(200, "GET /api/runs?waiting=true", "").get("runs.0.about"), "Sort <<billing new>>")
	b.equal(b.ask(200, "GET /api/runs", "").get("runs.#.obsolete"), "[true]")
	b.visit("/inbox")
	b.see(".tally", "1")
	b.see("main", "billing")
	b.equal(b.value("document.querySelector('main').textContent.includes('old')"), false)
	b.visit(address)
	b.contains(b.rows(1)[0], "Waits for you", `"billing"`)
	b.see("#waiting", "1 waiting for you")
	b.click("#waiting a")
	b.see("#only", "one batch")
}

func TestTheInboxShowsARowAsItsFileHasItNow(t *testing.T) {
	f := newFixture(t)
	f.runBatch(reviewedTriager, "text,customer\nbug a,Initech\nbug b,Initech", batch.Options{}, sorting)
	f.runBatch(reviewedTriager, "text,customer\nbug b,Umbrella\nbug a,Globex", batch.Options{}, sorting)
	first := f.page("/inbox")
	f.contains(first, ">Row 1<", "bug b", "Umbrella")
	f.contains(f.page(addressIn(first, "data-next")), ">Row 2<", "bug a", "Globex")
}

func TestBrowserAsksBeforeItPaysForAnObsoleteRun(t *testing.T) {
	b := newBrowser(t)
	address := b.runBatch(reviewedTriager, "text\nbug waits\nnone fails", batch.Options{}, sorting)
	old := b.ask(200, "GET /api"+address+"/rows", "")
	b.runBatch(reviewedTriager, "text\nbug new", batch.Options{}, sorting)
	for row, buttons := range [][]string{{".approve", ".reject"}, {".retry"}} {
		path := "/runs/" + old.get(fmt.Sprintf("rows.%d.result.run", row))
		before := b.ask(200, "GET /api"+path, "").text
		for _, button := range buttons {
			b.visit(path)
			b.see("#obsolete", "not in its batch's table")
			b.confirming(false)
			b.click(button)
			b.until("window.asked?.includes('obsolete')")
		}
		b.equal(b.ask(200, "GET /api"+path, "").text, before)
	}
}

func TestBrowserDropsFailuresThatWereMended(t *testing.T) {
	b := newBrowser(t)
	failing := func(context.Context, presets.Request) (presets.Reply, error) {
		return presets.Reply{Text: "[task fail]not today[/task]"}, nil
	}
	address := b.runBatch(triager, "text\nbug a\nbug b", batch.Options{}, failing)
	b.visit("/")
	b.see("#causes li", "2failed")
	b.runBatch(triager, "text\nbug a\nbug b", batch.Options{RetryFailed: true}, sorting)
	b.until("!document.querySelector('#causes')")
	b.see("#runs .obsolete", "since replaced")
	b.visit(address)
	b.see("#tab-failed", "failed 0")
	b.equal(b.value("document.querySelector('#causes')"), "null")
}

// held is a model that tells of each call for a text, and answers it only once release is closed.
func held(text string, called chan<- struct{}, release <-chan struct{}) modelFunc {
	return func(ctx context.Context, r presets.Request) (presets.Reply, error) {
		if strings.Contains(r.System+r.Messages[0].Text, text) {
			called <- struct{}{}
			<-release
		}
		return sorting(ctx, r)
	}
}

func TestBrowserShowsTheRowsOfAKilledBatchAsPaused(t *testing.T) {
	b, called, release, ended := newBrowser(t), make(chan struct{}), make(chan struct{}), make(chan error)
	engine := b.open(held("slow", called, release))
	prepared := b.prepare(triager, "text\nbug a\nbug slow\nbug slow\nbug b", batch.Options{Concurrency: 2})
	go func() {
		_, err := prepared.Run(t.Context(), engine)
		ended <- err
	}()
	<-called
	<-called
	b.visit(b.batchAddress())
	b.see("#tab-running", "running 2")
	// Closing the store under it leaves just what a killed process does.
	b.must(engineapi.Of(engine).Store().Close())
	close(release)
	if err := errors.Join(<-ended, engine.Close()); err == nil {
		t.Fatal("the batch outlived its store")
	}
	b.see("#tab-paused", "paused 2")
	b.see("#tab-running", "running 0")
	b.see("#advice", "run the same")
	b.click("#causes a")
	b.equal(b.rows(2), "[2|paused|bug slow|||||the process that ran it died 3|paused|bug slow|||||the process that ran it died]")
	b.click("#tab-running")
	b.see("#none", "No row matches")
}

func TestBrowserKeepsARejectedRowOfACappedBatchInSight(t *testing.T) {
	b, called, release, ended := newBrowser(t), make(chan struct{}), make(chan struct{}), make(chan error)
	engine := b.open(held("slow", called, release))
	defer engine.Close()
	prepared := b.prepare(reviewedTriager, "text\nbug a\nbug slow", batch.Options{Concurrency: 1, MaxCost: 50})
	go func() {
		_, err := prepared.Run(t.Context(), engine)
		ended <- err
	}()
	<-called
	address := b.batchAddress()
	run := b.ask(200, "GET /api"+address+"/rows", "").get("rows.0.result.run")
	b.ask(200, "POST /api/runs/"+run+"/tasks/1/reject", `{"note": "Look again"}`)
	b.visit(address)
	b.see("#row-1", "its batch is under way")
	b.see("#advice", "goes on with it after its other rows")
	b.see("#cap", "50.00")
	close(release)
	b.must(<-ended)
	b.see("#row-1", "Waits for you")
	b.see("#figures", "3.00")
}

func TestBrowserShowsWhatHoldsABatchBack(t *testing.T) {
	b := newBrowser(t)
	unmeasured := func(ctx context.Context, r presets.Request) (presets.Reply, error) {
		reply, err := sorting(ctx, r)
		if strings.Contains(r.System+r.Messages[0].Text, "vague") {
			reply.Usage = nil
		}
		return reply, err
	}
	rows := "text,id\nbug a,1\nbug vague,2\n,3\n" + strings.Repeat("bug b,4\n", 9)
	b.visit(b.runBatch(triager, rows, batch.Options{MaxCost: 6, Concurrency: 1}, unmeasured))
	b.see("#advice", "the cost budget is spent")
	b.see("#notes", `"text" is empty in 1 of 12 rows`)
	b.see("#notes", "in 1 row, tokens and cost are estimated")
	b.click("#notes a")
	b.contains(b.rows(1)[0], "2|done|bug vague", "note")
}

func TestBrowserShowsStandingSubmissions(t *testing.T) {
	b := newBrowser(t)
	provider := modeltest.StartBatches(modeltest.Script(modeltest.Answer{Text: "text"}), false)
	defer provider.Close()
	agent := strings.Replace(triager, "provider: custom", fmt.Sprintf("provider: openai, batch_api: true, base_url: %q", provider.URL), 1)
	b.visit(b.runBatch(agent, "text\na\nb\nc", batch.Options{BatchAPI: true, Detach: true, MaxCost: 9}, sorting))
	b.see("#submissions", "3 calls for a Batch API")
	b.see("#submissions tbody", "of 3")
	b.see("#cap", "1.50 set aside")
	b.see("#row-3", "waits for its provider's Batch API")
	b.equal(b.ask(200, "GET /api"+b.batchAddress(), "").get("[submitted,submissions.#.calls,max_cost]"), "[3,[3],9]")
}

func TestBrowserFindsARunByItsWordsAndItsDate(t *testing.T) {
	b := newBrowser(t)
	b.start("quick.yaml", "one", `"word": "A refund for Glöbex"`)
	b.start("reviewed.yaml", "two", `"topic": "tides"`)
	b.answer("the moon")
	b.await("one", "done")
	b.await("two", "paused")
	found := func(query string) string {
		b.until("location.search.includes(" + quote(query) + ") && document.querySelector('#list')")
		return b.value("[...document.querySelectorAll('#runs .about')].map(a => a.textContent)")
	}
	b.visit("/")
	b.equal(found(""), "About tides,A refund for Glöbex")
	b.typeInto("[name=q]", "globex REFUND"+kb.Enter)
	b.equal(found("globex"), "A refund for Glöbex")

	// A run is found by the answer that it has now.
	b.ask(200, "POST /api/runs/two/tasks/1/reject", `{"note": "No"}`)
	b.answer("the sun")
	b.await("two", "paused")
	b.ask(200, "POST /api/runs/two/tasks/1/approve", "")
	b.await("two", "done")
	started, err := b.server.Engine.Summary(t.Context(), "one")
	b.must(err)
	day := func(after int) string { return started.Started.AddDate(0, 0, after).Format(time.DateOnly) }
	for query, want := range map[string]string{
		"q=sun": "About tides", "q=moon": "", "q=refund&since=" + day(0) + "&until=" + day(0): "A refund for Glöbex", "until=" + day(-1): "", "since=" + day(2): "",
	} {
		b.visit("/?" + query)
		b.equal(query+found(query), query+want)
	}
	b.visit("/?q=two")
	b.click("#none .button")
	b.see("#brief", "About tides")
}

func TestBadQueriesOfRowsAreRefused(t *testing.T) {
	f := newFixture(t)
	address := "GET /api" + f.runBatch(triager, "text\nbug a\nbug b\nbug c", batch.Options{}, sorting) + "/rows?"
	for query, want := range map[string]string{
		"format=xls": "csv, xlsx or jsonl", "from=x": "whole number", "limit=501": "at most 500", "field=team": "NAME=VALUE", "since=soon": "give a date",
	} {
		f.contains(f.ask(400, address+query, "").get("error"), want)
	}
	f.ask(404, "GET /api/batches/none/rows", "")
	f.equal(f.ask(200, address+"from=2&limit=1", "").get("[rows.#.cells.0,next]"), `[["bug b"],3]`)
	f.equal(f.ask(200, address+"from=9223372036854775807&q=bug", "").get("rows"), "[]")
	f.equal(f.ask(200, address+"format=jsonl&status="+string(orchestrator.Failed), "").text, "")
	f.equal(f.ask(200, address+"format=xlsx", "").header.Get("Content-Disposition"), "attachment; filename=rows-sorter.xlsx")
}
