// The list of steps, the way to add one, and the list of problems.

/** @import {Problem} from './types.js' */
import { button, capital, form, hint, idOf, labelled, looseInput, notice, select } from './controls.js';
import { keysOf, withValue } from './data.js';
import { focus, h } from './dom.js';
import { commit, note, read, set, state } from './store.js';

/** @param {string | null} step */
export const openStep = (step) => set({ step, tab: 'edit' });

/** The list is one stop for Tab, and the arrow keys move within it. */
function onkeydown(/** @type {KeyboardEvent} */ event) {
  const names = [null, ...keysOf(state.graph.steps)];
  const at = names.indexOf(state.step);
  const to = { ArrowUp: at - 1, ArrowLeft: at - 1, ArrowDown: at + 1, ArrowRight: at + 1, Home: 0, End: names.length - 1 }[event.key];
  if (to === undefined || event.altKey) return;
  event.preventDefault();
  if (names[to] !== undefined) openStep(names[to]);
  focus('current-step');
}

function stepList() {
  const problems = Map.groupBy(state.checked?.problems ?? [], (problem) => problem.step);
  const item = (/** @type {string | null} */ name) => {
    const current = name === state.step;
    const own = problems.get(name ?? '') ?? [];
    const kind = state.catalog?.kinds.find((info) => name !== null && info.kind === read(['steps', name, 'kind']))?.kind;
    return h('button', {
      type: 'button', role: 'tab', id: current && 'current-step', 'aria-selected': String(current), 'aria-controls': 'form',
      tabindex: current ? 0 : -1, onclick: () => openStep(name),
    },
    h('span.name', {}, name ?? 'Workflow'),
    own.length > 0 && h('span.badge', { class: own.some((p) => p.severity === 'error') ? 'bad' : 'warn', title: 'Problems' }, `! ${own.length}`),
    kind && h('span.badge', { class: kind }, kind));
  };
  return h('div.step-list', { role: 'tablist', 'aria-orientation': 'vertical', 'aria-label': 'Steps', onkeydown }, item(null), keysOf(state.graph.steps).map(item));
}

/** @param {string} kind */
function addStep(kind) {
  const name = state.typed.get('new-name')?.trim() ?? '';
  if (name === '') return note('add', 'Give the step a name first.');
  if (read(['steps', name]) !== undefined) return note('add', `There is already a step “${name}”.`);
  let graph = withValue(state.graph, ['steps', name], { kind });
  if (!graph.start) graph = { ...graph, start: name };
  state.typed.delete('new-name');
  state.notes.delete('add');
  commit({ graph, step: name });
  focus(idOf(['steps', name]));
}

function adder() {
  const kinds = state.catalog?.kinds ?? [];
  const chosen = kinds.find(({ kind }) => kind === state.typed.get('new-kind')) ?? kinds.at(0);
  const choose = (/** @type {string} */ kind) => {
    state.typed.set('new-kind', kind);
    set();
  };
  return form(() => chosen && addStep(chosen.kind), {}, h('fieldset', { disabled: !chosen },
    h('legend', {}, 'New step'),
    labelled('Kind', select(chosen?.kind, kinds.map(({ kind }) => [kind, capital(kind)]), choose, { id: 'new-kind', 'aria-keyshortcuts': 'Alt+N' }), hint(chosen?.help)),
    labelled('Name', looseInput('new-name', { spellcheck: 'false' })),
    notice('add'),
    h('button', { id: 'add-step', disabled: !chosen }, 'Add step')));
}

export const stepsPanel = () => h('nav.card.steps', { 'aria-label': 'Steps' }, h('h2', {}, 'Steps'), stepList(), adder());

/** Opens a problem's form, and focuses the nearest thing to it. */
function visit(/** @type {Problem} */ problem) {
  openStep(problem.step || null);
  for (const path = problem.path.split('.'); path.length > 0; path.pop()) {
    if (focus(idOf(path)) || focus(`${idOf(path)}:group`) || focus(`${idOf(path)}:type`)) return;
  }
  focus('form');
}

const maxListed = 50;

export function problemList() {
  const all = (state.checked?.problems ?? []).toSorted((a, b) => a.severity.localeCompare(b.severity));
  return all.length > 0 && h('section', { id: 'problems' },
    h('h3', {}, `Problems (${all.length})`),
    h('ul.plain', {}, all.slice(0, maxListed).map((problem) => h('li.problem', { class: problem.severity === 'error' ? 'bad' : 'warn' },
      button(problem.step || 'Workflow', () => visit(problem), { class: 'link' }), `: ${problem.message}`))),
    all.length > maxListed && hint(`The other ${all.length - maxListed} are shown at their steps.`));
}
