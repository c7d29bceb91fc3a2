// One run: what it waits for, what has happened, and its path on the diagram.

/** @import {Child} from './dom.js' */
/** @import {Question, RunEvent, RunView} from './types.js' */
import { call } from './api.js';
import { button, capital, form, hint, labelled, looseInput, notice } from './controls.js';
import { diagram } from './diagram.js';
import { focus, h } from './dom.js';
import { act, actOnRun, isActing, keyOf, startOf, statusBadge, toneOf, toneOfRun } from './runs.js';
import { note, set, state } from './store.js';

/** @type {typeof button} */
const actionButton = (label, onclick, props) => button(label, onclick, { ...props, 'aria-disabled': isActing() });

/** A reply belongs to one prompt of one run. @type {(run: RunView, seq?: number) => string} */
const replyKey = (run, seq) => keyOf(run, `reply ${seq ?? ''}`);

export const hasTypedReply = () => [...state.typed].some(([key, text]) => text && /^run \S+ reply /.test(key));

/** What was typed for a prompt that has been answered elsewhere. @param {RunView} run */
const unsentReplies = (run) => [...state.typed]
  .filter(([key, text]) => text && !isActing() && key.startsWith(replyKey(run)) && key !== replyKey(run, run.question?.seq))
  .map(([key, text]) => h('div.notice.warn.unsent', {}, 'The prompt was answered elsewhere, so your reply was not sent:', h('pre', {}, text), button('Discard it', () => {
    state.typed.delete(key);
    set();
  })));

/** @type {(run: RunView, question: Question) => Child[]} */
function replyForm(run, { seq, conversation, message }) {
  const key = replyKey(run, seq);
  const send = async (anyway = false) => {
    const sent = await actOnRun('resume', { seq, reply: state.typed.get(key) ?? '', anyway });
    if (sent && state.run?.question?.seq !== seq) state.typed.delete(key);
    set();
  };
  const useExample = () => {
    state.typed.set(key, run.example ?? '');
    set();
    focus('reply');
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) send();
  };
  return [
    h('h3', {}, `The prompt to ${conversation}`), h('pre', {}, message),
    form(send, {},
      labelled('Its reply', looseInput('reply', { rows: 3, required: true, onkeydown }, key), hint(run.example && `It must keep the report contract, as this does: ${run.example}`)),
      h('div.row', {},
        h('button.primary', { id: 'send-reply', 'aria-disabled': isActing(), 'aria-keyshortcuts': 'Control+Enter' }, 'Send reply'),
        run.example && button('Use the example', useExample, { id: 'use-example' }),
        state.notes.has('run') && actionButton('Send it anyway', () => send(true), { id: 'send-anyway' }))),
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
      h('li', {}, actionButton(capital(name), () => actOnRun('resume', { seq, decision: name }), { id: `decide:${encodeURI(name)}` }), h('span.muted', {}, leads)))),
    h('ul.plain', { id: 'withheld' }, withheld.map(({ name, note: why }) =>
      h('li', {}, h('span.badge.warn', {}, 'withheld'), ' ', h('strong', {}, name), `: ${why}`))),
  ];
}

/** @param {RunView} run */
function waitingFor(run) {
  if (run.question) return (run.question.kind === 'reply' ? replyForm : decisionList)(run, run.question);
  if (run.status === 'running') return [h('p', {}, `${run.trail.steps?.at(-1) ?? 'The run'} is running…`), actionButton('Interrupt', () => actOnRun('interrupt'), { id: 'interrupt' })];
  return [
    h('p.notice', { class: toneOfRun(run) }, run.words),
    !run.ended && !run.automationStopped && actionButton('Resume', () => actOnRun('resume'), { id: 'resume', class: 'primary' }),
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

/** The last scenario that was saved, so that pressing again does not turn its note into an error. */
let saved = '';

/** @param {RunView} run */
function scenarioForm(run) {
  const key = keyOf(run, 'scenario');
  const name = state.typed.get(key)?.trim() ?? '';
  const asked = JSON.stringify([run.id, run.events?.length, name]);
  const save = () => (asked === saved && state.notes.has('scenario')) || act('scenario', async () => {
    saved = '';
    const { words, caveats = [] } = await call('POST', `runs/${run.id}/scenario`, { name });
    saved = asked;
    note('scenario', [words, ...caveats].join('\n'), caveats.length ? 'warn' : 'good');
  });
  return form(save, { id: 'scenario', class: 'card' },
    h('h2', {}, 'Turn this run into a test'),
    h('div.row', {}, looseInput('scenario-name', { placeholder: 'Name', 'aria-label': 'Name of the scenario', class: 'wide' }, key), h('button', {}, 'Save as scenario')),
    notice('scenario'));
}

export function runPanels() {
  const { run } = state;
  if (!run) return [h('section.card', {}, h('h2', {}, 'No run yet'), h('p.muted', {}, 'Start one to see each route as it fires. A run waits for you as long as it must, even if the editor is stopped.'))];
  return [
    h('div.run', {},
      h('section.card', { id: 'now', tabindex: -1, 'aria-label': 'The run now' },
        h('div.row.heading', {},
          h('h2', {}, 'Run ', statusBadge(run, { role: 'status' }), ' ', run.automationStopped && h('span.badge.warn', {}, 'automation stopped')),
          !run.ended && actionButton(run.automationStopped ? 'Allow automation' : 'Stop automation', () => actOnRun('automation', { stop: !run.automationStopped }), { id: 'automation' })),
        h('p.hint.identity', {}, [run.id, startOf(run), run.workDir && `in ${run.workDir}`].filter(Boolean).join(' · ')),
        run.props && h('p.hint.props', {}, run.props.join('\n')),
        run.caveat && h('p.notice.warn', {}, run.caveat),
        notice('run'), run.fault && h('p.notice.bad', {}, run.fault),
        h('div', {}, waitingFor(run)), h('div', {}, unsentReplies(run))),
      run.events && h('section.card', {}, h('h2', {}, 'What happened'), h('ol.timeline', { id: 'events' }, run.events.map(eventItem))),
      run.events && scenarioForm(run)),
    run.diagram && h('aside.insight', { 'aria-label': 'The run’s path' }, h('section.card.figure', {}, diagram(run.diagram, { trail: run.trail, current: run.trail.steps?.at(-1) }))),
  ];
}
