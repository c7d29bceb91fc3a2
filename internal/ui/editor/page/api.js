import { note, set, state } from './store.js';

/**
 * Addresses are relative to the page's own, which holds the token.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function call(method, path, body, signal) {
  const response = await fetch(`api/${path}`, { method, signal, headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) })
    .catch((error) => {
      if (!signal?.aborted) set({ offline: true });
      throw error;
    });
  const offline = response.headers.has('Rehearse-Other-Launch'); // which has taken the port
  if (state.offline !== offline) set({ offline });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

let turn = Promise.resolve(true);

/**
 * Attempts an action after those before it, so that a save never overtakes a
 * rename, and no look at the file mistakes a save's revision for a stranger's.
 * @type {(place: string, action: () => Promise<unknown>) => Promise<boolean>}
 */
export const inTurn = (place, action) => (turn = turn.then(() => attempt(place, action)));

/**
 * Runs an action, and shows its failure as the note at a place.
 * @param {string} place
 * @param {() => Promise<unknown>} action
 * @returns {Promise<boolean>} whether it succeeded.
 */
export async function attempt(place, action) {
  note(place, '');
  try {
    await action();
    return true;
  } catch (error) {
    if (!state.offline && error instanceof Error && error.name !== 'AbortError') note(place, error.message);
    return false;
  }
}
