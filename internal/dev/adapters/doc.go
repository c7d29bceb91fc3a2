// Package adapters runs the real ACP adapters of Claude, Codex and Gemini under
// rehearse, against our own stand-in for their models.
//
// Its tests hide behind the build tag adapters: run `make adapters`. They refuse
// to start an adapter unless loopback is the only network, and give it an empty
// home and made-up keys.
package adapters
