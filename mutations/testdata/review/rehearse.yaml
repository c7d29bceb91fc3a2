version: 1
claims:
  - id: gate
    says: Nothing ships without approval.
    scenarios: [rejected]
    controls:
      - name: open-the-gate
        file: review.md
        replace: condition={approved}
        with: condition={true}
        fails: {scenario: rejected, check: not-shipped}
