package schemas

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v5"
)

// Files holds the JSON Schemas, each as NAME.schema.json.
//
//go:embed *.schema.json
var Files embed.FS

// Schema is one of the JSON Schemas, compiled on first use.
type Schema func() *jsonschema.Schema

// The schemas.
var (
	RecordSchema   = lazySchema("record")
	ManifestSchema = lazySchema("manifest")
	AnalysisSchema = lazySchema("analysis")
	SummarySchema  = lazySchema("summary")
)

func lazySchema(name string) Schema {
	return sync.OnceValue(func() *jsonschema.Schema {
		compiler := jsonschema.NewCompiler()
		compiler.LoadURL = func(url string) (io.ReadCloser, error) { return Files.Open(strings.TrimPrefix(url, "embed:///")) }
		return compiler.MustCompile("embed:///" + name + ".schema.json")
	})
}

// Fault is one way in which a document breaks its schema.
type Fault struct {
	// Field is a path such as "values/2", or empty for the document as a whole.
	Field   string
	Message string
}

func (f Fault) Error() string {
	if f.Field == "" {
		return f.Message
	}
	return f.Field + ": " + f.Message
}

// Validate lists every fault of a JSON document, in the order of their fields.
func Validate(schema Schema, document []byte) []Fault {
	if err := CheckDepth(document); err != nil {
		return []Fault{{Message: err.Error()}}
	}
	var value any
	if err := json.Unmarshal(document, &value); err != nil {
		return []Fault{decodeFault(err)}
	}
	var invalid *jsonschema.ValidationError
	if !errors.As(schema().Validate(value), &invalid) {
		return nil
	}
	faults := leafFaults(invalid, value)
	slices.SortStableFunc(faults, func(a, b Fault) int { return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Message, b.Message)) })
	return faults
}

// leafFaults walks the causes, because the library's own message shows only the first.
func leafFaults(invalid *jsonschema.ValidationError, document any) []Fault {
	field := strings.TrimPrefix(invalid.InstanceLocation, "/")
	if strings.HasSuffix(invalid.KeywordLocation, "ontains") {
		return []Fault{{field, needsNumber}}
	}
	if len(invalid.Causes) == 0 {
		message := strings.ReplaceAll(invalid.Message, ", <nil>", "")
		if names, unknown := strings.CutPrefix(message, "additionalProperties "); unknown {
			list := strings.Split(strings.TrimSuffix(names, " not allowed"), ", ")
			slices.Sort(list)
			message = "unknown field " + strings.Join(list, ", ") + ": check its spelling, or remove it"
		}
		if object, ok := document.(map[string]any); ok {
			if found, ok := object[field].(string); ok && found != "" {
				message += fmt.Sprintf(" (found %.40q)", found)
			}
		}
		return []Fault{{field, message}}
	}
	var faults []Fault
	for _, cause := range invalid.Causes {
		faults = append(faults, leafFaults(cause, document)...)
	}
	return faults
}

func decodeFault(err error) Fault {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return Fault{Message: fmt.Sprintf("not valid JSON at byte %d: %v", syntax.ByteOffset+1, syntax.Err)}
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && semantic.Err != nil {
		return Fault{strings.TrimPrefix(string(semantic.JSONPointer), "/"), semantic.Err.Error()}
	}
	return Fault{Message: err.Error()}
}

// CheckDepth refuses JSON that nests past the limit. Other faults are left to the decoder.
func CheckDepth(document []byte) error {
	if bytes.Count(document, []byte("["))+bytes.Count(document, []byte("{")) <= MaxJSONDepth {
		return nil
	}
	depth, inString := 0, false
	for i := 0; i < len(document); i++ {
		switch c := document[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			depth++
			if depth > MaxJSONDepth {
				return fmt.Errorf("JSON nests deeper than the limit of %d at byte %d", MaxJSONDepth, i+1)
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return nil
}
