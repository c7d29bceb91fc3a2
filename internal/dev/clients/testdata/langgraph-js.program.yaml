version: 1
command: [node, langgraph.mjs]
sources: [langgraph.mjs]
links: [node_modules]
agents:
  sorter: {system: You sort}
  writer: {system: You write}
  support: {tool: look_up}
  reviewer: {system: You review}
