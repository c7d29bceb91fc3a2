version: 1
command: [node, alike.mjs]
sources: [alike.mjs]
agents:
  greeter: {}
