version: 1
start: a
start: b # want syntax
