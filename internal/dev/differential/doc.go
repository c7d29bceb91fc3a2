// Package differential compares this project's JSON, schemas, healing and selectors with
// the JavaScript originals that they stand in for, on seeded generated inputs.
//
// Its tests need Node and the packages in package.json, so they hide behind the
// build tag differential: run `make differential`. Set SEED for other inputs.
// Whatever they find belongs in an ordinary table test of the package at fault.
package differential
