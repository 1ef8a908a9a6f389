package providers_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/support/attach/attachtest"
	"github.com/baton/baton/internal/testkit/modeltest"
	"github.com/baton/baton/orchestrator"
	"github.com/baton/baton/presets"
)

var (
	picture  = presets.Attachment{Name: "a.png", MediaType: "image/png", Data: attachtest.PNG(64, 64)}
	document = presets.Attachment{Name: "b.pdf", MediaType: "application/pdf", Data: attachtest.PDF("Total 12")}
)

func encoded(a presets.Attachment) string { return base64.StdEncoding.EncodeToString(a.Data) }

func TestAttachmentForms(t *testing.T) {
	want := map[string]map[string]string{
		"/v1/chat/completions": {
			"messages.#.role": `["system","user","assistant","tool","tool","user"]`, "messages.1.content.#.type": `["image_url","text"]`,
			"messages.1.content.0.image_url.url": `"` + "data:image/png;base64," + encoded(picture) + `"`, "messages.5.content.3.file.file_data": `"` + "data:application/pdf;base64," + encoded(document) + `"`,
		},
		"/v1/responses": {
			"input.0.content.0.image_url": `"` + "data:image/png;base64," + encoded(picture) + `"`, "input.4.output": `"2"`,
			"input.3.output.#.type": `["input_text","input_image","input_text","input_file","input_text"]`,
		},
		"/v1/messages": {
			"messages.0.content.0.source.data": `"` + encoded(picture) + `"`, "messages.2.content.0.content.#.type": `["text","image","text","document","text"]`,
		},
		"/api/chat": {"messages.1.images.0": `"` + encoded(picture) + `"`, "messages.3.images": "", "messages.5.images.#": "2"},
	}
	eachDialect(t, func(t *testing.T, d dialect) {
		t.Helper()
		request := goOn(withTools(), presets.Reply{ToolCalls: []presets.ToolCall{{ID: "a", Name: "add"}, {ID: "b", Name: "add"}}})
		request.Messages[0].Attachments, request.Messages[2].Attachments = []presets.Attachment{picture}, []presets.Attachment{picture, document}
		d.wantSent(t, config.Model{}, request, want[d.path])
	})
}

const reader = "presets: {w: {protocol: plain, prompt: 'Read. %s', tools: [read_file]}}\nroles: {w: }\ntasks: [{title: A}]\ngoal: '%s'"

func given(t *testing.T, a presets.Attachment) orchestrator.RunOptions {
	t.Helper()
	file, err := orchestrator.NewFile(a.Name, a.Data)
	if err != nil {
		t.Fatal(err)
	}
	return orchestrator.RunOptions{Files: map[string]orchestrator.File{"doc": file}}
}

func says(text string) func(modeltest.Call) answer {
	return modeltest.Script(answer{Text: text})
}

func TestAnAttachmentGoesOnceAndBehindTheCacheMark(t *testing.T) {
	rules := strings.Repeat("Follow this rule. ", 200)
	for _, model := range []string{"provider: anthropic, model: m", "provider: openai, model: gpt-6-luna, fold_system: true"} {
		s := newStage(t, model, fmt.Sprintf(reader, rules+"[[input.doc]]", "See [[input.doc]]"), says("ok"))
		s.run(given(t, picture), orchestrator.Done)
		body := s.server.Calls()[0].Body
		if strings.Count(body, encoded(picture)) != 1 || !strings.Contains(body[:strings.Index(body, encoded(picture))]+s.server.Calls()[0].Get("system").Raw, rules[:900]) {
			t.Errorf("%s: %s", model, body)
		}
	}
}

func TestAWrittenReferenceLoadsNothing(t *testing.T) {
	s := newStage(t, "provider: openai, model: m", fmt.Sprintf(reader, "", "[[input.doc]]"), says("ok"))
	reference := s.run(given(t, picture), orchestrator.Done).Inputs["doc"]
	s.run(orchestrator.RunOptions{Inputs: map[string]string{"doc": "See " + reference}}, orchestrator.Done)
	result := s.run(orchestrator.RunOptions{Inputs: map[string]string{"doc": reference}}, orchestrator.Failed)
	if calls := s.server.Calls(); len(calls) != 2 || strings.Contains(calls[1].Body, "base64") || !strings.Contains(result.Error, "give the file itself") {
		t.Errorf("%s after %v", result.Error, calls)
	}
}

