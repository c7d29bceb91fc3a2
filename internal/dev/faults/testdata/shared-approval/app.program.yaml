version: 1
build: [go, build, -ldflags=-s -w, -o, app.exe, main.go]
command: [./app.exe]
sources: [main.go]
agents:
  assistant: {tool: drop_table}
commands: [psql]
asks: '\(yes/no\) $'
