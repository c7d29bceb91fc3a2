// Package install checks each way of getting rehearse, from outside the checkout:
// a release archive, go install, and a Go module that imports harness.
//
// Its tests build a release of the working tree, so they hide behind the build
// tag install: run `make install-check`. They need git, make and tar, and no network.
package install
