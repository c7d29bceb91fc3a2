package schema

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A document is a whole schema, indexed so that its references can be followed.
type document struct {
	root  value.Value
	id    string
	named map[string]target        // by $id, made absolute
	bases map[*value.Object]string // the $id in force, where it is not the root's
}

// A target is a place in a document.
type target struct {
	schema  value.Value
	pointer string
}

func newDocument(root value.Value) (*document, error) {
	d := &document{root: root, id: normalizeID(value.As[string](root, "$id"))}
	if !holdsKey(root, "$id") {
		return d, nil
	}
	d.named, d.bases = map[string]target{}, map[*value.Object]string{}
	return d, d.index(target{root, ""}, d.id)
}

// holdsKey reports whether any object within v has the key.
func holdsKey(v value.Value, key string) bool {
	for _, item := range value.ItemsAt(v) {
		if holdsKey(item, key) {
			return true
		}
	}
	for name, item := range value.ObjectAt(v).All() {
		if name == key || holdsKey(item, key) {
			return true
		}
	}
	return false
}

func (d *document) index(at target, base string) error {
	o := value.ObjectAt(at.schema)
	if id, ok := value.At(o, "$id").(string); ok && at.pointer != "" {
		base = resolveURL(base, id)
		if earlier, taken := d.named[base]; taken && earlier.schema != at.schema {
			return fmt.Errorf(`reference "%s" resolves to more than one schema`, base)
		}
		d.named[base] = at
	}
	if o != nil && base != d.id {
		d.bases[o] = base
	}
	for keyword, v := range o.All() {
		for _, sub := range subschemas(keyword, v, at.pointer+"/"+value.EscapeToken(keyword)) {
			if err := d.index(sub, base); err != nil {
				return err
			}
		}
	}
	return nil
}

// subschemas lists the schemas that a keyword's value, found at pointer, holds.
func subschemas(keyword string, v value.Value, pointer string) []target {
	var subs []target
	switch keyword {
	case "const", "default", "enum", "examples":
	case "$defs", "definitions", "dependencies", "patternProperties", "properties":
		for name, sub := range value.ObjectAt(v).All() {
			subs = append(subs, target{sub, pointer + "/" + value.EscapeToken(name)})
		}
	default:
		subs = append(subs, target{v, pointer})
		for i, sub := range value.ItemsAt(v) {
			subs = append(subs, target{sub, pointer + "/" + strconv.Itoa(i)})
		}
	}
	return subs
}

func (d *document) baseOf(o *value.Object) string {
	if base, ok := d.bases[o]; ok {
		return base
	}
	return d.id
}

// follow finds what the $ref in from names.
func (d *document) follow(from *value.Object) (target, bool) {
	address := resolveURL(d.baseOf(from), value.String(value.At(from, "$ref")))
	if named, ok := d.named[address]; ok {
		return named, true
	}
	resource, fragment, _ := strings.Cut(address, "#")
	at, ok := d.named[resource]
	if own, _, _ := strings.Cut(d.id, "#"); resource == own {
		at, ok = target{d.root, ""}, true
	}
	if !ok || fragment == "" {
		return at, ok
	}
	if fragment[0] != '/' {
		return target{}, false
	}
	for token := range strings.SplitSeq(fragment[1:], "/") {
		token, err := url.PathUnescape(token)
		if at.schema, ok = child(at.schema, value.UnescapeToken(token)); !ok || err != nil {
			return target{}, false
		}
		at.pointer += "/" + value.EscapeToken(value.UnescapeToken(token))
	}
	return at, true
}

// child takes one step of a JSON Pointer.
func child(v value.Value, key string) (value.Value, bool) {
	if i, ok := value.ArrayIndex(key); ok && i < int64(len(value.ItemsAt(v))) {
		return value.ItemsAt(v)[i], true
	}
	return value.ObjectAt(v).Get(key)
}

func normalizeID(id string) string {
	if trimmed, ok := strings.CutSuffix(id, "#/"); ok {
		return trimmed
	}
	return strings.TrimSuffix(id, "#")
}

// resolveURL makes ref absolute. The result is only ever compared, never fetched.
func resolveURL(base, ref string) string {
	base, _, _ = strings.Cut(base, "#")
	if ref = normalizeID(ref); ref == "" || ref[0] == '#' {
		return base + ref
	}
	from, baseErr := url.Parse(base)
	to, refErr := url.Parse(ref)
	if base == "" || baseErr != nil || refErr != nil {
		return ref
	}
	resolved := from.ResolveReference(to).String()
	if !from.IsAbs() && base[0] != '/' && ref[0] != '/' {
		return strings.TrimPrefix(resolved, "/") // net/url roots a relative result
	}
	return resolved
}
