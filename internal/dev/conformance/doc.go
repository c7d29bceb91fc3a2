// Package conformance runs the built rehearse command on upstream's public
// documents. They are not part of this repository, so its tests are behind the
// build tag "conformance":
//
//	make conformance XMD=path/to/xmd-corpus
package conformance
