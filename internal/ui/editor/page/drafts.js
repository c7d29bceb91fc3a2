// Unsaved edits, kept by the server. A tab drops only the draft that it stored
// itself, and those whose edits it has saved or was told to discard.

/** @import {Draft} from './types.js' */
import { call, inTurn } from './api.js';
import { isDirty, set, state, work } from './store.js';

/** The id of this tab's draft. */
let own = '';
/** The graph that the server has for this tab: null for none, and undefined for one to replace. */
let kept = /** @type {unknown} */ (null);
/** The drafts to drop with the next one that is stored. */
let spent = /** @type {string[]} */ ([]);
let keeping = false;

const unsaved = () => (isDirty() ? state.graph : null);

export const isKept = () => !keeping && kept === unsaved() && !(isDirty() && state.notes.has('draft'));

/** @param {boolean} aside */
async function store(aside) {
  const [graph, drop] = [unsaved(), [own, ...spent]];
  try {
    own = await call('PUT', 'draft', { keep: graph && { work: work(), continues: state.lineage.continues, aside }, drop });
    spent = spent.filter((id) => !drop.includes(id));
  } finally {
    if (!state.offline) kept = graph; // a refusal is shown, and not asked for again
  }
}

/** Hands unsaved edits to the server, so that they outlive the tab. */
export async function keepDraft() {
  if (keeping || !state.catalog || state.offline || (kept === unsaved() && (spent.length === 0 || state.notes.has('draft')))) return;
  keeping = true;
  await inTurn('draft', () => store(false));
  keeping = false;
  set();
}

/** Leaves unsaved edits among the other drafts, before another version takes their place. */
export async function setAside() {
  if (!isDirty()) return;
  await store(true);
  own = '';
}

/** Says that the graph on the page is one that the server has already. */
export const markKept = (/** @type {unknown} */ graph) => (kept = graph);

/** Returns the drafts that the edits on the page take in. */
export const ownDrafts = () => [own, ...state.lineage.continues];

/** @param {string[]} ids */
export function discard(ids) {
  spent = [...spent, ...ids];
  kept = undefined;
  state.drafts = state.drafts.filter(({ id }) => !ids.includes(id));
}

/** @param {Draft[]} drafts all that the server has. */
export function takeStock(drafts) {
  if (own && !drafts.some(({ id }) => id === own)) kept = undefined; // another tab has dropped it
  state.drafts = drafts.filter(({ id }) => id !== own && !spent.includes(id));
}

/** Returns the drafts whose edits are neither on the page nor in a later one. */
export function otherDrafts() {
  const continued = [state.lineage, ...state.drafts].flatMap(({ continues }) => continues ?? []);
  return state.drafts.filter(({ id }) => !continued.includes(id));
}

// A reload tells the page that follows it which drafts were this tab's.
const beforeReload = /** @type {string[] | null} */ (JSON.parse(sessionStorage.getItem('drafts') ?? 'null'));
addEventListener('pagehide', () => state.catalog && sessionStorage.setItem('drafts', JSON.stringify(isDirty() ? ownDrafts() : [])));

/** Returns the edits that the tab had before it was reloaded, or for a new tab the latest. */
export function draftToReopen() {
  if (beforeReload?.length === 0) return undefined;
  return state.drafts.find(({ id }) => beforeReload?.includes(id)) ?? otherDrafts().find(({ aside }) => !aside);
}
