version: 1
command: [node, anthropic.mjs]
sources: [anthropic.mjs]
links: [node_modules]
agents:
  sorter: {system: You sort}
  writer: {system: You write}
  support: {tool: look_up}
  reviewer: {system: You review}
