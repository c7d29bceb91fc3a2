version: 1
command: [python3, graph.py]
sources: [graph.py]
agents:
  sorter: {system: You sort}
  writer: {system: You write}
  support: {tool: look_up}
  reviewer: {system: You review}
