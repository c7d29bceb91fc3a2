version: 1
command: [sh, loop.sh]
sources: [loop.sh]
allow: [cat, jq]
agents:
  sorter: {system: You sort}
  writer: {system: You write}
  support: {cli: claude}
  reviewer: {cli: codex}
