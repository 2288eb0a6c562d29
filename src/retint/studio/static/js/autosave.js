// Keeps the work on the server. Until the server has it, the browser's own storage does.

import { call, randomName, wire } from "./api.js";
import { $ } from "./dom.js";
import { named, select } from "./edits.js";
import { state, update, watchAlways } from "./state.js";
import { toast } from "./toasts.js";

const PREFIX = "retint:unsaved:";
const QUIET_MILLISECONDS = 400;
const RETRY_MILLISECONDS = 1500;

const unsaved = new Set();
let timer = null;
let isSending = false;

/** Opens a work; with no `id`, a new and empty one. */
export async function openWork(id) {
  const loaded = id
    ? await call("GET", `works/${encodeURIComponent(id)}`)
    : { items: [], revision: 0 };
  const items = named(loaded.items);
  const { revision } = loaded;
  const work = { id: id ?? randomName(), writer: randomName(), base: revision, revision, items };
  sessionStorage.writer = work.writer;
  update({ work });
  select(0, items);
}

/** Sends what closed or reloaded pages could not. Returns the name under which `id` lives on. */
export async function recover(id) {
  for (const [key, text] of Object.entries(localStorage).filter(([key]) =>
    key.startsWith(PREFIX),
  )) {
    const { id: name, ...body } = JSON.parse(text);
    const saved = await call("PUT", `works/${name}`, body).catch(() => null);
    if (saved && localStorage[key] === text) localStorage.removeItem(key);
    if (saved && name === id && body.writer === sessionStorage.writer) id = saved.id;
  }
  return id;
}

const letter = ({ id, writer, base, revision, items }) => ({
  id,
  writer,
  base,
  revision,
  items: items.map(wire),
});

function note(work, items) {
  if (!work || items === work.items) return;
  Object.assign(work, { items, revision: work.revision + 1, isStored: true });
  unsaved.add(work);
  try {
    localStorage[PREFIX + work.writer] = JSON.stringify(letter(work));
  } catch {
    work.isStored = false; // The browser's storage is full or turned off.
  }
  if (!$("saved").classList.contains("failing")) show("Saving…");
  timer ??= setTimeout(flush, QUIET_MILLISECONDS);
}

export async function flush() {
  clearTimeout(timer);
  timer = null;
  if (isSending) return;
  isSending = true;
  try {
    for (const work of [...unsaved]) await send(work);
    if (!unsaved.size) show("Saved");
    else timer ??= setTimeout(flush, QUIET_MILLISECONDS);
  } catch (fault) {
    show(fault.offline ? "Waiting for the studio to save" : `Not saved: ${fault.message}`, true);
    timer ??= setTimeout(flush, RETRY_MILLISECONDS);
  }
  isSending = false;
}

async function send(work) {
  const { id, ...body } = letter(work);
  work.id = (await call("PUT", `works/${id}`, body)).id;
  work.base = body.revision;
  if (work.revision === body.revision) {
    unsaved.delete(work);
    localStorage.removeItem(PREFIX + work.writer);
  }
  if (work.id !== id)
    toast("This work was changed in another tab, so this tab goes on with its own copy.");
  update({});
}

function show(text, isFailing = false) {
  $("saved").textContent = ` · ${text}`;
  $("saved").classList.toggle("failing", isFailing);
}

watchAlways(() => [state.work, state.items], note);
watchAlways(
  () => state.work && [state.items.length ? `?work=${state.work.id}` : "?start"],
  (query) => history.replaceState(null, "", query),
);
addEventListener("beforeunload", (event) => {
  if ([...unsaved].some((work) => !work.isStored)) event.preventDefault();
});
