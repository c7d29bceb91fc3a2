// Named fields with their types: an agent's report, or the workflow's props.

/** @import {View} from './dom.js' */
/** @import {Json, Path} from './types.js' */
import { addButton, checkbox, focusKey, group, hint, idOf, keyInput, listInput, problems, removeButton, select, textInput } from './controls.js';
import { freeKey, isMap, itemsOf, jsonOrText, keysOf, withValue } from './data.js';
import { focus, h } from './dom.js';
import { commit, read, set, state, write } from './store.js';

/** The schemas that have a form. Any other is typed as JSON. @type {[string, string, Json][]} */
const shapes = [
  ['string', 'Text', { type: 'string' }],
  ['enum', 'One of', { enum: [''] }],
  ['boolean', 'True or false', { type: 'boolean' }],
  ['integer', 'Whole number', { type: 'integer' }],
  ['number', 'Number', { type: 'number' }],
  ['array', 'List of text', { type: 'array', items: { type: 'string' } }],
];
const custom = 'custom';

/** @param {Path} path */
function shapeAt(path) {
  const schema = read(path);
  if (!isMap(schema) || state.typed.has(idOf(path))) return custom;
  if (schema.enum) return itemsOf(schema.enum).every((v) => typeof v === 'string') ? 'enum' : custom;
  if (schema.type === 'array' && schema.items?.type !== 'string') return custom;
  return shapes.find(([name]) => name === schema.type)?.[0] ?? custom;
}

/** @type {(path: Path, shape: string) => void} */
function reshape(path, shape) {
  const schema = shapes.find(([name]) => name === shape)?.[2];
  if (schema) {
    state.typed.delete(idOf(path));
    write(path, withValue(schema, ['description'], read([...path, 'description'])));
  } else {
    state.typed.set(idOf(path), custom);
    set();
  }
}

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
      checkbox(`Require ${name}`, true, () => required && write(required, orNothing(read(required).filter((/** @type {Json} */ other) => other !== name)))))));
}

/** @param {Json} collection */
const orNothing = (collection) => (Object.keys(collection).length > 0 ? collection : undefined);

/** @type {(fields: Path, name: string, required?: Path) => View} */
function fieldCard(fields, name, required) {
  const path = [...fields, name];
  const shape = shapeAt(path);
  const musts = itemsOf(required && read(required));
  const others = musts.filter((other) => other !== name);
  const change = (/** @type {Json} */ map, /** @type {string[]} */ names) => {
    const graph = withValue(state.graph, fields, orNothing(map));
    commit({ graph: required ? withValue(graph, required, orNothing(names)) : graph });
  };
  const drop = () => {
    change(withValue(read(fields), [name], undefined), others);
    focus(`${idOf(fields)}:add`);
  };
  /** @type {[string, string][]} */
  const choices = shapes.map(([key, label]) => [key, label]);
  const parseDefault = (/** @type {string} */ text) => (text === '' ? undefined : shape === 'string' || shape === 'enum' ? text : jsonOrText(text));
  return h('li', {},
    h('div.row', {},
      keyInput(path, 'Field name'),
      select(shape, [...choices, [custom, 'JSON Schema']], (chosen) => reshape(path, chosen), { id: `${idOf(path)}:type`, 'aria-label': `Type of ${name}` }),
      required
        ? checkbox('Required', musts.includes(name), (on) => change(read(fields), on ? [...musts, name] : others), { id: `${idOf(path)}:required` })
        : shape !== custom && textInput([...path, 'default'], parseDefault, { 'aria-label': `Default of ${name}`, placeholder: 'No default', class: 'wide' }),
      removeButton(`the field ${name}`, drop)),
    shape === 'enum' && listInput([...path, 'enum'], 'value'),
    shape === custom && textInput(path, jsonOrText, {
      rows: 2, class: 'code', spellcheck: 'false', 'aria-label': `JSON Schema of ${name}`, onfocus: () => state.typed.set(idOf(path), custom),
    }),
    problems(path, true));
}
