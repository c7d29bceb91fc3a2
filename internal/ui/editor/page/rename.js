// Names that other parts of the graph mention. Those follow once a name is complete.

/** @import {Json, Naming, Path} from './types.js' */
import { call, inTurn } from './api.js';
import { idOf } from './controls.js';
import { itemsOf, textOf, valueAt, withKeyRenamed, withValue } from './data.js';
import { focus, h, typing } from './dom.js';
import { commit, moved, read, set, state } from './store.js';

/** @type {(id: string, path: Path, from: string, label: string) => import('./dom.js').View} */
function nameInput(id, path, from, label) {
  const take = (/** @type {string} */ to, /** @type {Naming['stage']} */ stage) => {
    if (to === from || (to === '' && stage === 'complete')) state.naming.delete(id);
    else state.naming.set(id, { path, from, to, stage });
    set();
  };
  const complete = (/** @type {Event} */ event) => {
    if (state.naming.get(id)?.stage === 'typed') take(/** @type {HTMLInputElement} */ (event.target).value.trim(), 'complete');
  };
  const naming = state.naming.get(id);
  return h('input', {
    id, value: naming?.from === from ? naming.to : from, 'data-key': from, 'aria-label': label, autocomplete: 'off', spellcheck: 'false',
    oninput: typing((text) => take(text, 'typed')), onchange: complete, onblur: complete,
  });
}

/** An input for the key of a map that a path ends in. @type {(path: Path, label: string) => import('./dom.js').View} */
export const keyInput = (path, label) => nameInput(`${idOf(path)}:name`, path, String(path.at(-1)), label);

/** An input for one of an enum's values. @type {typeof keyInput} */
export const enumValueInput = (path, label) => nameInput(idOf(path), path, textOf(read(path)), label);

/** Makes complete names part of the graph. That takes the server, so with none they wait. */
export function applyNames() {
  if (state.offline || !state.catalog) return;
  // The innermost go first, while their paths still hold.
  for (const [id, naming] of [...state.naming].sort(([, a], [, b]) => b.path.length - a.path.length)) {
    if (naming.stage !== 'complete') continue;
    naming.stage = 'sent';
    inTurn('rename', () => rename(naming)).then((done) => {
      if (!done && state.offline) naming.stage = 'complete';
      else if (state.naming.get(id) === naming) state.naming.delete(id);
      set();
    });
  }
}

/** @param {Naming} naming */
const rename = (naming) => (typeof naming.path.at(-1) === 'number' ? renameValue : renameKey)(naming).catch((error) => {
  throw new Error(`“${naming.from}” was not renamed: ${error.message}`);
});

/**
 * Returns the graph with the mentions of a name changed, as the server says.
 * It asks again if anything was typed meanwhile, so that this is not lost.
 * @type {(path: Path, to: string) => Promise<Json>}
 */
async function withMentions(path, to) {
  const { graph } = state;
  /** @type {{path: Path, text: string}[]} */
  const changes = await call('POST', 'rename', { graph, path: path.map(String), to });
  return graph === state.graph ? changes.reduce((changed, change) => withValue(changed, change.path, change.text), graph) : withMentions(path, to);
}

/** @param {string} name */
const taken = (name) => new Error(`the name “${name}” is already in use`);

/** @param {Naming} naming */
async function renameKey({ path, from, to }) {
  const [map, graph] = [path.slice(0, -1), await withMentions(path, to)];
  if (read(path) === undefined) return;
  if (read([...map, to]) !== undefined) throw taken(to);
  const isOpenStep = map.join() === 'steps' && from === state.step;
  commit({ graph: withValue(graph, map, withKeyRenamed(valueAt(graph, map), from, to)), lineage: moved(path, to), step: isOpenStep ? to : state.step });
}

/** @param {Naming} naming */
async function renameValue({ path, from, to }) {
  const graph = await withMentions(path, to);
  if (read(path) !== from) return;
  if (itemsOf(read(path.slice(0, -1))).includes(to)) throw taken(to);
  commit({ graph: withValue(graph, path, to) });
}

/** Focuses the name of a key that has just been added, ready to be typed over. */
export function focusKey(/** @type {Path} */ path) {
  focus(`${idOf(path)}:name`);
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.select();
}
