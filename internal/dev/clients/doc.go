// Package clients tests the stand-in for model APIs against the real SDKs. It has
// only tests. Its testdata is a rehearse project with one small program for each
// client, in which `rehearse test --update` writes the goldens.
//
//	make clients-install
//	go test ./internal/dev/clients -runs 20
package clients
