package rows

import (
	"strings"
	"testing"
)

func TestUnfinishedRowsOfAnEarlierTable(t *testing.T) {
	const first = "id,status,answer,vendor,error,run,model\n1,done,a,Acme,,r,m\n2,failed,,,No.,r,m\n3,failed,,Typed in,No.,r,m\n"
	const second = "id,status,answer,error,run,baton_status,baton_answer,baton_error,baton_run\n1,done,a,,r,done,b,,r\n2,done,a,,r,paused,,,r\n"
	for name, c := range map[string]struct{ table, need, want string }{
		"are left out":               {first, "vendor", "13"},
		"run if no result is needed": {first, "id", "123"},
		"run for their errors":       {first, "error", "123"},
		"of the last batch":          {second, "baton_answer", "1"},
		"of the last batch only":     {second, "answer", "12"},
		"are not those of a survey":  {"id,status,answer\n1,failed,\n", "answer", "1"},
	} {
		rows, problems := read(t, write(t, "r.csv", c.table), Options{Need: []string{c.need}})
		var ids string
		for _, row := range rows {
			_, id, _ := strings.Cut(row, "id=")
			ids += id[:1]
		}
		if ids != c.want {
			t.Errorf("%s: got the rows %q %s, want %s", name, ids, problems, c.want)
		}
	}
	wantNote(t, write(t, "r.csv", first), Options{Need: []string{"vendor"}}, "1 of 3 rows are left out")
}
