// Opening and saving, and going from one version of the graph to another.

/** @import {Catalog, Draft, Opened, Work} from './types.js' */
import { attempt, call, inTurn } from './api.js';
import { keysOf } from './data.js';
import { discard, draftToReopen, markKept, otherDrafts, ownDrafts, setAside, takeStock } from './drafts.js';
import { commit, history, inConflict, isDirty, note, set, state, work } from './store.js';

/** @param {Work} version */
function showing({ base, moves = [], graph }, continues = /** @type {string[]} */ ([])) {
  const steps = keysOf(graph.steps);
  return { graph, lineage: { base, moves, continues }, step: steps.find((name) => name === state.step) ?? steps[0] ?? null };
}

/** @param {Work} saved */
const fromDisk = (saved) => ({ ...showing(saved), origin: saved });

/** @type {(edits: Work, continues: string[]) => Partial<typeof state>} */
const fromEdits = (edits, continues) => ({
  ...showing(edits, continues),
  origin: edits.revision === state.origin.revision ? state.origin : { base: '', revision: edits.revision, graph: null },
});

/** @param {Draft} draft */
const fromDraft = (draft) => fromEdits(draft.work, [draft.id, ...draft.continues ?? []]);

/** How the edits of a page whose server has gone travel in the address of the next. */
const handedOver = '#edits=';

/** @param {string} address */
export function handOver(address) {
  const url = URL.parse(address.trim());
  if (url?.protocol !== 'http:' || !['127.0.0.1', 'localhost'].includes(url.hostname)) return note('page', 'That is not an address that rehearse edit prints.');
  state.typed.delete('new-address');
  url.hash = handedOver + encodeURIComponent(JSON.stringify({
    name: state.name, edits: (isDirty() || state.naming.size > 0) && work(), continues: ownDrafts(),
    naming: [...state.naming], typed: [...state.typed], tab: state.tab, run: state.run?.id ?? '',
  }));
  window.open(url, '_blank', 'noopener');
}

function takeOver() {
  if (!location.hash.startsWith(handedOver)) return false;
  const { name, edits, continues, naming, typed, tab, run } = JSON.parse(decodeURIComponent(location.hash.slice(handedOver.length)));
  window.history.replaceState(null, '', location.pathname);
  if (name !== state.name) throw new Error(`The edits in the other tab are to ${name}, so they were left there.`);
  sessionStorage.setItem('run', run);
  Object.assign(state, { naming: new Map(naming), typed: new Map(typed), tab });
  if (edits) commit(fromEdits(edits, continues));
  note('page', 'Your edits from the other tab are here.', 'info');
  return true;
}

export const open = () => attempt('page', async () => {
  /** @type {[Catalog, Opened]} */
  const [catalog, { name, saved, unreadable, drafts }] = await Promise.all([call('GET', 'catalog'), call('GET', 'file')]);
  takeStock(drafts);
  // With no file to show, any draft is better than nothing.
  const first = saved ? fromDisk(saved) : fromDraft(draftToReopen() ?? otherDrafts()[0]);
  Object.assign(state, { catalog, name, diskRevision: saved?.revision ?? '' }, first);
  if (unreadable) {
    markKept(state.graph);
    note('disk', unreadable);
  }
  if (takeOver() || !saved) return;
  const same = drafts.filter((draft) => JSON.stringify(draft.work.graph) === JSON.stringify(saved.graph));
  if (same.length > 0) discard(same.map(({ id }) => id));
  const latest = draftToReopen();
  if (!latest) return set();
  markKept(latest.work.graph);
  commit(fromDraft(latest));
  note('page', 'Your unsaved edits from last time are back. Undo returns to the saved file.', 'info');
});

async function readDisk() {
  /** @type {Opened} */
  const { saved, unreadable, drafts } = await call('GET', 'file');
  takeStock(drafts);
  if (!saved) throw new Error(unreadable);
  state.diskRevision = saved.revision;
  return saved;
}

/** Follows a file that has changed on disk, unless there are edits. */
export const lookAtDisk = () => inTurn('disk', async () => {
  const saved = await readDisk();
  if (inConflict() && !isDirty()) commit(fromDisk(saved));
  else set();
});

/** @param {() => Promise<Partial<typeof state>>} version */
const changeTo = (version) => inTurn('page', async () => {
  const next = await version();
  await setAside();
  commit(next);
}).then(lookAtDisk);

export const loadFromDisk = () => changeTo(async () => fromDisk(await readDisk()));

/** @param {Draft} draft */
export const restore = (draft) => changeTo(async () => fromDraft(draft));

export async function save() {
  const saved = await inTurn('page', async () => {
    const { origin, graph, lineage } = state;
    /** @type {Work} */
    const { base, revision } = await call('PUT', 'file', work());
    Object.assign(origin, { base, revision, graph });
    history.burst = '';
    discard(lineage.continues);
    state.notes.delete('disk');
    set({ diskRevision: revision });
  });
  if (!saved && (!(await lookAtDisk()) || inConflict())) note('page', ''); // the file's own notice says more
  return saved;
}

export const saveCopy = () => attempt('page', async () => note('page', `Your version is in ${await call('POST', 'copy', work())}.`, 'good'));
