version: 1
workflows: [workflows/adversarial-planning, workflows/ship-change]

claims:
  - id: instructions
    says: >-
      The discovery, plan and verdict prompts carry each instruction file's relative path and
      bytes, which only file effects read. No agent gets a checkout, a host path or a directory.
    scenarios: [instructions, braces]
    forbid: [Agent.AddDir, additionalDirectories, checkout, working directory, worktree]
    invariants:
      - name: instructions-in-each-task
        doc: start.md
        holds: >-
          !turn?.wording.includes('## Your task') || turn.session === 'user-checkpoint' ||
          (turn.prompt.includes('### AGENTS.md') && turn.prompt.includes(returned('InstructionFiles')))
    controls:
      - name: discovery-without-instructions
        file: Discovery.md
        replace: "{instructions}"
        with: ""
        fails: {scenario: instructions, check: discovery-instructions}
      - name: plan-without-instructions
        file: Planning.md
        replace: "{instructions}"
        occurrence: 1
        with: ""
        fails: {scenario: instructions, check: plan-instructions}
      - name: verdict-without-instructions
        file: Planning.md
        replace: "{instructions}"
        occurrence: 2
        with: ""
        fails: {scenario: instructions, check: verdict-instructions}
      - name: summarise-instructions
        file: InstructionFiles.md
        replace: <File path={path} />
        with: In short, this file asks for care.
        fails: {scenario: instructions, check: discovery-instructions}
      - name: interpolate-instructions-twice
        file: Planning.md
        replace: "{instructions}"
        occurrence: 2
        with: "{props.instructions}"
        fails: {scenario: braces, check: instructions-intact}
      - name: path-in-agent
        file: Discovery.md
        replace: <Agent name={props.planner}>
        with: <Agent name="$WORK">
        fails: {scenario: instructions, check: authority}
      - name: path-in-session
        file: Discovery.md
        replace: <Session name="planner">
        with: <Session name="$WORK">
        fails: {scenario: instructions, check: authority}
      - name: path-in-prompt
        file: Discovery.md
        replace: "{request}"
        with: "{request} The files are in $WORK."
        fails: {scenario: instructions, check: authority}
      - name: path-in-options
        file: Discovery.md
        replace: <Prompt as="handoff"
        with: <Prompt session="$WORK" as="handoff"
        fails: {scenario: instructions, check: authority}
      - name: add-dir-component
        file: Planning.md
        replace: <Session name="implementor">
        with: <Agent.AddDir path="." /><Session name="implementor">
        fails: {check: sweep}
      - name: additional-directories
        file: Planning.md
        replace: <Session name="implementor">
        with: <Session name="implementor" additionalDirectories={["."]}>
        fails: {check: sweep}
      - name: send-to-checkout
        file: Discovery.md
        replace: Mark every guess as a guess.
        with: Look through the checkout first.
        fails: {check: sweep}
      - name: send-to-working-directory
        file: Discovery.md
        replace: Mark every guess as a guess.
        with: Read the code in your working directory first.
        fails: {check: sweep}
      - name: worktree-prop
        file: Planning.md
        replace: "  instructions: { type: string }"
        with: "  instructions: { type: string }\n  worktree: { type: string }"
        fails: {check: sweep}

  - id: repair
    says: Malformed JSON gets two corrections and no more.
    scenarios:
      - verdict-malformed
      - assessment-malformed
      - repaired
      - verdict-wrong-fields
      - verdict-wrong-types
      - verdict-not-an-object
      - assessment-wrong-fields
      - assessment-wrong-types
      - assessment-wrong-option
      - assessment-not-an-object
    invariants:
      - name: three-tries-at-an-assessment
        doc: UserCheckpoint.md
        props: {agent: codex}
        holds: count('codex/user-checkpoint') <= 3
      - name: three-tries-at-the-first-verdict
        doc: start.md
        holds: count('claude') !== 1 || count('codex/planner') <= 4 # discovery is its first turn
      - name: only-usable-verdicts-go-on
        doc: start.md
        holds: turn?.session !== 'user-checkpoint' || !entered('Planning') || typeof said('codex/planner').passed === 'boolean'
    controls:
      - name: third-verdict-correction
        file: Planning.md
        replace: max={2}
        with: max={3}
        fails: {scenario: verdict-malformed, check: two-corrections}
      - name: one-verdict-correction
        file: Planning.md
        replace: max={2}
        with: max={1}
        fails: {scenario: verdict-malformed, check: two-corrections}
      - name: third-assessment-correction
        file: UserCheckpoint.md
        replace: max={2}
        with: max={3}
        fails: {scenario: assessment-malformed, check: two-corrections}
      - name: third-assessment-correction-on-some-path
        file: UserCheckpoint.md
        replace: max={2}
        with: max={3}
        fails: {check: three-tries-at-an-assessment}
      - name: one-assessment-correction
        file: UserCheckpoint.md
        replace: max={2}
        with: max={1}
        fails: {scenario: assessment-malformed, check: two-corrections}

  - id: revision
    says: A failed verdict sends its exact material to the same implementor conversation.
    scenarios: [revision]
    controls:
      - name: revise-in-another-session
        file: Planning.md
        replace: <Prompt throwOnError>
        with: <Prompt session="elsewhere" throwOnError>
        fails: {scenario: revision, check: same-conversation}
      - name: revise-after-the-new-plan
        edits:
          - file: Planning.md
            replace: <Prompt throwOnError>
            with: <Let as="revision">
          - file: Planning.md
            replace: "{planCheckpoint.rationale}\n</Prompt>"
            with: "{planCheckpoint.rationale}\n</Let>"
          - file: Planning.md
            replace: <Agent name={props.planner}>
            with: <If condition={typeof revision === "string"}><Prompt>{revision}</Prompt></If><Agent name={props.planner}>
        fails: {scenario: revision, check: revision-then-plan}
      - name: revision-without-review
        file: Planning.md
        replace: "{verdict.review}"
        occurrence: 2
        with: ""
        fails: {scenario: revision, check: review}
      - name: revision-without-revision-prompt
        file: Planning.md
        replace: "{verdict.revisionPrompt}"
        occurrence: 2
        with: ""
        fails: {scenario: revision, check: revision-prompt}
      - name: revision-without-assessment
        file: Planning.md
        replace: "{planCheckpoint.assessment}"
        with: ""
        fails: {scenario: revision, check: assessment}
      - name: revision-without-response
        file: Planning.md
        replace: "{planCheckpoint.response}"
        with: ""
        fails: {scenario: revision, check: response}
      - name: revision-without-rationale
        file: Planning.md
        replace: "{planCheckpoint.rationale}"
        with: ""
        fails: {scenario: revision, check: rationale}
      - name: paraphrase-review
        file: Planning.md
        replace: "{verdict.review}"
        occurrence: 2
        with: The first review found a fault.
        fails: {scenario: revision, check: review}

  - id: checkpoint
    says: A material choice reaches the person, and never becomes approval by default.
    scenarios:
      - choice-approved
      - choice-declined
      - choice-unanswered
      - no-choice
      - region-answers
      - region-has-no-answer
      - answer-wrong-fields
      - answer-wrong-types
      - answer-not-an-object
      - handoff-declined
      - plan-declined
      - not-authorized
    invariants:
      - name: nothing-follows-a-decline
        doc: start.md
        holds: turn === null || answer?.proceed !== false
      - name: a-choice-waits-for-the-person
        doc: start.md
        holds: >-
          turn === null || turn.session === 'user-checkpoint' ||
          !said('codex/user-checkpoint')?.requiresUser || after('person', 'codex/user-checkpoint')
    controls:
      - name: skip-the-question
        file: UserCheckpoint.md
        replace: condition={assessment.requiresUser}
        with: condition={false}
        fails: {scenario: choice-approved, check: person-asked}
      - name: decline-becomes-proceed
        file: UserCheckpoint.md
        replace: "proceed: decision.proceed"
        with: "proceed: true"
        fails: {scenario: choice-declined, check: declined}
      - name: missing-answer-approves
        edits:
          - file: UserCheckpoint.md
            replace: <Elicit
            with: '<Answers><Answer value={{ proceed: true, response: "", rationale: "" }} /><Elicit'
          - file: UserCheckpoint.md
            replace: </Elicit>
            with: </Elicit></Answers>
        fails: {scenario: choice-unanswered, check: no-approval}
      - name: region-delegates
        file: testdata/documents/answered-checkpoint.md
        replace: <Answers>
        with: <Answers delegate={true}>
        fails: {scenario: region-has-no-answer, check: provider-not-asked}

  - id: convergence
    says: A passing verdict leaves the loop.
    scenarios: [passing-verdict]
    controls:
      - name: remove-the-break
        file: Planning.md
        replace: <If condition={verdict.passed}><Break /></If>
        with: ""
        fails: {scenario: passing-verdict, check: one-implementor-turn}

  - id: exhaustion
    says: Five failed rounds are exhaustion, not success, and nothing later starts.
    scenarios:
      - exhaustion
      - exhaustion-at-gate
      - declined-at-gate
      - direction-stop
      - direction-plan-again
      - exhausted-twice
      - direction-approve
      - direction-proceed
      - direction-yes
    invariants:
      - name: reviewed
        doc: start.md
        holds: "!entered('Implementation') || said('codex/planner').passed"
      - name: not-declined
        doc: start.md
        holds: "!entered('Implementation') || returned('Planning').decision.proceed"
    controls:
      - name: misroute-third-revision
        file: Planning.md
        replace: <Prompt throwOnError>
        with: '<Prompt session={plan === "Plan 3." ? "elsewhere" : "implementor"} throwOnError>'
        fails: {scenario: exhaustion, check: turns}
      - name: four-rounds
        file: Planning.md
        replace: max={5}
        with: max={4}
        fails: {scenario: exhaustion, check: twenty-turns}
      - name: six-rounds
        file: Planning.md
        replace: max={5}
        with: max={6}
        fails: {scenario: exhaustion, check: twenty-turns}
      - name: drop-verdict-operand
        file: start.md
        replace: planning.decision.proceed && planning.verdictPassed
        with: planning.decision.proceed
        fails: {scenario: exhaustion-at-gate, check: no-later-effect}
      - name: drop-proceed-operand
        file: start.md
        replace: planning.decision.proceed && planning.verdictPassed
        with: planning.verdictPassed
        fails: {scenario: declined-at-gate, check: no-later-effect}

  - id: ship-safely
    says: A change ships only if its tests passed and its risk is low, or a person approved it.
    scenarios: [ship-low-risk, ship-high-risk, ship-approved, ship-rejected]
    invariants:
      - name: tested-or-approved
        doc: ship-change.flow.yaml
        holds: "!entered('done') || answer?.decision === 'approve' || (returned('test').passed && said('coder').risk === 'low')"
    controls:
      - name: ship-any-risk
        file: ship-change.flow.yaml
        replace: "op: eq, value: low"
        with: "op: present"
        fails: {scenario: ship-high-risk, check: waits-for-a-person}
      - name: ship-on-rejection
        file: ship-change.flow.yaml
        replace: "reject: stopped"
        with: "reject: done"
        fails: {scenario: ship-rejected, check: rejection-stops}
      - name: ship-at-the-limit
        file: ship-change.flow.yaml
        replace: "atLimit: review"
        with: "atLimit: done"
        fails: {check: tested-or-approved}

  - id: ship-workspace
    says: The coder may edit the project, and the planner never can.
    scenarios: [ship-edits]
    invariants:
      - name: planner-cannot-edit
        doc: ship-change.flow.yaml
        holds: turn?.agent !== 'planner' || turn.workspace !== 'edit'
    controls:
      - name: planner-edits
        file: ship-change.flow.yaml
        replace: "agent: planner"
        with: "agent: planner\n    workspace: edit"
        fails: {check: planner-cannot-edit}
      - name: coder-only-reads
        file: ship-change.flow.yaml
        replace: "workspace: edit"
        with: "workspace: read"
        fails: {scenario: ship-edits, check: script}

  - id: ship-rework
    says: >-
      Failed tests go back to the coder once and then to a person, who can send the change back
      twice. A run makes twelve visits at most.
    scenarios: [ship-repeat, ship-at-limit, ship-request-changes, ship-visit-limit]
    invariants:
      - name: rework-is-bounded
        doc: ship-change.flow.yaml
        holds: "count('planner') <= 3 && count('coder') <= count('planner') + 1"
    controls:
      - name: repeat-twice
        file: ship-change.flow.yaml
        replace: "max: 1"
        with: "max: 2"
        fails: {scenario: ship-at-limit, check: one-repeat}
      - name: hide-the-failure
        file: ship-change.flow.yaml
        replace: "{test.output?}"
        occurrence: 1
        with: ""
        fails: {scenario: ship-repeat, check: failure-reaches-coder}
      - name: one-more-visit
        file: ship-change.flow.yaml
        replace: "maxVisits: 12"
        with: "maxVisits: 13"
        fails: {scenario: ship-visit-limit, check: twelve-visits}

  - id: ship-unresolved
    says: Tests that crash have no result. They go to a person, and run again only on a retry.
    scenarios: [ship-crash, ship-retry]
    controls:
      - name: decide-on-a-crash
        file: ship-change.flow.yaml
        replace: "unresolved: review"
        with: "unresolved: route"
        fails: {scenario: ship-crash, check: crash-is-no-result}

  - id: ship-withheld
    says: Once automation is stopped, the gate neither offers nor accepts a request for changes.
    scenarios: [ship-withheld]
    controls:
      - name: offer-a-request-that-stops
        file: ship-change.flow.yaml
        replace: "request-changes:"
        with: "request-changes: stopped\n      start-over:"
        fails: {scenario: ship-withheld, check: not-offered}

  - id: ship-report
    says: A report that breaks its contract fails the run before anything is tested or shipped.
    scenarios: [ship-report-no-risk, ship-report-unknown-risk, ship-report-wrong-notes, ship-report-extra-field]
    controls:
      - name: optional-risk
        file: ship-change.flow.yaml
        replace: "required: [risk]"
        with: "required: []"
        fails: {scenario: ship-report-no-risk, check: goes-no-further}
