// Package config reads benchpub.toml and other TOML files strictly: an unknown
// key is refused with its line and the nearest valid one.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"benchpub/internal/suggest"
	"benchpub/internal/textfile"
)

// DecodeFile reads a TOML file into a struct whose fields have toml tags.
func DecodeFile(path string, into any) error {
	data, err := textfile.ReadFile(path)
	if err != nil {
		return err
	}
	return Decode(path, data, into)
}

// Decode is DecodeFile for text in memory. Name is for messages.
func Decode(name string, data []byte, into any) error {
	return explain(name, decodeStrictly(data, into), into)
}

// Names lists the TOML files in a folder, sorted and without their ending.
func Names(files fs.FS, dir string) []string {
	names, _ := fs.Glob(files, path.Join(dir, "*.toml")) // fails only for a malformed pattern
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".toml")
	}
	slices.Sort(names)
	return names
}

func decodeStrictly(data []byte, into any) error {
	return toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(into)
}

func explain(name string, err error, into any) error {
	if missing, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := &missing.Errors[0]
		line, _ := first.Position()
		return fmt.Errorf("%s:%d: %w", name, line, unknownKey(reflect.TypeOf(into), first.Key()))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return fmt.Errorf("%s:%d: %s", name, line, inUsersTerms(strings.TrimPrefix(malformed.Error(), "toml: ")))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// inUsersTerms rewords the library's message about a value of the wrong type, which names Go's fields and types.
func inUsersTerms(message string) string {
	match := regexp.MustCompile(`^cannot (?:decode TOML (.+) into .*type|store an? (.+) in an?) \*?(\S+)$`).FindStringSubmatch(message)
	if match == nil {
		return message
	}
	wanted := "another type of value"
	for prefix, kind := range map[string]string{
		"float": "a number, without quotes", "int": "a whole number, without quotes", "uint": "a whole number from 0 up",
		"bool": "true or false, without quotes", "string": "text in quotes", "[]": "a list in [ ]", "map[": "a table",
	} {
		if strings.HasPrefix(match[3], prefix) {
			wanted = kind
		}
	}
	return fmt.Sprintf("this key takes %s, but has a TOML %s", wanted, match[1]+match[2])
}

// unknownKey follows a dotted key through a type, to the part that it lacks.
func unknownKey(t reflect.Type, key []string) error {
	for _, part := range key {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		if t.Kind() == reflect.Map {
			t = t.Elem()
			continue
		}
		if t.Kind() != reflect.Struct {
			break
		}
		names, types := tomlFields(t)
		t = types[part]
		if t == nil {
			return suggest.Unknown("key", part, names)
		}
	}
	return suggest.Unknown("key", strings.Join(key, "."), nil)
}

func tomlFields(t reflect.Type) (names []string, types map[string]reflect.Type) {
	types = map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("toml"), ","); name != "" && name != "-" {
			names, types[name] = append(names, name), field.Type
		}
	}
	return names, types
}
