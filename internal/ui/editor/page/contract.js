// Named fields with their types: an agent's report, or the workflow's props.

/** @import {View} from './dom.js' */
/** @import {Path} from './types.js' */
import { addButton, checkbox, group, hint, idOf, listInput, problems, removeButton, textInput } from './controls.js';
import { freeKey, itemsOf, jsonOrText, keysOf, valueAt, withValue } from './data.js';
import { focus, h } from './dom.js';
import { enumValueInput, focusKey, keyInput } from './rename.js';
import { custom, shapeAt, shapeQuestion, shapeSelect } from './shape.js';
import { commit, moved, read, state, write } from './store.js';

/**
 * @param {string} legend
 * @param {string} help
 * @param {Path} path
 * @param {Path} [required] the list of the fields that must be there. Without one, fields have defaults.
 */
export function contractInput(legend, help, path, required) {
  const add = () => {
    const at = [...path, freeKey(read(path), 'field')];
    write(at, { type: 'string' });
    focusKey(at);
  };
  const undeclared = itemsOf(required && read(required)).filter((name) => !keysOf(read(path)).includes(name));
  return group(legend, path, hint(help),
    h('ul.cards', {}, keysOf(read(path)).map((name) => fieldCard(path, name, required))),
    problems(path), required && problems(required, true),
    h('div.row', {}, addButton(path, 'Add field', add), undeclared.map((name) =>
      checkbox(`Require ${name}`, true, () => prune(...demands(name, required))))));
}

/**
 * Removes entries in one step, and with the last of a list or a map, that too.
 * @param {Path[]} paths
 */
function prune(...paths) {
  let { graph, lineage } = state;
  for (const path of paths) {
    const gone = Object.keys(valueAt(graph, path.slice(0, -1))).length > 1 ? path : path.slice(0, -1);
    [graph, lineage] = [withValue(graph, gone, undefined), moved(gone, undefined, lineage)];
  }
  commit({ graph, lineage });
}

/**
 * Returns the places at which a list requires a field, the last first.
 * @type {(name: string, required?: Path) => Path[]}
 */
const demands = (name, required) => (required ? itemsOf(read(required)).flatMap((other, i) => (other === name ? [[...required, i]] : [])).reverse() : []);

/** @type {(fields: Path, name: string, required?: Path) => View} */
function fieldCard(fields, name, required) {
  const path = [...fields, name];
  const shape = shapeAt(path);
  const musts = itemsOf(required && read(required));
  const drop = () => {
    prune(path, ...demands(name, required));
    focus(`${idOf(fields)}:add`);
  };
  const parseDefault = (/** @type {string} */ text) => (text === '' ? undefined : shape === 'string' || shape === 'enum' ? text : jsonOrText(text));
  return h('li', {},
    h('div.row', {},
      keyInput(path, 'Field name'),
      shapeSelect(path),
      required
        ? checkbox('Required', musts.includes(name), (on) => (on ? write(required, [...musts, name]) : prune(...demands(name, required))), { id: `${idOf(path)}:required` })
        : shape !== custom && textInput([...path, 'default'], parseDefault, { 'aria-label': `Default of ${name}`, placeholder: 'No default', class: 'wide' }),
      removeButton(`the field ${name}`, drop)),
    shapeQuestion(path),
    shape === 'enum' && listInput([...path, 'enum'], 'value', enumValueInput),
    shape === custom && textInput(path, jsonOrText, {
      rows: 2, class: 'code', spellcheck: 'false', 'aria-label': `JSON Schema of ${name}`, onfocus: () => state.typed.set(idOf(path), custom),
    }),
    problems(path, true));
}
