// The page's state, and the history of the graph.

/** @import {Catalog, Checked, Draft, Found, Json, Move, Naming, Path, RunList, RunView, Work} from './types.js' */
import { valueAt, withValue } from './data.js';

export const state = {
  name: '',
  catalog: /** @type {Catalog | null} */ (null),
  graph: /** @type {Json} */ ({}),
  /** The text that the edits began from, what they have moved since, and the drafts that they take in. */
  lineage: { base: '', moves: /** @type {Move[]} */ ([]), continues: /** @type {string[]} */ ([]) },
  /** The file as it was last read or saved. */
  origin: /** @type {Work} */ ({ base: '', revision: '', graph: null }),
  diskRevision: '',
  /** The drafts that this tab does not keep, the newest first. */
  drafts: /** @type {Draft[]} */ ([]),
  /** The names that are typed but not yet part of the graph, by the ids of their inputs. */
  naming: /** @type {Map<string, Naming>} */ (new Map()),
  /** The step whose form is open, or null for the workflow's own. */
  step: /** @type {string | null} */ (null),
  tab: 'edit',

  /** The server's last answers, and the graphs that they were about. */
  checked: /** @type {Checked | null} */ (null),
  checkedGraph: /** @type {Json} */ (null),
  found: /** @type {Found | null} */ (null),
  foundGraph: /** @type {Json} */ (null),
  /** Which of the search's paths is lit. Null leaves it to the first broken invariant. */
  lit: /** @type {string | null} */ (null),

  runs: /** @type {RunList | null} */ (null),
  run: /** @type {RunView | null} */ (null),
  /** What is typed in the controls that are not part of the graph, by their ids. */
  typed: /** @type {Map<string, string>} */ (new Map()),
  /** What came of an action, by the place where it is shown. */
  notes: /** @type {Map<string, {tone: string, text: string}>} */ (new Map()),
  offline: false,
};

/** @type {(() => void)[]} */
const watchers = [];

/** @param {() => void} watcher */
export const watch = (watcher) => watchers.push(watcher);

/** @param {Partial<typeof state>} changes */
export function set(changes = {}) {
  Object.assign(state, changes);
  for (const watcher of watchers) watcher();
}

/**
 * @param {string} place
 * @param {string} text Empty removes the note.
 */
export function note(place, text, tone = 'bad') {
  if (text) state.notes.set(place, { tone, text });
  else if (!state.notes.delete(place)) return;
  set();
}

/** @param {Path} path */
export const read = (path) => valueAt(state.graph, path);

/** @returns {Work} */
export const work = () => ({ base: state.lineage.base, moves: state.lineage.moves, revision: state.origin.revision, graph: state.graph });

export const isChecked = () => state.checkedGraph === state.graph;
export const isDirty = () => state.graph !== state.origin.graph && !(isChecked() && state.checked?.text === state.origin.base);
export const inConflict = () => state.diskRevision !== '' && state.diskRevision !== state.origin.revision;

/** @typedef {Pick<typeof state, 'graph' | 'lineage' | 'origin' | 'step'>} Moment */
const maxUndo = 1000;
export const history = { past: /** @type {Moment[]} */ ([]), future: /** @type {Moment[]} */ ([]), burst: '' };
const now = () => ({ graph: state.graph, lineage: state.lineage, origin: state.origin, step: state.step });

/** What was said about the last change does not hold for the next. @param {Partial<Moment>} changes */
function moveOn(changes) {
  state.notes.delete('page');
  state.notes.delete('rename');
  set(changes);
}

/**
 * Makes a change that can be undone.
 * @param {Partial<Moment>} changes
 * @param {string} burst Changes in a row that give the same one are undone together.
 */
export function commit(changes, burst = '') {
  if (burst === '' || burst !== history.burst) history.past = [...history.past.slice(1 - maxUndo), now()];
  history.future = [];
  history.burst = burst;
  moveOn(changes);
}

/** @type {(path: Path, value: Json, burst?: string) => void} */
export const write = (path, value, burst) => commit({ graph: withValue(state.graph, path, value) }, burst);

/**
 * Returns the lineage after an entry has gone to another key, changed places with
 * another item, or been removed. By that, the file's comments stay with their entries.
 * @param {Path} path
 * @param {string | number} [to]
 */
export const moved = (path, to, lineage = state.lineage) => ({ ...lineage, moves: [...lineage.moves, { path: path.map(String), to: to?.toString() }] });

/** @type {(path: Path, also?: Partial<Moment>) => void} */
export const erase = (path, also) => commit({ graph: withValue(state.graph, path, undefined), lineage: moved(path), ...also });

/** @type {(from: Moment[], to: Moment[]) => void} */
function travel(from, to) {
  const moment = from.pop();
  if (!moment) return;
  to.push(now());
  history.burst = '';
  moveOn(moment);
}

export const undo = () => travel(history.past, history.future);
export const redo = () => travel(history.future, history.past);
