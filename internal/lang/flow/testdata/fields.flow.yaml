version: 1
start: a
props: {size: {type: integer, default: 1}}
steps:
  a:
    kind: agent
    agent: x
    prompt: "{later.text?} {props.size}"
    report:
      risk: {enum: [low, high]}
      score: {type: number}
      files: {type: array, items: {type: string}}
      meta: {type: object, properties: {ok: {type: boolean}}}
    next: d
  d:
    kind: decision
    rules:
      - to: side
        when:
          all:
            - {field: a.rsk, op: eq, value: low} # want unknown-field steps.d.rules.0.when.all.0
            - {field: b.risk, op: eq, value: low} # want unknown-field steps.d.rules.0.when.all.1
            - {field: last.text, op: present} # want field-not-upstream steps.d.rules.0.when.all.2
            - {field: a.risk, op: gt, value: 1} # want wrong-type steps.d.rules.0.when.all.3
            - {field: a.risk, op: eq, value: medium} # want wrong-type steps.d.rules.0.when.all.4
            - {field: a.score, op: lt, value: "1"} # want wrong-type steps.d.rules.0.when.all.5
            - {field: a.risk, op: in, value: low} # want wrong-type steps.d.rules.0.when.all.6
            - {field: a.files, op: contains, value: 1} # want wrong-type steps.d.rules.0.when.all.7
            - {field: a.meta.ok, op: absent, value: true} # want wrong-type steps.d.rules.0.when.all.8
            - {field: props.size, op: eq, value: 0.5} # want wrong-type steps.d.rules.0.when.all.9
            - {field: a.meta.ok, op: eq} # want missing-key steps.d.rules.0.when.all.10
            - {field: props.size, op: lt, value: 0.5}
      - when: {field: later.text, op: eq, value: stop} # want field-may-not-have-run steps.d.rules.1.when
        to: last
      - when: {all: [{field: later.text, op: present}, {field: later.text, op: ne, value: go}]}
        to: last
    otherwise: later
  side: {kind: agent, agent: x, prompt: "{side.text}", next: later} # want field-not-upstream steps.side.prompt
  later:
    kind: agent
    agent: x
    prompt: "{side.text} {a.risk}" # want field-may-not-have-run steps.later.prompt
    next: {returnTo: a, max: 1, atLimit: last} # want limit-ends-well steps.later.next.atLimit
  last: {kind: agent, agent: x, prompt: "{size}", next: run} # want not-interpolated steps.last.prompt
  run: {kind: check, command: t, args: ["{props.name}"], next: done} # want unknown-field steps.run.args.0
  done: {kind: end}
