// The choice of a field's type. A change that would drop part of its schema waits to be confirmed.

/** @import {Json, Path} from './types.js' */
import { button, idOf, select } from './controls.js';
import { isMap, itemsOf, keysOf, textOf } from './data.js';
import { focus, h } from './dom.js';
import { unspelled } from './numbers.js';
import { read, set, state, write } from './store.js';

const bounds = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'];
const lengths = ['minLength', 'maxLength', 'pattern', 'format'];
const isText = (/** @type {Json} */ v) => typeof v === 'string';

/**
 * The schemas that have a form, each with the constraints and defaults that suit it. Any other is typed as JSON.
 * @type {Record<string, {label: string, schema: Json, constraints: string[], suits: (value: Json) => boolean}>}
 */
const shapes = {
  string: { label: 'Text', schema: { type: 'string' }, constraints: lengths, suits: isText },
  enum: { label: 'One of', schema: { enum: [''] }, constraints: [], suits: isText },
  boolean: { label: 'True or false', schema: { type: 'boolean' }, constraints: [], suits: (v) => typeof v === 'boolean' },
  integer: { label: 'Whole number', schema: { type: 'integer' }, constraints: bounds, suits: Number.isInteger },
  number: { label: 'Number', schema: { type: 'number' }, constraints: bounds, suits: Number.isFinite },
  array: {
    label: 'List of text', schema: { type: 'array', items: { type: 'string' } }, constraints: ['minItems', 'maxItems', 'uniqueItems'],
    suits: (v) => Array.isArray(v) && v.every(isText),
  },
};
export const custom = 'custom';

/** @param {Json} schema */
function shapeOf(schema) {
  if (!isMap(schema)) return custom;
  if (schema.enum) return itemsOf(schema.enum).every(isText) ? 'enum' : custom;
  if (schema.type === 'array' && schema.items?.type !== 'string') return custom;
  return Object.keys(shapes).find((name) => name === schema.type) ?? custom;
}

/** @param {Path} path */
export const shapeAt = (path) => (state.typed.has(idOf(path)) ? custom : shapeOf(read(path)));

/**
 * Returns a schema in another shape, and what that leaves out.
 * @type {(old: Json, shape: string) => {schema: Json, lost: string[]}}
 */
function reshaped(old, shape) {
  if (shapeOf(old) === shape) return { schema: old, lost: [] };
  const { schema, constraints, suits } = shapes[shape];
  const stays = (/** @type {string} */ key) => ['title', 'description', ...constraints].includes(key) || (key === 'default' && suits(unspelled(old[key])));
  const isBlank = (/** @type {string} */ key) => key === 'type' || textOf(old[key]) === textOf(shapes[shapeOf(old)]?.schema[key]);
  return {
    schema: { ...schema, ...Object.fromEntries(keysOf(old).filter(stays).map((key) => [key, old[key]])) },
    lost: keysOf(old).filter((key) => !stays(key) && !isBlank(key)).map((key) => `${key}: ${textOf(old[key])}`),
  };
}

/** The change that waits, for as long as its schema stays as it is. */
let proposed = { id: '', schema: /** @type {Json} */ (null), shape: '' };

/** @param {Path} path */
const proposedAt = (path) => (proposed.id === idOf(path) && proposed.schema === read(path) ? proposed.shape : '');

/** @type {(path: Path, shape: string, confirmed?: boolean) => void} */
function choose(path, shape, confirmed = false) {
  const [id, old] = [idOf(path), read(path)];
  proposed = { id, schema: old, shape: '' };
  if (shape === custom) state.typed.set(id, custom);
  else if (!confirmed && reshaped(old, shape).lost.length > 0) proposed.shape = shape;
  else {
    state.typed.delete(id);
    if (shapeOf(old) !== shape) write(path, reshaped(old, shape).schema);
  }
  set();
}

/** @param {Path} path */
export function shapeSelect(path) {
  /** @type {[string, string][]} */
  const choices = Object.entries(shapes).map(([name, { label }]) => [name, label]);
  return select(proposedAt(path) || shapeAt(path), [...choices, [custom, 'JSON Schema']], (shape) => choose(path, shape),
    { id: `${idOf(path)}:type`, 'aria-label': `Type of ${path.at(-1)}` });
}

/** @param {Path} path */
export function shapeQuestion(path) {
  const shape = proposedAt(path);
  const answer = (/** @type {string} */ chosen) => () => {
    choose(path, chosen, true);
    focus(`${idOf(path)}:type`);
  };
  return shape !== '' && h('div.notice.warn.row', { role: 'alert' },
    `The type is not changed yet. “${shapes[shape].label}” has no place for ${reshaped(read(path), shape).lost.join('; ')}.`,
    button('Change it anyway', answer(shape), { id: `${idOf(path)}:change` }), button('Keep it', answer(shapeAt(path))));
}
