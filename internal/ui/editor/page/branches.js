// The ways out of a decision, which are its rules, and of a gate, which are its decisions.

/** @import {View} from './dom.js' */
/** @import {Path} from './types.js' */
import { conditionInput } from './condition.js';
import { addButton, button, group, hint, idOf, labelled, problems, remove, removeButton, strayKeys, upstream } from './controls.js';
import { freeKey, itemsOf, keysOf, withValue } from './data.js';
import { focus, h } from './dom.js';
import { focusKey, keyInput } from './rename.js';
import { routeInput } from './route.js';
import { commit, moved, read, state, write } from './store.js';

/** @param {Path} path */
export function rulesInput(path) {
  const rules = itemsOf(read(path));
  const add = () => {
    write([...path, rules.length], { when: {} });
    focus(idOf([...path, rules.length, 'when']));
  };
  return group('Rules', path,
    hint('They are tried in order, and the first that matches wins.'),
    state.checked?.step === state.step && upstream().length === 0 &&
      h('p.notice.info', {}, 'No step leads here yet, so there are no fields to compare. Send an agent or a check to this step first.'),
    h('ol.cards', {}, rules.map((_, i) => ruleCard(path, i))),
    problems(path), addButton(path, 'Add rule', add));
}

/** @type {(list: Path, i: number) => View} */
function ruleCard(list, i) {
  const path = [...list, i];
  const rules = itemsOf(read(list));
  const mover = (/** @type {string} */ arrow, /** @type {string} */ way, /** @type {number} */ to) => button(arrow, () => {
    commit({ graph: withValue(state.graph, list, rules.with(i, rules[to]).with(to, rules[i])), lineage: moved(path, to) });
    focus(`${idOf([...list, to])}:${way}`);
  }, { id: `${idOf(path)}:${way}`, class: 'icon', 'aria-label': `Move rule ${i + 1} ${way}`, title: `Move ${way}`, 'aria-disabled': to < 0 || to >= rules.length });
  return h('li.rule', { id: idOf(path) },
    h('div.row.heading', {}, h('h3', {}, `Rule ${i + 1}`), mover('↑', 'up', i - 1), mover('↓', 'down', i + 1), removeButton(`rule ${i + 1}`, () => remove(path))),
    h('span.label', {}, 'When'),
    conditionInput([...path, 'when']),
    routeInput([...path, 'to'], { name: path }),
    problems(path), strayKeys(path, ['when', 'to']));
}

/** @param {Path} path */
export function decisionsInput(path) {
  const add = () => {
    const at = [...path, freeKey(read(path), 'decision')];
    write(at, null);
    focusKey(at);
  };
  return group('Decisions', path,
    hint('What the person can answer, and where each answer leads.'),
    h('ul.cards', {}, keysOf(read(path)).map((name) => h('li.answer', {},
      labelled('Decision', keyInput([...path, name], 'Decision')),
      routeInput([...path, name]),
      removeButton(`the decision ${name}`, () => remove([...path, name]))))),
    problems(path), addButton(path, 'Add decision', add));
}
