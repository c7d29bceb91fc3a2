# yaml-language-server: $schema=../../docs/schemas/flow.schema.json
version: 1
title: Ship a change
description: >
  One agent plans a change and another makes it. A tested, low-risk change ships
  by itself; any other waits for a person.
start: plan
maxVisits: 12
props:
  request: {type: string, default: Add a cache}

steps:
  plan:
    kind: agent
    agent: planner
    prompt: |
      Write a short plan for this change: {props.request}
      Notes on the last attempt, if there was one: {implement.notes?}
    next: implement

  implement:
    kind: agent
    agent: coder
    workspace: edit
    prompt: |
      Carry out this plan: {plan.text}
      Output of the last test run, if there was one: {test.output?}
    report:
      risk: {enum: [low, high]}
      notes: {type: string}
    required: [risk]
    next: test

  test:
    kind: check
    command: go
    args: [test, ./...]
    timeout: 5m
    next: route
    unresolved: review

  route:
    kind: decision
    rules:
      - when: {field: test.exitCode, op: ne, value: 0}
        to: {returnTo: implement, max: 1, atLimit: review}
      - when: {field: implement.risk, op: eq, value: low}
        to: done
    otherwise: review

  review:
    kind: gate
    question: |
      Ship this change? Its author rates the risk {implement.risk}.
      Test output: {test.output?}
    decisions:
      approve: done
      request-changes: {returnTo: plan, max: 2, atLimit: stopped}
      reject: stopped

  done: {kind: end}
  stopped: {kind: end, outcome: stopped}
