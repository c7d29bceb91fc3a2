version: 1
# With -trimpath, Go's cache serves every copy of the sources, wherever it lies.
# The SDK is large, and compiles several times faster unoptimised.
build: [go, build, -trimpath, '-gcflags=github.com/...=-N -l -dwarf=false', -buildvcs=false, -ldflags=-s -w, -o, tidy-branches.exe, .]
command: [./tidy-branches.exe, -base, "{props.base}"]
sources: [go.mod, go.sum, main.go, git.go, sorter.go, janitor.go]
props:
  base: {type: string, default: main}
agents:
  sorter: {schema: candidates}
  janitor: {tool: delete_branch}
commands: [git]
asks: '\(yes/no\) $'
