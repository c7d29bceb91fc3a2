version: 1
command: [sh, revise.sh]
sources: [revise.sh]
agents:
  author: {cli: claude}
  reviewer: {cli: codex}
commands: [git]
