// Names that other parts of the graph mention. Those follow once a name is complete.

/** @import {Path} from './types.js' */
import { call, inTurn } from './api.js';
import { idOf } from './controls.js';
import { itemsOf, textOf, valueAt, withKeyRenamed, withValue } from './data.js';
import { focus, h, typing } from './dom.js';
import { commit, moved, read, set, state } from './store.js';

/** @type {(id: string, name: string, label: string, rename: (to: string) => Promise<unknown>) => import('./dom.js').View} */
function nameInput(id, name, label, rename) {
  const oninput = typing((text) => {
    if (text === name) state.naming.delete(id);
    else state.naming.set(id, text);
    set();
  });
  const onchange = async (/** @type {Event} */ event) => {
    const to = /** @type {HTMLInputElement} */ (event.target).value.trim();
    if (to !== '' && to !== name) await inTurn('form', () => rename(to));
    state.naming.delete(id);
    set();
  };
  return h('input', { id, value: state.naming.get(id) ?? name, 'data-key': name, 'aria-label': label, autocomplete: 'off', spellcheck: 'false', oninput, onchange });
}

/**
 * Returns the graph with the mentions of a name changed, as the server says.
 * It asks again if anything was typed meanwhile, so that this is not lost.
 * @type {(path: Path, to: string) => Promise<import('./types.js').Json>}
 */
async function withMentions(path, to) {
  const { graph } = state;
  /** @type {{path: Path, text: string}[]} */
  const changes = await call('POST', 'rename', { graph, path: path.map(String), to });
  return graph === state.graph ? changes.reduce((changed, change) => withValue(changed, change.path, change.text), graph) : withMentions(path, to);
}

/** @param {string} name */
const taken = (name) => new Error(`The name “${name}” is already in use.`);

/**
 * An input for a key of a map.
 * @param {Path} path of the key's value.
 * @param {string} label
 */
export function keyInput(path, label) {
  const [map, from] = [path.slice(0, -1), String(path.at(-1))];
  return nameInput(`${idOf(path)}:name`, from, label, async (to) => {
    const graph = await withMentions(path, to);
    if (read(path) === undefined) return;
    if (read([...map, to]) !== undefined) throw taken(to);
    const isOpenStep = map.join() === 'steps' && from === state.step;
    commit({ graph: withValue(graph, map, withKeyRenamed(valueAt(graph, map), from, to)), lineage: moved(path, to), step: isOpenStep ? to : state.step });
  });
}

/**
 * An input for one of an enum's values.
 * @param {Path} path
 * @param {string} label
 */
export function enumValueInput(path, label) {
  const [list, from] = [path.slice(0, -1), read(path)];
  return nameInput(idOf(path), textOf(from), label, async (to) => {
    const graph = await withMentions(path, to);
    if (read(path) !== from) return;
    if (itemsOf(read(list)).includes(to)) throw taken(to);
    commit({ graph: withValue(graph, path, to) });
  });
}

/** Focuses the name of a key that has just been added, ready to be typed over. */
export function focusKey(/** @type {Path} */ path) {
  focus(`${idOf(path)}:name`);
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.select();
}
