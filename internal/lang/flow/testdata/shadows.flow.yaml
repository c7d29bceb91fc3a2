version: 1
start: a
steps:
  a:
    kind: agent
    agent: x
    prompt: p
    report: {risk: {enum: [low, mid, high]}, n: {type: integer}, x: {type: number}, tags: {type: array}}
    next: t
  t: {kind: check, command: t, next: enums}
  enums:
    kind: decision
    rules:
      - {to: done, when: {field: a.risk, op: eq, value: low}}
      - {to: done, when: {all: [{field: a.risk, op: eq, value: low}, {field: a.n, op: gt, value: 1}]}} # want shadowed-rule steps.enums.rules.1
      - {to: done, when: {field: a.risk, op: in, value: [low, mid]}}
      - {to: done, when: {field: a.risk, op: ne, value: high}} # want shadowed-rule steps.enums.rules.3
      - {to: done, when: {field: a.risk, op: present}}
      - {to: done, when: {field: a.risk, op: absent}}
      - {to: done, when: {field: a.n, op: eq, value: 1}} # want shadowed-rule steps.enums.rules.6
    otherwise: numbers
  numbers:
    kind: decision
    rules:
      - {to: done, when: {field: a.n, op: gt, value: 5}}
      - {to: done, when: {field: a.n, op: ge, value: 6}} # want shadowed-rule steps.numbers.rules.1
      - {to: done, when: {field: a.n, op: ge, value: 5}}
      - {to: done, when: {all: [{field: a.n, op: gt, value: 1}, {field: a.n, op: lt, value: 2}]}} # want impossible-rule steps.numbers.rules.3
      - {to: done, when: {all: [{field: a.x, op: gt, value: 1}, {field: a.x, op: lt, value: 1.001}]}}
      - {to: done, when: {field: t.exitCode, op: ne, value: 0}}
      - {to: done, when: {field: t.passed, op: eq, value: false}} # want shadowed-rule steps.numbers.rules.6
      - {to: done, when: {field: t.passed, op: eq, value: true}}
    otherwise: texts
  texts:
    kind: decision
    rules:
      - {to: done, when: {field: a.text, op: contains, value: ab}}
      - {to: done, when: {field: a.text, op: contains, value: abc}} # want shadowed-rule steps.texts.rules.1
      - {to: done, when: {field: a.text, op: eq, value: cab}} # want shadowed-rule steps.texts.rules.2
      - {to: done, when: {all: [{field: a.text, op: contains, value: a}, {field: a.text, op: contains, value: b}]}}
      - {to: done, when: {field: a.tags, op: contains, value: a}}
      - {to: done, when: {field: a.tags, op: contains, value: ab}}
    otherwise: done
  done: {kind: end}