func TestAPDFIsTextWhereNoneIsTaken(t *testing.T) {
	for model, calls := range map[string]int{"provider: llamacpp, model: m": 1, "provider: openai, model: m": 2} {
		s := newStage(t, model, fmt.Sprintf(reader, "", "<[[input.doc]]>"), func(c modeltest.Call) answer {
			if strings.Contains(c.Body, "file_data") {
				return answer{Status: http.StatusBadRequest, Text: "Unknown part type: file"}
			}
			return answer{Text: "ok"}
		})
		s.run(given(t, document), orchestrator.Done)
		if s.server.Count() != calls || !strings.Contains(s.server.Calls()[calls-1].Text(), "<Total 12>") {
			t.Errorf("%s: %v", model, s.server.Calls())
		}
		result := s.run(given(t, presets.Attachment{Name: "scan.pdf", Data: attachtest.PDF("")}), orchestrator.Failed)
		if !strings.Contains(result.Error, "scan.pdf: the PDF has no text") || result.Usage != (orchestrator.Usage{}) {
			t.Errorf("%s: %+v", model, result)
		}
	}
}

func TestReadFileShowsImagesToModelsThatTakeThem(t *testing.T) {
	for _, blind := range []bool{false, true} {
		s := newStage(t, "provider: openai, model: m", fmt.Sprintf(reader, "", "[[input.doc]]"), func(c modeltest.Call) answer {
			switch {
			case blind && strings.Contains(c.Body, "image_url"):
				return answer{Status: http.StatusInternalServerError, Text: "image input is not supported - hint: you may need to provide the mmproj"}
			case strings.Contains(c.Body, "tool_call_id"):
				return answer{Text: fmt.Sprint(strings.Contains(c.Body, encoded(picture)), strings.Contains(c.Body, "a.png is left out"))}
			}
			return answer{ToolCalls: []presets.ToolCall{{Name: "read_file", Args: `{"path":"a.png"}`}}}
		})
		if err := os.WriteFile(filepath.Join(s.agent.Workspace, "a.png"), picture.Data, 0o600); err != nil {
			t.Fatal(err)
		}
		if result := s.run(orchestrator.RunOptions{Inputs: map[string]string{"doc": "Look"}}, orchestrator.Done); result.Answer != fmt.Sprint(!blind, blind) {
			t.Errorf("blind %v: %+v", blind, result)
		}
		if blind {
			result := s.run(given(t, picture), orchestrator.Paused)
			if fault, _ := errors.AsType[*presets.Error](result.Halt); fault == nil || fault.Fault != presets.Setup || !strings.Contains(result.Error, "takes no images") {
				t.Errorf("got %+v", result)
			}
		}
	}
}

func TestAnAttachmentIsBudgetedByItsPixels(t *testing.T) {
	heavy := picture
	heavy.Data = append(attachtest.PNG(320, 320), make([]byte, 3<<20)...)
	s := newStage(t, "provider: openai, model: m, max_output_tokens: 10, price: {input: 1000, output: 0}",
		fmt.Sprintf(reader, "", "[[input.doc]]")+"\nlimits: {cost: 2}", func(modeltest.Call) answer {
			return answer{Body: chat.plain}
		})
	light := s.run(orchestrator.RunOptions{Inputs: map[string]string{"doc": strings.Repeat("x", len(given(t, heavy).Files["doc"].Value))}}, orchestrator.Done)
	if more := s.run(given(t, heavy), orchestrator.Done).Usage.InputTokens - light.Usage.InputTokens; more != 100 {
		t.Errorf("the image counts as %d tokens", more)
	}
}

func TestAnOversizedImageFailsBeforeAnyCall(t *testing.T) {
	s := newStage(t, "provider: anthropic, model: m", "presets: {w: {prompt: Read.}}\nroles: {w: }\ntasks: [{title: A}, {title: B, description: '[[input.doc]]'}]", says("ok"))
	result := s.run(given(t, presets.Attachment{Name: "wide.png", Data: attachtest.PNG(8001, 1)}), orchestrator.Failed)
	if s.server.Count() > 0 || !strings.Contains(result.Error, "wide.png: the image has 8001x1 pixels") {
		t.Errorf("%s after %d calls", result.Error, s.server.Count())
	}
}
