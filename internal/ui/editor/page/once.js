// One gesture does one thing, and only to what its maker could see.

import { set } from './store.js';

/** How long something new must be on screen before it can be acted on, in milliseconds. */
const readingTime = 500;
let shown = '';
let timer = 0;

export const isSeen = () => timer === 0;

function waitToBeSeen() {
  clearTimeout(timer);
  timer = setTimeout(() => {
    timer = 0;
    set();
  }, readingTime);
}

/** @param {string} what names all that the actions on screen would apply to. */
export function nowShowing(what) {
  if (what !== shown) waitToBeSeen();
  shown = what;
}

document.addEventListener('visibilitychange', () => {
  waitToBeSeen();
  set();
});

/** A double click or a held key presses a button once, since another may have taken its place. */
function dropRepeat(/** @type {UIEvent} */ event) {
  const { target } = event;
  const repeated = event instanceof KeyboardEvent
    ? event.repeat && event.key === 'Enter' && (event.ctrlKey || event.metaKey || !(target instanceof HTMLTextAreaElement))
    : event.detail > 1 && target instanceof Element && target.closest('button');
  if (!repeated || (target instanceof Element && target.matches('#undo, #redo'))) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener('click', dropRepeat, { capture: true });
addEventListener('keydown', dropRepeat, { capture: true });
