version: 1
start: triage
props:
  issue: {type: string, default: Logins time out}
steps:
  triage:
    kind: agent
    agent: analyst
    prompt: "Say what sort of issue this is: {props.issue}"
    report: {sort: {enum: [bug, question]}}
    required: [sort]
    next: sorted
  sorted:
    kind: decision
    rules:
      - {when: {field: triage.sort, op: eq, value: question}, to: explain}
    otherwise: fix
  explain: {kind: agent, agent: analyst, prompt: "Answer this question: {props.issue}", next: done}
  fix:
    kind: agent
    agent: coder
    prompt: "Fix this, and change as little as you can: {props.issue}. Last test output: {test.output?}"
    next: test
  test: {kind: check, command: make, args: [test], next: tested}
  tested:
    kind: decision
    rules:
      - {when: {field: test.passed, op: eq, value: false}, to: {returnTo: fix, max: 2, atLimit: stopped}}
    otherwise: review
  review:
    kind: agent
    agent: reviewer
    prompt: "Review this fix: {fix.text}"
    report: {risk: {enum: [low, high]}}
    required: [risk]
    next: reviewed
  reviewed:
    kind: decision
    rules:
      - {when: {field: review.risk, op: eq, value: low}, to: publish}
    otherwise: approval
  approval: {kind: gate, question: Publish this risky fix?, decisions: {reject: stopped, approve: publish}}
  publish: {kind: check, command: make, args: [release], next: done}
  done: {kind: end}
  stopped: {kind: end, outcome: stopped}
