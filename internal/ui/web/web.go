// Package web holds what the report and the editor share in the browser.
package web

import _ "embed" // for the stylesheet

//go:embed style.css
var stylesheet string

// Stylesheet returns the colours, type and controls of every page, and the
// paint of package diagram. It refers to no other file.
func Stylesheet() string { return stylesheet }
