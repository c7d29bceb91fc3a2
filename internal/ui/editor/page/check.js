// Asks the server what it makes of the graph, whenever that changes.

import { attempt, call } from './api.js';
import { isChecked, set, state, work } from './store.js';

/** How long typing must pause before the search starts, in milliseconds. */
const searchDelay = 200;

let asked = { graph: /** @type {unknown} */ (null), step: /** @type {string | null} */ (null) };
let checking = false;
let search = { graph: /** @type {unknown} */ (null), abort: new AbortController() };

export const isCheckPending = () => checking || asked.graph !== state.graph || asked.step !== state.step;

/** One check is out at a time, and the next takes in all that was typed meanwhile. */
export async function check() {
  if (checking || !state.catalog || state.offline || !isCheckPending()) return;
  checking = true;
  const { graph, step } = (asked = { graph: state.graph, step: state.step });
  await attempt('check', async () => {
    Object.assign(state, { checked: await call('POST', 'check', { ...work(), step: step ?? '' }), checkedGraph: graph });
  });
  if (state.offline) asked.graph = null;
  checking = false;
  set();
}

/** An edit cancels the search of the graph before it. */
export function explore() {
  const { graph } = state;
  if (search.graph === graph) return;
  search.abort.abort();
  search = { graph: isChecked() && state.checked?.runnable ? graph : null, abort: new AbortController() };
  if (!search.graph) return;
  const { signal } = search.abort;
  setTimeout(() => signal.aborted || attempt('search', async () => {
    set({ found: await call('POST', 'search', work(), signal), foundGraph: graph, lit: null });
  }), searchDelay);
}
