// A rule's condition: a comparison, or an all or any group of conditions.

/** @import {View} from './dom.js' */
/** @import {FieldView, Json, OpInfo, Path} from './types.js' */
import { addButton, append, bound, button, checkbox, idOf, itemInput, listInput, problems, remove, removeButton, select, strayKeys, textInput, upstream } from './controls.js';
import { itemsOf, jsonOrText, keysOf, textOf, withValue } from './data.js';
import { focus, h } from './dom.js';
import { numberOrText, unspelled } from './numbers.js';
import { commit, erase, moved, read, state, write } from './store.js';

/** @param {Json} condition */
const groupOf = (condition) => keysOf(condition).find((key) => key === 'all' || key === 'any');

/**
 * @param {Path} path
 * @param {number} depth how many groups it lies in.
 * @returns {View}
 */
export function conditionInput(path, depth = 0) {
  const kind = groupOf(read(path));
  return kind ? groupInput(path, kind, depth) : termInput(path, depth);
}

/** @type {(path: Path, kind: string, depth: number) => View} */
function groupInput(path, kind, depth) {
  const list = [...path, kind];
  const members = read(list);
  const full = depth + 1 >= (state.catalog?.maxDepth ?? 0);
  const change = (/** @type {string} */ other) => commit({ graph: withValue(state.graph, path, { [other]: members }), lineage: moved(list, other) });
  const ungroup = () => {
    write(path, itemsOf(members)[0] ?? {});
    focus(idOf(path));
  };
  const several = itemsOf(members).length > 1;
  return h('div.group', { id: idOf(path), role: 'group', 'aria-label': `${kind} of these` },
    h('div.row', {},
      select(kind, [['all', 'All of these'], ['any', 'Any of these']], change, { id: `${idOf(path)}:kind`, 'aria-label': 'How many must match' }),
      button('Ungroup', ungroup, {
        id: `${idOf(path)}:ungroup`, class: 'chip', 'aria-disabled': several, title: several ? 'Remove all conditions but one first' : 'Make this a plain condition',
      }),
      depth > 0 && removeButton('group', () => remove(path))),
    h('div.members', {}, itemsOf(members).map((_, i) => conditionInput([...list, i], depth + 1))),
    problems(list), problems(path), strayKeys(path, [kind]),
    h('div.row', {},
      addButton(list, 'Add condition', () => append(list, {})),
      button('Add group', () => append(list, { [kind === 'all' ? 'any' : 'all']: [{}] }), {
        id: `${idOf(list)}:nest`, class: 'add', 'aria-disabled': full, title: full && `Groups nest ${state.catalog?.maxDepth} deep at most`,
      })));
}

/** @type {(path: Path, depth: number) => View} */
function termInput(path, depth) {
  const term = read(path) ?? {};
  const fieldOf = (/** @type {string} */ name) => upstream().find((f) => f.name === name);
  const field = fieldOf(term.field);
  const op = operators(field).find((o) => o.op === term.op);
  const combine = () => {
    write(path, { all: [term, {}] });
    focus(idOf([...path, 'all', 1]));
  };
  return h('div.term', { id: idOf(path) },
    h('div.row', {},
      select(term.field, upstream().map((f) => [f.name, f.name]), (name) => write(path, refitted(term, fieldOf(name))),
        { ...bound([...path, 'field'], path), 'aria-label': 'Field', class: 'wide' }),
      select(term.op, operators(field).map((o) => [o.op, o.words]), (name) => write(path, refitted(term, field, name)),
        { ...bound([...path, 'op'], path), 'aria-label': 'Operator', disabled: !field }),
      field && op ? valueInput([...path, 'value'], field, op) : term.value !== undefined && h('code', {}, textOf(term.value)),
      depth > 0 && removeButton('condition', () => remove(path))),
    problems(path), problems([...path, 'field']), problems([...path, 'op']), strayKeys(path, ['field', 'op', 'value']),
    depth === 0 && addButton(path, 'Add condition', combine));
}

/** @param {FieldView | undefined} field */
const operators = (field) => (field && state.catalog?.operators[field.type]) ?? [];

/**
 * Returns what a term's value is one of: the field's own values, or its elements, or any number.
 * @type {(field: FieldView, op: OpInfo) => {values?: Json[], parse: (text: string) => Json, numeric: boolean}}
 */
function operandOf(field, op) {
  const { type, values } = op.ordered ? { type: 'number', values: undefined } : field.item ?? field;
  const numeric = type === 'number' || type === 'integer';
  return {
    values: values ?? (type === 'boolean' ? [true, false] : undefined), numeric,
    parse: numeric ? numberOrText : type === 'string' ? String : jsonOrText,
  };
}

/**
 * Returns a term for a field and an operator, with as much of the old one as still suits.
 * @type {(term: Json, field: FieldView | undefined, wanted: string) => Json}
 */
function fitted(term, field, wanted) {
  const op = operators(field).find((o) => o.op === wanted) ?? operators(field)[0];
  if (!field || op.operand === 'none') return { field: field?.name, op: op?.op };
  const { values, numeric, parse } = operandOf(field, op);
  const suits = (/** @type {Json} */ v) => (values ? values.includes(v) : v !== undefined && (numeric ? typeof v === 'number' : parse(textOf(v)) === v));
  const kept = [term.value].flat().filter((v) => suits(unspelled(v)));
  if (kept.length === 0) kept.push(values?.[0] ?? (numeric ? 0 : ''));
  return { field: field.name, op: op.op, value: op.operand === 'list' ? kept : kept[0] };
}

/** The operator and value that were last chosen for a term that had to do without them. @type {WeakMap<object, Json>} */
const wishes = new WeakMap();

/**
 * Fits a term anew. The arrow keys pass through other fields and operators, which must not wear it down.
 * @type {(term: Json, field: FieldView | undefined, op?: string) => Json}
 */
function refitted(term, field, op) {
  const wish = { ...(wishes.get(term) ?? term), ...(op && { op }) };
  const next = fitted(wish, field, wish.op);
  wishes.set(next, wish);
  return next;
}

/** @type {(path: Path, field: FieldView, op: OpInfo) => View | false} */
function valueInput(path, field, op) {
  const { values: offered, parse } = operandOf(field, op);
  const values = offered?.map((v) => [read(path)].flat().find((written) => unspelled(written) === v) ?? v);
  const props = { ...bound(path, path.slice(0, -1)), 'aria-label': 'Value' };
  const chosen = itemsOf(read(path));
  if (op.operand === 'none') return read(path) !== undefined && removeButton('the value', () => write(path, undefined));
  if (op.operand === 'one' && values) return select(read(path), values.map((v) => [v, textOf(v)]), (v) => write(path, v), props);
  if (op.operand === 'one') return textInput(path, parse, props);
  if (!values) return listInput(path, 'value', itemInput(parse));
  return h('div.row', { id: props.id, role: 'group', 'aria-label': 'Values' }, values.map((v) =>
    checkbox(textOf(v), chosen.includes(v), (on) => (on ? write(path, [...chosen, v]) : erase([...path, chosen.indexOf(v)])))));
}
