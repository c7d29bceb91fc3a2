version: 2 # want version version
start: plan
maxVisits: 0 # want bad-value maxVisits
workspace: here # want unsupported-option workspace
prop: {} # want unknown-key prop
props:
  a: string # want bad-schema props.a
  b: {typ: string} # want bad-schema props.b
  c: {type: string, default: 1} # want bad-schema props.c.default
steps:
  plan: # want missing-key steps.plan.agent
    kind: agent
    prompt: {props.a} # want bad-value steps.plan.prompt
    retryPolicy: {attempts: 3} # want unsupported-option steps.plan.retryPolicy
    report:
      text: {type: string} # want bad-value steps.plan.report.text
    required: [risk] # want unknown-field steps.plan.required.0
    next: test
  test:
    kind: check
    command: go test # want no-shell steps.test.command
    args: test ./... # want bad-value steps.test.args
    timeout: soon # want bad-value steps.test.timeout
    shell: true # want unsupported-option steps.test.shell
    next: route
    unresolved: [odd] # want bad-value steps.test.unresolved
  route: # want missing-otherwise steps.route.otherwise
    kind: decision
    rules:
      - when: {all: []} # want bad-value steps.route.rules.0.when.all
        to: {returnTo: plan, max: 1} # want missing-at-limit steps.route.rules.0.to.atLimit
      - when: {field: test.passed, op: equals, value: true} # want bad-value steps.route.rules.1.when
        to: {returnTo: test, max: 1.5, atLimit: ask} # want bad-value steps.route.rules.1.to.max
      - to: odd # want missing-key steps.route.rules.2.when
      - done # want bad-value steps.route.rules.3
      - when: {any: [{field: test.passed, op: present}], field: x} # want unknown-key steps.route.rules.4.when
        to: empty
      - to: props
        when: {all: [{all: [{all: [{all: [{all: [{all: [{all: [{all: [{all: [{field: test.passed, op: present}]}]}]}]}]}]}]}]}]} # want too-large steps.route.rules.5.when.all.0.all.0.all.0.all.0.all.0.all.0.all.0.all.0
  ask:
    kind: gate
    question: "{odd.anything}"
    decisions:
      go: # want missing-key steps.ask.decisions.go
  odd: {kind: parallel} # want bad-value steps.odd.kind
  empty: # want missing-key steps.empty.kind
  props: {kind: end} # want bad-value steps.props
