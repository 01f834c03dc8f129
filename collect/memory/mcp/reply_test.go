package mcp

import (
	"fmt"
	"testing"
)

func TestFields(t *testing.T) {
	for _, c := range []struct{ reply, path, want string }{
		{`{"memory": {"id": 7}}`, "memory.id", "7"},
		{`{"results": [{"id": "a"}, {"id": "b"}]}`, "results.0.id", "a"},
		{`{"results": [{"id": "a"}, {"id": "b"}]}`, "results[-1].id", "b"},
		{`{"results": [{"id": "a"}]}`, "results.1.id", "<nil>"},
		{`{"results": [{"id": "a"}]}`, "results.-2.id", "<nil>"},
		{`{"results": [{"id": "a"}]}`, "results.id", "<nil>"},
		// The official Python SDK wraps a returned string or list.
		{`{"result": "{\"id\": \"a\"}"}`, "id", "a"},
		{`{"result": "{\"id\": \"a\"}"}`, "result.id", "a"},
		{`{"result": "[{\"id\": \"a\"}]"}`, "0.id", "a"},
		{`{"result": "007"}`, "result", "007"},
		{`{"result": [1, 2]}`, "", "[1 2]"},
		{`{"result": "stored", "id": "a"}`, "id", "a"},
		{`"I found nothing."`, "id", "<nil>"},
	} {
		if got := fmt.Sprint(field(decoded(c.reply), c.path)); got != c.want {
			t.Errorf("%s of %s is %s, not %s", c.path, c.reply, got, c.want)
		}
	}
	for _, path := range []string{"", "result"} {
		if list, _ := listAt(decoded(`{"result": "[1, 2]"}`), path); len(list) != 2 {
			t.Errorf("%q gives %v", path, list)
		}
	}
}
