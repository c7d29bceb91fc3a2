version: 1
build: [go, build, -C, go, -trimpath, '-gcflags=github.com/...=-N -l -dwarf=false', -ldflags=-s, -o, ../triage, ./anthropic]
command: [./triage]
sources: [go/go.mod, go/go.sum, go/anthropic]
agents:
  sorter: {system: You sort}
  writer: {system: You write}
  support: {tool: look_up}
  reviewer: {system: You review}
