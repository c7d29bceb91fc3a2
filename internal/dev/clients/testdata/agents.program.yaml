version: 1
command: [node, agents.mjs]
sources: [agents.mjs]
links: [node_modules]
agents:
  sorter: {system: You sort}
  writer: {system: You write}
  support: {tool: look_up}
asks: '\(yes/no\) $'
