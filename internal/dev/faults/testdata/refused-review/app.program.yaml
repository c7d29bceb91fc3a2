version: 1
command: [node, merge.mjs]
sources: [merge.mjs]
agents:
  reviewer: {schema: review}
commands: [gh]
