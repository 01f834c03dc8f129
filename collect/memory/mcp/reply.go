package mcp

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// wrapperKey is where the official Python SDK puts a tool's result, unless that is an object already.
const wrapperKey = "result"

// field follows a path, such as results.0.id or results[0].id, through the objects and lists of a reply, and through
// strings that hold JSON. The empty path is the reply itself. A path may name the SDK's wrapper or leave it out.
func field(reply any, path string) any {
	parts := strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) })
	if object, _ := reply.(map[string]any); len(object) == 1 && object[wrapperKey] != nil && (len(parts) == 0 || parts[0] != wrapperKey) {
		reply = object[wrapperKey]
	}
	for _, part := range parts {
		switch within := decoded(reply).(type) {
		case map[string]any:
			reply = within[part]
		case []any:
			reply = element(within, part)
		default:
			return nil
		}
	}
	return reply
}

// element counts from 0, or back from the end for a negative index.
func element(list []any, index string) any {
	i, err := strconv.Atoi(index)
	if i < 0 {
		i += len(list)
	}
	if err != nil || i < 0 || i >= len(list) {
		return nil
	}
	return list[i]
}

// listAt is field for a list.
func listAt(reply any, path string) ([]any, bool) {
	list, isList := decoded(field(reply, path)).([]any)
	return list, isList
}

// decoded returns what a string of JSON holds, and any other value as it is.
func decoded(value any) any {
	var inner any
	if text, isText := value.(string); isText && json.Unmarshal([]byte(text), &inner) == nil {
		return inner
	}
	return value
}
