version: 1
# With -trimpath, Go's cache serves every copy of the sources, wherever it lies.
build: [go, build, -trimpath, -buildvcs=false, -ldflags=-s -w, -o, tidy-branches.exe, .]
command: [./tidy-branches.exe, -base, "{props.base}"]
sources: [go.mod, go.sum, main.go, git.go, sorter.go, janitor.go]
props:
  base: {type: string, default: main}
agents:
  sorter: {schema: candidates}
  janitor: {tool: delete_branch}
commands: [git]
asks: '\(yes/no\) $'
