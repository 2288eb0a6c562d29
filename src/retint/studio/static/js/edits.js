// Changes to the album and to its items, with a history for each item.

import { randomName } from "./api.js";
import { item, state, update } from "./state.js";

const LONGEST_HISTORY = 200;
const histories = new Map();

function history() {
  const { uid } = item();
  if (!histories.has(uid)) histories.set(uid, { undo: [], redo: [] });
  return histories.get(uid);
}

/** Shows changes without keeping them yet. */
export const draft = (changes) => update({ draft: { ...item().edit, ...changes } });

/** Keeps `changes`, or else the draft. What changes nothing is no step to undo. */
export function commit(changes) {
  const { edit } = item();
  const next = changes ? { ...edit, ...changes } : (state.draft ?? edit);
  if (Object.keys(next).some((name) => next[name] !== edit[name]))
    replaceItem({ ...item(), edit: next });
  else update({ draft: null });
}

export function replaceItem(next) {
  const past = history();
  past.undo = [...past.undo.slice(-LONGEST_HISTORY), { item: item(), time: state.time }];
  past.redo = [];
  update({ items: state.items.with(state.index, next), draft: null });
}

export const canStep = (direction) => history()[direction].length > 0;

/** `direction` is "undo" or "redo". In a clip, it goes to the frame that changes. */
export function step(direction) {
  const past = history();
  const entry = past[direction].pop();
  if (!entry) return;
  past[direction === "undo" ? "redo" : "undo"].push({ item: item(), time: entry.time });
  update({
    items: state.items.with(state.index, entry.item),
    time: entry.time,
    draft: null,
    selected: null,
  });
}

/** Shows an item, of a new album if `items` is given. */
export function select(index, items = state.items) {
  const next = items[index];
  if (items.length && !next) return;
  const fresh = next?.uid !== item()?.uid && {
    facts: null,
    view: null,
    fault: null,
    time: next?.mode === "clip" ? 0 : undefined,
  };
  update({ items, index, draft: null, selected: null, ...fresh });
}

export const named = (items) => items.map((each) => ({ ...each, uid: randomName() }));
