version: 1
command: [python3, openai_chat.py]
sources: [openai_chat.py]
agents:
  sorter: {system: You sort}
  writer: {system: You write}
  support: {tool: look_up}
  reviewer: {system: You review}
