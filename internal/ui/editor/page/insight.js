// Beside the form: the diagram, and what the search says that the graph can do.

/** @import {Child} from './dom.js' */
/** @import {Found, OutcomeView, Trail, VerdictView} from './types.js' */
import { button, hint, notice } from './controls.js';
import { keysOf } from './data.js';
import { diagram } from './diagram.js';
import { h } from './dom.js';
import { openStep, problemList } from './steps.js';
import { set, state } from './store.js';

/** @param {VerdictView} verdict */
const keyOf = (verdict) => `invariant ${verdict.name}`;

/** @type {(found: Found) => {key: string, trail?: Trail, tone: string} | undefined} */
function litPath(found) {
  const paths = [
    ...(found.invariants ?? []).filter((v) => v.trail).map((v) => ({ key: keyOf(v), trail: v.trail, tone: 'broken' })),
    ...[...found.ends ?? [], ...found.setbacks ?? []].map((o) => ({ key: o.words, trail: o.trail, tone: 'lit' })),
  ];
  return paths.find((path) => (state.lit === null ? path.tone === 'broken' : path.key === state.lit));
}

/** The longest loop that is written once with its count. */
const longestLoop = 12;

/** Words a path, as in "plan → (test → review) × 50 → done". @param {string[]} steps */
function pathWords(steps) {
  const parts = [];
  for (let at = 0; at < steps.length;) {
    let [size, times] = [1, 1];
    for (let period = 1; period <= longestLoop; period++) {
      let end = at + period;
      while (end < steps.length && steps[end] === steps[end - period]) end++;
      const rounds = Math.floor((end - at) / period);
      if (rounds > 1 && rounds * period > size * times) [size, times] = [period, rounds];
    }
    const loop = steps.slice(at, at + size).join(' → ');
    parts.push(times === 1 ? loop : `${size === 1 ? loop : `(${loop})`} × ${times}`);
    at += size * times;
  }
  return parts.join(' → ');
}

/** @type {(found: Found, key: string, trail: Trail, ...children: Child[]) => Child} */
function pathItem(found, key, trail, ...children) {
  const lit = litPath(found)?.key === key;
  return h('li', {},
    h('div.finding', {}, h('span', {}, children), button('Show path', () => set({ lit: lit ? '' : key }), { class: 'chip', 'aria-pressed': String(lit) })),
    h('p.hint.path', {}, pathWords(trail.steps ?? [])));
}

/** @type {(found: Found, outcome: OutcomeView) => Child} */
const outcomeItem = (found, { status, words, trail }) => pathItem(found, words, trail,
  status !== 'done' && h('span.badge', { class: status === 'failed' ? 'bad' : 'warn' }, status === 'failed' ? 'fails' : 'waits'),
  ` ${words}`);

/** @type {(found: Found, verdict: VerdictView) => Child} */
function verdictItem(found, verdict) {
  const tone = { holds: 'good', unknown: 'warn' }[verdict.status] ?? 'bad';
  const words = [
    h('span.badge', { class: tone }, verdict.status === 'violated' ? 'broken' : verdict.status), ' ', h('strong', { title: verdict.holds }, verdict.name),
    tone === 'bad' && h('code.reason', {}, [verdict.holds, verdict.reason].filter(Boolean).join('\n')),
  ];
  return verdict.trail ? pathItem(found, keyOf(verdict), verdict.trail, ...words) : h('li', {}, words);
}

/** @param {Found} found */
function findings(found) {
  const { ends = [], setbacks = [], unreachable = [], untaken = [], invariants = [], gaps = [] } = found;
  return [
    !found.complete && h('div.notice.warn', { id: 'incomplete' }, found.summary, gaps.map((gap) => h('p.hint', {}, `${gap}.`))),
    h('ul.plain', { id: 'invariants' }, invariants.map((verdict) => verdictItem(found, verdict))),
    unreachable.length > 0 && h('p.notice.warn', { id: 'unreachable' }, h('strong', {}, 'Unreachable steps: '), unreachable.join(', ')),
    untaken.length > 0 && h('p.notice.warn', {}, h('strong', {}, 'Routes never taken: '), untaken.join('; ')),
    h('ul.plain', { id: 'ends' }, ends.map((outcome) => outcomeItem(found, outcome))),
    ends.length === 0 && found.complete && h('p.notice.bad', {}, 'No run reaches an end.'),
    setbacks.length > 0 && h('details', {},
      h('summary', {}, `Ways to fail or be left waiting (${found.allSetbacks})`),
      h('ul.plain', {}, setbacks.map((outcome) => outcomeItem(found, outcome))),
      found.allSetbacks > setbacks.length && hint('These are the nearest. rehearse explore lists them all.')),
    found.complete && hint(found.summary),
  ];
}

function searchCard(/** @type {Found | null} */ found) {
  const fresh = state.foundGraph === state.graph;
  const blocked = state.checked?.runnable === false;
  const [tone, status] = blocked || state.notes.has('search') || state.notes.has('check') || (state.offline && !fresh) ? ['', 'not searched']
    : !fresh ? ['info', 'searching…'] : found?.complete ? ['good', 'every path searched'] : ['warn', 'incomplete search'];
  return h('section.card', { id: 'search', 'aria-label': 'What can happen' },
    h('div.row.heading', {}, h('h2', {}, 'What can happen'), h('span.badge', { class: tone, role: 'status' }, status)),
    blocked ? h('p.muted', {}, `The search, and running, wait until ${state.checked?.problems ? 'the errors below are put right' : 'there are steps'}.`) : notice('search'),
    found && h('div.findings', { class: !fresh && 'stale' }, findings(found)),
    problemList());
}

export function insightPanel() {
  const { checked } = state;
  const found = checked?.runnable && !state.notes.has('search') ? state.found : null;
  const path = found && litPath(found);
  return h('aside.insight', { id: 'graph', 'aria-label': 'The graph' },
    h('section.card.figure', {}, checked && keysOf(state.graph.steps).length > 0
      ? diagram(checked.diagram, { trail: path?.trail, tone: path?.tone, current: state.step, faded: found?.unreachable }, openStep)
      : h('p.muted.empty', {}, 'The diagram appears here as you add steps.')),
    h('div.below', {},
      searchCard(found),
      h('details.card', { id: 'routes' }, h('summary', {}, 'Routes'),
        h('ul.plain', {}, (checked?.routes ?? []).map((route) => h('li', {}, h('strong', {}, `${route.from}: ${route.label}`), ` — ${route.words}`)))),
      h('details.card', {}, h('summary', {}, 'The file, as it will be saved'), h('pre', { id: 'yaml' }, checked?.text))));
}
