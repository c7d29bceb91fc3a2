version: 1
command: [node, announce.mjs]
sources: [announce.mjs]
agents:
  writer: {}
commands: [broadcast]
asks: '\(yes/no\) $'
