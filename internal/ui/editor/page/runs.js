// Starting runs, choosing one, and following it.

/** @import {RunView} from './types.js' */
import { attempt, call } from './api.js';
import { checkbox, form, hint, labelled, looseInput, notice } from './controls.js';
import { keysOf, textOf } from './data.js';
import { focus, h } from './dom.js';
import { lookAtDisk, save } from './file.js';
import { problemList } from './steps.js';
import { isChecked, isDirty, read, set, state } from './store.js';

/** How often a run that is executing is looked at, in milliseconds. */
const pollInterval = 400;
let poll = 0;
/** Counts requests, so that a late answer never replaces a newer one. */
let latest = 0;

/** @type {(method: string, path: string, body?: unknown) => Promise<void>} */
async function show(method, path, body) {
  const request = ++latest;
  clearTimeout(poll);
  try {
    /** @type {RunView} */
    const run = await call(method, path, body);
    if (request !== latest) return;
    if (run.id !== state.run?.id) ['run', 'scenario'].forEach((place) => state.notes.delete(place));
    set({ run });
  } finally {
    const id = state.run?.status === 'running' && request === latest && state.run.id;
    if (id) poll = setTimeout(() => attempt('poll', () => show('GET', `runs/${id}`)), pollInterval);
  }
}

export const listRuns = () => attempt('runs', async () => {
  set({ runs: await call('GET', 'runs') });
  const id = state.run?.id ?? state.runs?.runs?.[0].id;
  if (id && !acting) await show('GET', `runs/${id}`);
});

let acting = false;
export const isActing = () => acting;

/**
 * Acts on a run, once however often the button is pressed, and focuses what it then waits for.
 * @type {(place: string, action: () => Promise<unknown>) => Promise<void>}
 */
async function act(place, action) {
  if (acting) return;
  acting = true;
  set();
  const done = await attempt(place, action);
  acting = false;
  set();
  if (done && !focus('reply')) focus('now');
}

/** @type {(action: string, body?: object) => Promise<void>} */
export const actOnRun = (action, body = {}) => act('run', () => show('POST', `runs/${state.run?.id}/${action}`, body));

const needsSaving = () => isDirty() || state.diskRevision === '';
const isLive = () => state.typed.has('live') && !state.runs?.noLive;
const propId = (/** @type {string} */ name) => `prop:${encodeURI(name)}`;

const start = () => act('start', async () => {
  if (needsSaving() && !(await save())) throw new Error('The graph could not be saved, so it was not run.');
  const props = keysOf(read(['props'])).filter((name) => state.typed.get(propId(name))).map((name) => `${name}=${state.typed.get(propId(name))}`);
  await show('POST', 'runs', { revision: state.origin.revision, byHand: !isLive(), props }).finally(lookAtDisk);
  await listRuns();
});

function startForm() {
  const runnable = isChecked() && state.checked?.runnable;
  const noLive = state.runs?.noLive;
  const mode = (/** @type {string} */ label, /** @type {boolean} */ live) => checkbox(label, isLive() === live, () => {
    if (live) state.typed.set('live', '');
    else state.typed.delete('live');
    set();
  }, { type: 'radio', name: 'mode', id: live ? 'live' : 'by-hand', disabled: live && Boolean(noLive) });
  return form(() => runnable && start(), { id: 'start' },
    h('h2', {}, 'New run'),
    h('fieldset', {}, h('legend', {}, 'Agents’ replies'), mode('Typed by hand', false), mode('From live agents', true), noLive && h('p.hint', {}, `Not available: ${noLive}.`)),
    h('div', {}, keysOf(read(['props'])).map((name) => labelled(name, looseInput(propId(name), { placeholder: textOf(read(['props', name, 'default'])) })))),
    h('button.primary', { id: 'start-run', disabled: !runnable }, needsSaving() ? 'Save and start run' : 'Start run'),
    hint(state.runs ? `Checks run their commands for real, in ${state.runs.workDir}` : ''),
    notice('start'),
    state.checked?.runnable === false && h('div', {}, h('p.notice.bad', {}, `The graph has ${state.checked.problems ? 'errors' : 'no steps'}, so it cannot run.`), problemList()));
}

/** @param {string} status */
export const toneOf = (status) => ({
  done: 'good', passed: 'good', admitted: 'good', failed: 'bad', 'visit-limit': 'bad', running: 'info',
})[status] ?? 'warn';

export function runsPanel() {
  const runs = state.runs?.runs ?? [];
  return h('nav.card.runs', { 'aria-label': 'Runs' }, startForm(), notice('runs'),
    runs.length > 0 && h('h2', {}, 'Runs'),
    h('div.step-list', {}, runs.map(({ id, status, started }) => {
      const current = state.run?.id === id ? state.run : null;
      return h('button', { type: 'button', 'aria-current': Boolean(current), title: id, onclick: () => act('runs', () => show('GET', `runs/${id}`)) },
        h('span.name', {}, new Date(started).toLocaleString([], { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' })),
        h('span.badge', { class: toneOf(current?.status ?? status) }, current?.status ?? status));
    })));
}
