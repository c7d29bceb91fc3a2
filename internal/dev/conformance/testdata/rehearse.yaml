# The claims of this repository's rehearse.yaml, made of upstream's documents.
# A scenario that is not in the scripts folder here is this repository's own,
# less its golden. Their start.md has a worktree and does not suspend, so the
# sweep and the suspension are left out.
version: 1
workflows: [workflows/adversarial-implementation]
components: [standins]

claims:
  - id: instructions
    says: Three prompts carry each instruction file's path and text, and no agent gets a host path.
    scenarios: [instructions]
    controls:
      - name: discovery-without-instructions
        file: Discovery.md
        replace: "{props.instructions}"
        with: ""
        fails: {scenario: instructions, check: discovery-instructions}
      - name: plan-without-instructions
        file: Planning.md
        replace: "{props.instructions}"
        occurrence: 1
        with: ""
        fails: {scenario: instructions, check: plan-instructions}
      - name: verdict-without-instructions
        file: Planning.md
        replace: "{props.instructions}"
        occurrence: 2
        with: ""
        fails: {scenario: instructions, check: verdict-instructions}
      - name: summarise-instructions
        file: InstructionFiles.md
        replace: <File path={instructionPath} />
        with: In short, this file asks for care.
        fails: {scenario: instructions, check: discovery-instructions}
      - name: path-in-agent
        file: Discovery.md
        replace: name={props.planner}
        occurrence: 1
        with: name="$WORK"
        fails: {scenario: instructions, check: authority}
      - name: path-in-session
        file: Discovery.md
        replace: name="planner"
        with: name="$WORK"
        fails: {scenario: instructions, check: authority}
      - name: path-in-prompt
        file: Discovery.md
        replace: "{props.request}"
        with: $WORK
        fails: {scenario: instructions, check: authority}
      - name: path-in-options
        file: Discovery.md
        replace: as="handoff"
        with: as="handoff" session="$WORK"
        fails: {scenario: instructions, check: authority}

  - id: instructions-intact
    says: Instruction text arrives byte for byte.
    scenarios: [braces]

  - id: repair
    says: Malformed JSON gets two corrections and no more.
    scenarios: [verdict-malformed, assessment-malformed, repaired, verdict-wrong-fields, assessment-wrong-types]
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
        replace: <Prompt>
        occurrence: 1
        with: <Prompt session="elsewhere">
        fails: {scenario: revision, check: same-conversation}
      - name: revise-after-the-new-plan
        file: Planning.md
        edits:
          - {replace: <Prompt>, occurrence: 1, with: <Let as="revision">}
          - {replace: </Prompt>, occurrence: 4, with: </Let>}
          - replace: <Agent name={props.planner}>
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
    scenarios: [choice-approved, choice-declined, choice-unanswered, no-choice, region-answers, region-has-no-answer, plan-declined]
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
        file: UserCheckpoint.md
        edits:
          - replace: "<Elicit schema"
            with: '<Answers><Answer value={{ proceed: true, response: "", rationale: "" }} /><Elicit schema'
          - {replace: </Elicit>, with: </Elicit></Answers>}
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
        replace: <Break />
        occurrence: 2
        with: ""
        fails: {scenario: passing-verdict, check: one-implementor-turn}

  - id: exhaustion
    says: Five failed rounds are exhaustion, not success, and nothing later starts.
    scenarios: [exhaustion, exhaustion-at-gate, declined-at-gate]
    controls:
      - name: misroute-third-revision
        file: Planning.md
        replace: <Prompt>
        occurrence: 1
        with: '<Prompt session={plan === "Plan 3." ? "elsewhere" : "implementor"}>'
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
        occurrence: 1
        with: planning.decision.proceed
        fails: {scenario: exhaustion-at-gate, check: no-later-effect}
      - name: drop-proceed-operand
        file: start.md
        replace: planning.decision.proceed && planning.verdictPassed
        occurrence: 1
        with: planning.verdictPassed
        fails: {scenario: declined-at-gate, check: no-later-effect}
