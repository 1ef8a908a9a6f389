package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// twoCommands asks to run one shell command, and at once another.
const twoCommands = `
workspace: %q
presets: {coder: {tools: [shell], script: [{tool: shell, args: {command: echo first}}, {tool: shell, args: {command: echo second}}, "[task done]Ran[/task]"]}}
roles: {coder: {}}
tasks: [{title: Run, role: coder}]`

const twoTasks = `
presets: {writer: {model: custom/scripted}}
roles: {writer: {max_attempts: 1, checks: [{not_contains: bad}]}}
default_role: writer
tasks: [{title: One, role: writer}, {title: Two, role: writer}]`

// clickTwice clicks, waits until the page has changed under the pointer, and clicks on the same spot.
// The first of these later clicks is timed as a hand's would be, and the second is counted as a double click.
func (b *browser) clickTwice(selector, changed string) {
	b.Helper()
	x, y := b.placeOf(selector)
	b.value(fmt.Sprintf(`window.again = false, window.watcher = new MutationObserver(() => {
		if (again || !(%s)) return;
		window.again = true;
		document.elementFromPoint(%f, %f).closest("button")?.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, detail: 1}));
	}), watcher.observe(document.body, {subtree: true, childList: true, attributes: true})`, changed, x, y))
	b.do(chromedp.MouseClickXY(x, y))
	b.until("again")
	b.settle()
	b.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	b.settle()
}

func TestBrowserTakesADoubleClickForOneApproval(t *testing.T) {
	b := newBrowser(t)
	for id, path := range map[string]string{"a": "/runs/a", "b": "/inbox"} {
		b.startText(id, fmt.Sprintf(twoCommands, t.TempDir()))
		b.await(id, "paused")
		b.visit(path)
		b.clickTwice(".question .approve", `!document.body.ariaBusy && document.querySelector(".question")?.textContent.includes("echo second")`)
		b.equal(b.ask(200, "GET /api/runs/"+id, "").get("questions.#.text"), `["echo second"]`)
		b.ask(200, "POST /api/runs/"+id+"/cancel", "")
	}
}

func TestBrowserTakesADoubleClickForOneSkip(t *testing.T) {
	b := newBrowser(t)
	b.startText("r", twoTasks)
	<-b.calls
	b.visit("/runs/r")
	b.clickTwice("#skip-2", `!document.body.ariaBusy && document.querySelector("#retry-2")`)
	b.equal(b.ask(200, "GET /api/runs/r", "").get("tasks.1.status"), "skipped")
}

func TestBrowserStartsOneRunOnABadLink(t *testing.T) {
	b := newBrowser(t)
	b.visit("/new?agent=quick.yaml")
	// The first request arrives and its answer is lost. The second is followed at once by another press.
	b.value(`window.sent = 0, window.real = fetch, window.fetch = async (...request) => {
		const response = await real(...request);
		if (++sent === 1) throw new Error("lost");
		setTimeout(() => document.querySelector("#start button").click());
		return response;
	}`)
	b.typeInto(`[name="inputs.word"]`, kb.End+"r")
	b.click("#start button")
	b.see(".refusal", "does not answer")
	b.click("#start button")
	b.see("#answer", "finer")
	b.equal(b.ask(200, "GET /api/runs", "").get("runs.#"), 1)
}

func TestBrowserAsksBeforeWhatCannotBeTakenBack(t *testing.T) {
	b := newBrowser(t)
	b.startText("r", twoTasks)
	b.answer("bad")
	b.await("r", "failed")
	b.visit("/runs/r")
	b.confirming(false)
	b.click("#skip-1")
	b.contains(b.value("asked"), "never be retried")

	b.startText("c", twoTasks)
	<-b.calls
	b.ask(200, "POST /api/runs/c/cancel", "")
	b.visit("/runs/c")
	b.confirming(false)
	b.typeInto("#add [name=title]", "More"+kb.Enter)
	b.contains(b.value("asked"), "was cancelled", "cost money")
	b.equal(b.ask(200, "GET /api/runs", "").get("runs.#.[status,total_tasks]"), `[["cancelled",2],["failed",2]]`)
}

func TestARequestFromAnOldViewIsRefused(t *testing.T) {
	f := newFixture(t)
	f.start("quick.yaml", "r", `"word": "bad"`)
	f.await("r", "failed")
	f.contains(f.page("/runs/r"), `retry" data-seen="failed.1.false"`)
	f.ask(200, "POST /api/runs/r/tasks/1/retry", "", seenHeader, "failed.1.false")
	f.await("r", "failed")
	f.contains(f.ask(409, "POST /api/runs/r/tasks/1/retry", "", seenHeader, "failed.1.false").text, "has changed", "task 1 is failed")
	f.ask(409, "POST /api/runs/r/tasks", `{"title": "More"}`, seenHeader, "1")
	f.equal(f.await("r", "failed").get("tasks.#.attempts"), "[2]")
}

func TestARepeatedRequestIsAnsweredAsTheFirst(t *testing.T) {
	f := newFixture(t)
	f.ask(400, "POST /api/runs", `{}`, "Idempotency-Key", "k")
	var requests sync.WaitGroup
	for range 4 {
		requests.Go(func() {
			response := f.send("POST /api/runs", strings.NewReader(`{"agent": "quick.yaml"}`), "Idempotency-Key", "k")
			response.Body.Close()
			if response.StatusCode != http.StatusCreated {
				t.Error(response.Status)
			}
		})
	}
	requests.Wait()
	f.equal(f.ask(200, "GET /api/runs", "").get("runs.#"), 1)
}

func TestBrowserSendsAnotherPortNothing(t *testing.T) {
	b := newBrowser(t)
	sent := make(chan string, 8)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent <- r.Header.Get("Cookie") + r.Header.Get("Authorization") + r.Header.Get(keyHeader)
		_, _ = w.Write([]byte("<h1>Another server</h1>"))
	}))
	defer other.Close()
	b.equal(b.value("location.href"), b.url+"/")
	b.value("location.assign(" + quote(other.URL+"/inbox") + ")")
	b.see("h1", "Another server")
	b.equal(<-sent+b.value("document.cookie + document.referrer + localStorage.length"), "0")
	b.visit("/inbox#key=wrong")
	b.see("h1", "Inbox")
}

func TestBrowserSignsInAndKeepsTheAddress(t *testing.T) {
	b := newBrowser(t)
	b.visit("/new?agent=reviewed.yaml")
	b.click("#sign-out")
	b.see("h1", "Sign in")
	b.until("getComputedStyle(document.querySelector('form')).display === 'grid'")
	b.typeInto("[name=token]", "wrong"+kb.Enter)
	b.see("[role=alert]", "wrong")
	b.typeInto("[name=token]", testToken+kb.Enter)
	b.see("#start h2", "reviewed")
	b.equal(b.value("location.href"), b.url+"/new?agent=reviewed.yaml")
}
