// Opening and saving, and keeping what is not saved.

/** @import {Opened, Work} from './types.js' */
import { attempt, call, inTurn } from './api.js';
import { keysOf } from './data.js';
import { commit, history, inConflict, isDirty, note, set, state } from './store.js';

/** The graph that the server has as a draft: null for none, and undefined for one to replace. */
let kept = /** @type {unknown} */ (null);
let keeping = false;
const unsaved = () => (isDirty() ? state.graph : null);

/** @returns {Work} */
export const work = () => ({ ...state.origin, graph: state.graph });

/** @param {Work} saved */
function fromDisk(saved) {
  const steps = keysOf(saved.graph.steps);
  return { origin: saved, graph: saved.graph, step: steps.find((name) => name === state.step) ?? steps[0] ?? null };
}

export const open = () => attempt('page', async () => {
  /** @type {[import('./types.js').Catalog, Opened]} */
  const [catalog, { name, saved, draft }] = await Promise.all([call('GET', 'catalog'), call('GET', 'file')]);
  Object.assign(state, { catalog, name, diskRevision: saved.revision }, fromDisk(saved));
  if (draft) kept = undefined;
  if (!draft || JSON.stringify(draft.graph) === JSON.stringify(saved.graph)) return set();
  commit({ ...fromDisk(draft), origin: draft.revision === saved.revision ? saved : { ...draft, graph: null } });
  note('page', 'Your unsaved edits from last time are back. Undo returns to the saved file.', 'info');
});

/** Follows a file that has changed on disk, unless that would drop edits. */
export const lookAtDisk = (dropEdits = false) => inTurn('disk', async () => {
  /** @type {Opened} */
  const { saved } = await call('GET', 'file');
  state.diskRevision = saved.revision;
  if (inConflict() && (dropEdits || !isDirty())) commit(fromDisk(saved));
  else set();
});

export async function save() {
  const saved = await inTurn('page', async () => {
    const { origin, graph } = state;
    /** @type {Work} */
    const { base, revision } = await call('PUT', 'file', work());
    Object.assign(origin, { base, revision, graph });
    history.burst = '';
    kept = undefined; // any draft was made from the file before this one
    state.notes.delete('disk');
    set({ diskRevision: revision });
  });
  if (!saved && (!(await lookAtDisk()) || inConflict())) note('page', ''); // the file's own notice says more
  return saved;
}

export const saveCopy = () => attempt('page', async () => note('page', `Your version is in ${await call('POST', 'copy', work())}.`, 'good'));

export const isKept = () => !keeping && kept === unsaved() && !(isDirty() && (state.offline || state.notes.has('draft')));

/** Hands unsaved edits to the server, so that they outlive the tab. */
export async function keepDraft() {
  if (keeping || !state.catalog || state.offline || kept === unsaved()) return;
  keeping = true;
  const graph = unsaved();
  await attempt('draft', () => call('PUT', 'draft', graph && work()));
  if (!state.offline) kept = graph;
  keeping = false;
  set();
}
