// One run: what it waits for, what has happened, and its path on the diagram.

/** @import {Child} from './dom.js' */
/** @import {Question, RunEvent, RunView} from './types.js' */
import { attempt, call } from './api.js';
import { button, capital, form, hint, labelled, looseInput, notice } from './controls.js';
import { diagram } from './diagram.js';
import { focus, h } from './dom.js';
import { actOnRun, toneOf } from './runs.js';
import { note, set, state } from './store.js';

/** @type {(run: RunView, question: Question) => Child[]} */
function replyForm(run, { seq, conversation, message }) {
  const send = async (anyway = false) => {
    await actOnRun('resume', { seq, reply: state.typed.get('reply') ?? '', anyway });
    if (state.run?.question?.seq !== seq) state.typed.delete('reply');
    set();
  };
  const useExample = () => {
    state.typed.set('reply', run.example ?? '');
    set();
    focus('reply');
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) send();
  };
  return [
    h('h3', {}, `The prompt to ${conversation}`), h('pre', {}, message),
    form(send, {},
      labelled('Its reply', looseInput('reply', { rows: 3, required: true, onkeydown }), hint(run.example && `It must keep the report contract, as this does: ${run.example}`)),
      h('div.row', {},
        h('button.primary', { id: 'send-reply', 'aria-keyshortcuts': 'Control+Enter' }, 'Send reply'),
        run.example && button('Use the example', useExample, { id: 'use-example' }),
        state.notes.has('run') && button('Send it anyway', () => send(true), { id: 'send-anyway' }))),
  ];
}

/** @type {(run: RunView, question: Question) => Child[]} */
function decisionList(run, { seq, kind, message, offered = [], withheld = [] }) {
  const unresolved = run.events?.findLast((event) => event.kind !== 'route');
  return [
    h('h3', {}, kind === 'unresolved' ? 'Unresolved' : 'A person decides'),
    unresolved?.outcome === 'unresolved' && h('p.notice.warn', {}, h('strong', {}, `${unresolved.title} is unresolved: `), unresolved.words ?? 'it was cut short'),
    h('p.question', {}, message.trim()),
    h('ul.plain.offer', { id: 'offered' }, offered.map(({ name, note: leads }) =>
      h('li', {}, button(capital(name), () => actOnRun('resume', { seq, decision: name }), { id: `decide:${encodeURI(name)}` }), h('span.muted', {}, leads)))),
    h('ul.plain', { id: 'withheld' }, withheld.map(({ name, note: why }) =>
      h('li', {}, h('span.badge.warn', {}, 'withheld'), ' ', h('strong', {}, name), `: ${why}`))),
  ];
}

/** @param {RunView} run */
function waitingFor(run) {
  if (run.question) return (run.question.kind === 'reply' ? replyForm : decisionList)(run, run.question);
  if (run.status === 'running') return [h('p', {}, `${run.trail.steps?.at(-1) ?? 'The run'} is running…`), button('Interrupt', () => actOnRun('interrupt'), { id: 'interrupt' })];
  return [
    h('p.notice', { class: toneOf(run.status) }, run.words),
    !run.ended && !run.automationStopped && button('Resume', () => actOnRun('resume'), { id: 'resume', class: 'primary' }),
  ];
}

/** @param {RunEvent} event */
function eventItem({ kind, title, outcome, words, bound, request, response, withheld = [] }) {
  const heading = [
    h('strong', {}, title), ' ', outcome && h('span.badge', { class: toneOf(outcome) }, outcome), ' ', bound && h('span.badge', {}, bound), ' ',
    h('span.muted', {}, words),
  ];
  if (kind === 'route') return h('li.fired', {}, heading);
  return h('li.effect', {}, h('details', {}, h('summary', {}, heading, response && h('span.gist', {}, response.slice(0, 200))),
    h('pre', {}, request), response && h('pre', {}, response)),
  withheld.map((text) => h('p.hint', {}, `Withheld ${text}`)));
}

/** @param {RunView} run */
function scenarioForm(run) {
  const save = () => attempt('scenario', async () => {
    const { scenario, golden, leak, redacted } = await call('POST', `runs/${run.id}/scenario`, { name: state.typed.get('scenario-name')?.trim() ?? '' });
    const wrote = `Wrote ${scenario} and ${golden}.${redacted.length ? ` Redacted ${redacted.join(', ')}.` : ''}`;
    note('scenario', leak ? `${wrote} It fails its authority check: ${leak}` : `${wrote} rehearse test now replays this run.`, leak ? 'warn' : 'good');
  });
  return form(save, { id: 'scenario', class: 'card' },
    h('h2', {}, 'Turn this run into a test'),
    h('div.row', {}, looseInput('scenario-name', { placeholder: 'Name', 'aria-label': 'Name of the scenario', class: 'wide' }), h('button', {}, 'Save as scenario')),
    notice('scenario'));
}

export function runPanels() {
  const { run } = state;
  if (!run) return [h('section.card', {}, h('h2', {}, 'No run yet'), h('p.muted', {}, 'Start one to see each route as it fires. A run waits for you as long as it must, even if the editor is stopped.'))];
  return [
    h('div.run', {},
      h('section.card', { id: 'now', tabindex: -1, 'aria-label': 'The run now' },
        h('div.row.heading', {},
          h('h2', {}, 'Run ', h('span.badge', { class: toneOf(run.status), role: 'status' }, run.status), ' ', run.automationStopped && h('span.badge.warn', {}, 'automation stopped')),
          !run.ended && button(run.automationStopped ? 'Allow automation' : 'Stop automation', () => actOnRun('automation', { stop: !run.automationStopped }), { id: 'automation' })),
        notice('run'), notice('poll'), run.fault && h('p.notice.bad', {}, run.fault),
        h('div', {}, waitingFor(run))),
      h('section.card', {}, h('h2', {}, 'What happened'), h('ol.timeline', { id: 'events' }, (run.events ?? []).map(eventItem))),
      scenarioForm(run)),
    h('aside.insight', { 'aria-label': 'The run’s path' }, h('section.card.figure', {}, diagram(run.diagram, { trail: run.trail, current: run.trail.steps?.at(-1) }))),
  ];
}
