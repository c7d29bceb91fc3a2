// What the top of the page says about the server, the file on disk and other drafts.

/** @import {Draft} from './types.js' */
import { button, form, looseInput, notice } from './controls.js';
import { h } from './dom.js';
import { discard, isKept, otherDrafts } from './drafts.js';
import { handOver, loadFromDisk, lookAtDisk, open, restore, saveCopy } from './file.js';
import { hasTypedReply } from './run.js';
import { inConflict, isDirty, set, state } from './store.js';

function serverGone() {
  const retry = button('Try again', () => (state.catalog ? lookAtDisk() : open()));
  if (!state.catalog || ((!isDirty() || isKept()) && state.naming.size === 0 && !hasTypedReply())) {
    return h('div.notice.bad.row', { role: 'alert' },
      'The editor’s server has stopped. Run rehearse edit again and open the new address: unsaved edits and runs will be there.', retry);
  }
  return form(() => handOver(state.typed.get('new-address') ?? ''), { class: 'notice bad row', role: 'alert' },
    'The editor’s server has stopped, so your last edits are only in this tab. Leave it open, run rehearse edit again, and paste the new address here.',
    looseInput('new-address', { 'aria-label': 'The new address', placeholder: 'http://127.0.0.1:…', class: 'wide' }),
    h('button', {}, 'Take my edits there'), retry);
}

function fileChanged() {
  const unreadable = state.notes.get('disk');
  const copy = button('Save mine as a copy', saveCopy, { id: 'save-copy' });
  if (unreadable) {
    return h('div.notice.bad.row', { role: 'alert' },
      `The file on disk cannot be opened, so saving will not overwrite it. Your edits are kept. ${unreadable.text}`, copy, button('Try again', lookAtDisk));
  }
  return inConflict() && h('div.notice.warn.row', { role: 'alert' },
    `${state.name} has changed on disk, so saving will not overwrite it. Your edits are kept.`, copy,
    button('Load the file on disk', loadFromDisk, { id: 'load-disk', title: 'Your edits stay as a draft' }));
}

/** @param {Draft} draft */
function otherDraft(draft) {
  const drop = () => {
    discard([draft.id]);
    set();
  };
  return h('div.notice.info.row.draft', {},
    `${draft.aside ? 'You set edits aside' : 'Another tab or visit has unsaved edits'}${draft.stored ? ` (${new Date(draft.stored).toLocaleString()})` : ''}.`,
    button('Open them', () => restore(draft), { title: 'Any edits on this page stay as a draft' }), button('Discard them', drop));
}

export const banners = () => h('div.banners', { id: 'banners' },
  state.offline ? serverGone() : fileChanged(),
  h('div', {}, !state.offline && otherDrafts().map(otherDraft)),
  ['page', 'check', 'draft'].map(notice));
