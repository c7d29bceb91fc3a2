// The frame of the page, its keys, and what happens after each change of state.

import { banners } from './banners.js';
import { button } from './controls.js';
import { focus, h, patch } from './dom.js';
import { isKept, keepDraft } from './drafts.js';
import { lookAtDisk, open, save } from './file.js';
import { openForm } from './form.js';
import { insightPanel } from './insight.js';
import { check, explore, isCheckPending } from './check.js';
import { applyNames } from './rename.js';
import { runPanels } from './run.js';
import { isActing, listRuns, runsPanel } from './runs.js';
import { stepsPanel } from './steps.js';
import { history, isDirty, redo, set, state, undo, watch } from './store.js';

/** @param {string} tab */
function showTab(tab) {
  set({ tab });
  if (tab === 'run') listRuns();
}

const isUnsaved = () => isDirty() || state.naming.size > 0;

function header() {
  const errors = (state.checked?.problems ?? []).filter((problem) => problem.severity === 'error').length;
  const tab = (/** @type {string} */ name, /** @type {string} */ label) =>
    button(label, () => showTab(name), { id: `tab-${name}`, 'aria-pressed': String(state.tab === name), disabled: !state.catalog });
  const saved = isUnsaved() ? 'Unsaved changes' : state.diskRevision === '' ? 'Not saved yet' : 'Saved';
  return h('header', {},
    h('h1', {}, state.name || 'rehearse edit'),
    h('div.tabs', { role: 'group', 'aria-label': 'View' }, tab('edit', 'Edit'), tab('run', 'Run')),
    state.tab === 'edit' && h('a.jump', { href: '#graph' }, 'Diagram'),
    h('span.status', { id: 'status', role: 'status' },
      errors > 0 && h('span.badge.bad', {}, errors === 1 ? '1 error' : `${errors} errors`), ' ', state.catalog && saved),
    h('div.row', {},
      button('Undo', undo, { id: 'undo', 'aria-disabled': history.past.length === 0, title: 'Ctrl+Z' }),
      button('Redo', redo, { id: 'redo', 'aria-disabled': history.future.length === 0, title: 'Ctrl+Shift+Z' }),
      button('Save', save, { id: 'save', class: 'primary', disabled: !state.catalog, title: 'Ctrl+S' })));
}

function render() {
  document.title = `${isUnsaved() && state.catalog ? '• ' : ''}${state.name || 'rehearse edit'}`;
  const busy = !state.catalog || (isCheckPending() && !state.offline) || (state.tab === 'run' && isActing());
  // Each view has a place of its own, so that neither inherits the other's elements.
  const main = (/** @type {string} */ tab, /** @type {() => import('./dom.js').Child[]} */ panels) =>
    state.tab === tab && h('main', { class: `${tab}-view`, 'aria-busy': String(busy), inert: state.offline && tab === 'run' }, panels());
  patch(/** @type {Element} */ (document.getElementById('app')), [
    h('div.top', {}, header(), banners()),
    main('edit', () => [stepsPanel(), openForm(), insightPanel()]),
    main('run', () => [runsPanel(), ...runPanels()]),
  ]);
}

/** Text that is not yet part of the graph is the browser's to undo. */
const hasOwnUndo = (/** @type {EventTarget | null} */ target) =>
  (target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) &&
  ('loose' in target.dataset || target.value !== (target.dataset.key ?? target.value));

/** Leaving an input completes the name that is being typed in it. */
function finishAndSave() {
  const input = document.activeElement;
  if (input instanceof HTMLInputElement) {
    input.blur();
    input.focus();
  }
  save();
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  if (event.altKey && !event.ctrlKey && !event.metaKey) {
    const place = { n: 'new-kind', l: 'current-step' }[event.key];
    return place && (() => {
      showTab('edit');
      focus(place);
    });
  }
  if (event.altKey || !(event.ctrlKey || event.metaKey)) return undefined;
  const key = event.key.toLowerCase();
  if (key === 's') return finishAndSave;
  if (hasOwnUndo(event.target) || state.tab !== 'edit') return undefined;
  return { z: event.shiftKey ? redo : undo, y: redo }[key];
}

addEventListener('keydown', (event) => {
  const action = state.catalog && shortcut(event);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener('focus', () => state.catalog && lookAtDisk());
addEventListener('pagehide', () => sessionStorage.setItem('tab', state.tab));
addEventListener('beforeunload', (event) => state.catalog && (!isKept() || state.naming.size > 0) && event.preventDefault());

let rendering = false;
let again = false;
// Removing a focused input makes it report its change, in the middle of a patch.
watch(() => {
  again = true;
  if (rendering) return;
  rendering = true;
  try {
    while (again) {
      again = false;
      applyNames();
      check();
      explore();
      keepDraft();
      render();
    }
  } finally {
    rendering = false;
  }
});
showTab(sessionStorage.getItem('tab') ?? 'edit');
open().then(listRuns); // another tab may have handed over its view
