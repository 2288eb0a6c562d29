// Files that are dropped, pasted or chosen.

import { $ } from "./dom.js";
import { addReferences } from "./guidance.js";
import { openFiles } from "./opening.js";
import { complain } from "./toasts.js";

const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;
const isForReference = (event) => $("reference-zone").contains(event.target);

async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const entries = [];
  // A folder's entries come in batches, until an empty one.
  for (let batch; (batch = await new Promise((resolve) => reader.readEntries(resolve))).length;)
    entries.push(...batch);
  entries.sort((a, b) => inOrder(a.name, b.name));
  return (await Promise.all(entries.map(filesIn))).flat();
}

function veil(event) {
  const isOver = event.type === "dragover";
  $("dropping").hidden = !isOver || isForReference(event);
  $("reference-zone").classList.toggle("over", isOver && isForReference(event));
}

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  veil(event);
});
addEventListener("dragleave", (event) => event.relatedTarget || veil(event));
addEventListener("drop", async (event) => {
  veil(event);
  const dropped = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  if (!dropped.length) return;
  event.preventDefault();
  const expand = (each) =>
    each.webkitGetAsEntry()?.isDirectory ? filesIn(each.webkitGetAsEntry()) : each.getAsFile();
  const files = (await Promise.all(dropped.map(expand))).flat();
  if (!files.length) complain("That folder is empty.");
  else (isForReference(event) ? addReferences : openFiles)(files);
});
addEventListener("paste", ({ clipboardData: { files } }) => files.length && openFiles([...files]));
$("files").onchange = ({ target }) => {
  openFiles([...target.files]);
  target.value = "";
};
