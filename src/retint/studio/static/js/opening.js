// Brings files in. One that cannot be used is named, and changes nothing.

import { call, Fault } from "./api.js";
import { openWork } from "./autosave.js";
import { named, select } from "./edits.js";
import { state, update } from "./state.js";
import { complain, working } from "./toasts.js";

const isProject = (file) => /\.retint$/i.test(file.name);
let queue = Promise.resolve();

export async function upload(kind, file, more = {}) {
  const { largestUpload } = state.setup;
  if (file.size > largestUpload)
    throw new Fault(`it is over the limit of ${largestUpload / 1e9} GB`);
  return call("POST", `${kind}?${new URLSearchParams({ name: file.name, ...more })}`, file);
}

/** Pictures join the open album. A project opens by itself, and the album stays on the start page. */
export const openFiles = (files) => (queue = queue.then(() => add(files)));

async function add(files) {
  const progress = working("Opening…");
  const faults = [];
  let { work } = state;
  let shown = true;
  for (const [done, file] of files.entries()) {
    if (files.length > 1) progress.say(`Opening ${done + 1} of ${files.length}…`);
    try {
      const added = named(await upload("items", file, { shown }));
      if (state.work !== work) break;
      if (shown && isProject(file)) await openWork();
      ({ work } = state);
      if (state.items.length + added.length > state.setup.mostItems)
        throw new Fault("the album is full");
      if (shown) {
        update({ compare: !isProject(file) });
        select(state.items.length, [...state.items, ...added]);
      } else update({ items: [...state.items, ...added] });
      shown = false;
    } catch (fault) {
      faults.push(`${file.name}: ${fault.message}.`);
    }
  }
  progress.end();
  if (faults.length) complain(faults.join("\n"));
}
