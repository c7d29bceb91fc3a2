// A route: a step to go to, or rework with its bound.

/** @import {Path} from './types.js' */
import { bound, checkbox, countInput, hint, idOf, labelled, problems, select, strayKeys } from './controls.js';
import { isMap, keysOf } from './data.js';
import { h } from './dom.js';
import { read, state, write } from './store.js';

const repeatKeys = ['returnTo', 'max', 'atLimit', 'per'];

/**
 * @param {Path} path
 * @param {string} [none] what it means to choose no step, where that is allowed.
 */
export function stepSelect(path, none) {
  /** @type {[string | undefined, string][]} */
  const choices = keysOf(state.graph.steps).map((name) => [name, name]);
  if (none) choices.unshift([undefined, none]);
  return select(read(path) ?? undefined, choices, (name) => write(path, name), { ...bound(path), required: !none });
}

/**
 * @param {Path} path
 * @param {{none?: string, name?: Path}} options name is the route's in traces, where that is not its path.
 */
export function routeInput(path, { none, name = path } = {}) {
  const route = read(path);
  const toggle = checkbox('Rework (go back, with a limit)', isMap(route),
    (rework) => write(path, rework ? { ...(route && { returnTo: route }), max: 1 } : route.returnTo ?? (none ? undefined : null)),
    { id: `${idOf(path)}:rework` });
  const readsAs = state.checked?.readsAs?.[name.join('.')];
  return h('div.route', {}, toggle, isMap(route) ? reworkInputs(path, name) : labelled('Go to', stepSelect(path, none)), problems(path),
    readsAs && h('p.reads-as', {}, h('strong', {}, 'Reads as: '), readsAs));
}

/** @type {(path: Path, name: Path) => import('./dom.js').View} */
function reworkInputs(path, name) {
  const [returnTo, max, atLimit, per] = repeatKeys.map((key) => [...path, key]);
  const count = state.checked?.routes?.find((route) => route.path === name.join('.'))?.count;
  return h('div', {},
    h('div.rework', {},
      labelled('Return to', stepSelect(returnTo)),
      labelled('Maximum repeats', countInput(max, { required: true }), hint(count && `${count} ${read(per) ? 'each time' : 'in all'}`)),
      labelled('At limit', stepSelect(atLimit)),
      labelled('Count again at', stepSelect(per, 'Never'))),
    problems(returnTo), problems(max), problems(atLimit), problems(per), strayKeys(path, repeatKeys));
}
