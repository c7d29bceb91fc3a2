version: 1
command: [node, moderate.mjs]
sources: [moderate.mjs]
agents:
  moderator: {}
commands: [forum]
