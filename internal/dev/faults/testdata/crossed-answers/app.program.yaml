version: 1
build: [go, build, -ldflags=-s -w, -o, app.exe, main.go]
command: [./app.exe]
sources: [main.go]
agents:
  support: {tool: refund}
commands: [billing]
asks: '\(yes/no\) $'
