package batch_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/batch"
)

func TestASlipInANameIsRefusedBeforeAnyCall(t *testing.T) {
	for name, c := range map[string]struct {
		rows   string
		inputs map[string]string
		want   string
	}{
		"in an input":              {"topic\na", map[string]string{"lnaguage": "French"}, `nothing uses the input "lnaguage", so every row would get the default of "language"`},
		"as in a placeholder":      {"topic\na", map[string]string{"input.language": "French"}, `nothing uses the input "input.language"`},
		"in a column":              {"topic,lnaguage\na,French", nil, `no column is named "language"`},
		"none for a label":         {"topic\na", map[string]string{"owner": "sales"}, ""},
		"none beside its column":   {"topic,language\na,French", map[string]string{"languages": "two"}, ""},
		"none in another spelling": {"topic\na", map[string]string{"Language": "French"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.edit("Write.}", "'Write in [[input.language]].'}", "model: m\n", "model: m\ninputs: {language: English}\n")
			f.write("rows.csv", c.rows)
			_, err := f.try(t.Context(), batch.Options{Inputs: c.inputs})
			if c.want == "" {
				f.must(err)
				f.wantAsked("a")
				return
			}
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %s", err, c.want)
			}
			f.wantAsked()
		})
	}
}

func TestADefaultBesideAnUnusedColumnIsPointedOut(t *testing.T) {
	for rows, want := range map[string]bool{"topic,tongue\na,French": true, "topic\na": false, "topic,language,id\na,French,1": false} {
		f := newFixture(t)
		f.edit("Write.}", "'Write in [[input.language]].'}", "model: m\n", "model: m\ninputs: {language: English}\n")
		f.write("rows.csv", rows)
		var notes string
		f.run(batch.Options{OnNote: func(note string) { notes += note }})
		if got := strings.Contains(notes, "has no column for language") && strings.Contains(notes, "tongue"); got != want {
			t.Errorf("%q gives the notes %q", rows, notes)
		}
	}
}
