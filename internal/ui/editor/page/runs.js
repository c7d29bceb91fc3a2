// Starting runs, choosing one, and following it.

/** @import {RunSummary, RunView} from './types.js' */
import { attempt, call } from './api.js';
import { checkbox, form, hint, labelled, looseInput, notice } from './controls.js';
import { keysOf, textOf } from './data.js';
import { focus, h } from './dom.js';
import { lookAtDisk, save } from './file.js';
import { isSeen, nowShowing } from './once.js';
import { problemList } from './steps.js';
import { isChecked, isDirty, note, read, set, state } from './store.js';

/** How often the runs are looked at, in milliseconds. Any may be moved by another tab or a terminal. */
const pollInterval = { running: 400, atRest: 1500 };
let poll = 0;
/** Counts requests, so that a late answer never replaces a newer one. */
let latest = 0;
let acting = false;

/** Begins the keys of what is typed about one run, which outlives a reload. */
const runKey = 'run ';
export const keyOf = (/** @type {RunView} */ run, /** @type {string} */ what) => `${runKey}${run.id} ${what}`;

for (const [key, text] of JSON.parse(sessionStorage.getItem('typed') ?? '[]')) state.typed.set(key, text);
addEventListener('pagehide', () => sessionStorage.setItem('typed', JSON.stringify([...state.typed].filter(([key]) => key.startsWith(runKey)))));

/** @param {RunView | null} run */
function show(run) {
  if (run?.id !== state.run?.id) state.notes.delete('scenario');
  if (run?.id !== state.run?.id || run?.question?.seq !== state.run?.question?.seq) state.notes.delete('run');
  if (run) {
    sessionStorage.setItem('run', run.id);
    nowShowing(JSON.stringify([run.id, run.status, run.automationStopped, run.question]));
  }
  const runs = state.runs && { ...state.runs, runs: state.runs.runs?.map((listed) => (listed.id === run?.id ? run : listed)) };
  set({ run, runs });
}

/** @type {(method: string, path: string, body?: unknown) => Promise<void>} */
async function ask(method, path, body) {
  latest++;
  show(await call(method, path, body));
}

/** Brings the list and the chosen run up to date, unless an action overtakes it. */
async function refresh() {
  const request = ++latest;
  /** @type {import('./types.js').RunList} */
  const runs = await call('GET', 'runs');
  const chosen = runs.runs?.find(({ id }) => id === sessionStorage.getItem('run')) ?? runs.runs?.[0];
  const isFinal = chosen?.ended && chosen.id === state.run?.id && chosen.status === state.run.status && state.run.ended;
  const run = isFinal ? state.run : chosen ? await call('GET', `runs/${chosen.id}`) : null;
  if (request !== latest) return;
  state.runs = runs;
  show(run);
}

const look = () => refresh().then(() => note('runs', ''), (error) => state.offline || note('runs', error.message));

function lookAgainSoon() {
  clearTimeout(poll);
  poll = setTimeout(listRuns, state.run?.status === 'running' ? pollInterval.running : pollInterval.atRest);
}

/** Follows the runs for as long as their view is open. */
export async function listRuns() {
  if (state.tab !== 'run') return;
  if (!acting && !document.hidden && !state.offline) await look();
  lookAgainSoon();
}

document.addEventListener('visibilitychange', listRuns);

export const isActing = () => acting || !isSeen();

/**
 * Does one thing at a time, and then focuses what the run waits for.
 * @type {(place: string, action: () => Promise<unknown>) => Promise<boolean>}
 */
async function perform(place, action) {
  if (acting) return false;
  acting = true;
  set();
  const done = await attempt(place, action);
  const failure = state.notes.get(place);
  await look();
  if (failure) state.notes.set(place, failure); // it still holds if the run has moved on
  acting = false;
  set();
  if (done && place !== 'scenario' && !focus('reply')) focus('now');
  lookAgainSoon();
  return done;
}

/**
 * Acts on the run as it is shown, if that has been on screen long enough to be seen.
 * @type {(place: string, action: () => Promise<unknown>) => Promise<boolean>}
 */
export const act = async (place, action) => isSeen() && perform(place, action);

/** @type {(action: string, body?: object) => Promise<boolean>} */
export const actOnRun = (action, body = {}) => act('run', () => ask('POST', `runs/${state.run?.id}/${action}`, body));

const needsSaving = () => isDirty() || state.diskRevision === '';
const isLive = () => state.typed.has('live') && !state.runs?.noLive;
const propId = (/** @type {string} */ name) => `prop:${encodeURI(name)}`;

const start = () => act('start', async () => {
  if (needsSaving() && !(await save())) throw new Error('The graph could not be saved, so it was not run.');
  const props = keysOf(read(['props'])).filter((name) => state.typed.get(propId(name))).map((name) => `${name}=${state.typed.get(propId(name))}`);
  await ask('POST', 'runs', { revision: state.origin.revision, byHand: !isLive(), props }).finally(lookAtDisk);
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
  passed: 'good', admitted: 'good', failed: 'bad', damaged: 'bad', 'visit-limit': 'bad', running: 'info',
})[status] ?? 'warn';

/** A graph does not say which of its other outcomes are welcome, so only "done" is green. @param {RunSummary} run */
export const toneOfRun = ({ status, outcome }) => (status !== 'done' ? toneOf(status) : outcome === 'done' ? 'good' : '');

/** @type {(run: RunSummary, props?: Record<string, any>) => import('./dom.js').View} */
export const statusBadge = (run, props = {}) =>
  h('span.badge', { class: toneOfRun(run), ...props }, (run.status === 'done' && run.outcome) || run.status);

/** @param {RunSummary} run */
export const startOf = ({ started }) => (started
  ? new Date(started).toLocaleString([], { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' })
  : 'Of an unknown graph');

/** @param {RunSummary} run */
const listItem = (run) => h('button.run-item', {
  type: 'button', id: `run:${run.id}`, 'aria-current': run.id === state.run?.id, onclick: () => perform('choice', () => ask('GET', `runs/${run.id}`)),
}, h('span.name', {}, startOf(run)), statusBadge(run), h('span.detail', {}, run.id), run.props && h('span.detail', {}, run.props.join(' ').slice(0, 200)));

export function runsPanel() {
  const runs = state.runs?.runs ?? [];
  return h('nav.card.runs', { 'aria-label': 'Runs' }, startForm(), notice('runs'), notice('choice'),
    runs.length > 0 && h('h2', {}, 'Runs'),
    h('div.step-list', {}, runs.map(listItem)));
}
