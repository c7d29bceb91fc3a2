version: 1
agents:
  coder: {command: [rehearse, agent, ../replies.txtar]}
  reviewer: {command: [rehearse, agent, ../replies.txtar]}
secrets: [DEPLOY_TOKEN]
untested: [What real agents reply.]
claims:
  - id: reviewed
    says: Nothing is published until a person has agreed.
    scenarios: [review-approved, review-refused]
    invariants:
      - name: coder-first
        doc: review.md
        holds: "turn?.agent !== 'reviewer' || count('coder') === 1"
    forbid: [Agent.AddDir]
    controls:
      - name: skip-the-person
        file: review.md
        replace: "{verdict.publish}"
        with: "{true}"
        fails: {scenario: review-refused, check: script}
  - id: bounded
    says: The coder gets one second try at most.
    scenarios: [ship-approved, ship-repeated]
    invariants:
      - name: two-tries
        doc: ship.flow.yaml
        holds: "count('coder/code') <= 2"
    controls:
      - name: third-try
        file: ship.flow.yaml
        replace: "max: 1"
        with: "max: 2"
        fails: {check: two-tries}
