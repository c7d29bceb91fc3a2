version: 1
command: [node, vercel.mjs]
sources: [vercel.mjs]
links: [node_modules]
agents:
  sorter: {system: You sort}
  writer: {system: You write}
  support: {tool: look_up}
  reviewer: {system: You review}
