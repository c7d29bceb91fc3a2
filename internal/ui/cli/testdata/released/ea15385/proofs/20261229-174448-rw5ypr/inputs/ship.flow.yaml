version: 1
start: code
maxVisits: 9
props:
  request: {type: string, default: a cache}
steps:
  code:
    kind: agent
    agent: coder
    prompt: "Build {props.request}."
    report: {risk: {enum: [low, high]}, notes: {type: string}}
    required: [risk, notes]
    next: test
  test: {kind: check, command: rehearse, args: [lint, ship.flow.yaml], next: route}
  route:
    kind: decision
    rules:
      - when: {field: test.passed, op: eq, value: false}
        to: {returnTo: code, max: 1, atLimit: stopped}
    otherwise: review
  review: {kind: gate, question: "Ship it? The risk is {code.risk}.", decisions: {approve: announce, reject: stopped}}
  announce: {kind: agent, agent: reviewer, prompt: "Announce: {code.notes}", next: done}
  done: {kind: end}
  stopped: {kind: end, outcome: stopped}
