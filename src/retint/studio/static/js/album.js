// The strip of pictures.

import { $, element } from "./dom.js";
import { commit, select } from "./edits.js";
import { edit, item, state, watch } from "./state.js";
import { showIn, thumbnail } from "./thumbs.js";
import { toast } from "./toasts.js";

let cards = new Map();

export const titleOf = ({ name, page }) => (page ? `${name}, page ${page + 1}` : name);
const hasMarks = ({ hints, strokes }) => hints.length + strokes.length > 0;

function card(shown) {
  const onclick = () => select(state.items.findIndex(({ uid }) => uid === shown.uid));
  const label = titleOf(shown);
  return element(
    "li",
    {},
    element("button", { className: "thumb", ariaLabel: label, title: label, onclick }, thumbnail()),
  );
}

function showAlbum(items) {
  const before = cards;
  cards = new Map(items.map((each) => [each.uid, before.get(each.uid) ?? card(each)]));
  for (const [uid, old] of before) if (!cards.has(uid)) old.remove();
  items.forEach((each, index) => {
    const made = cards.get(each.uid);
    if (!made.parentNode) $("album").insertBefore(made, $("album").children[index] ?? null);
    if (made.shown === each) return;
    made.shown = each;
    made.firstChild.classList.toggle("marked", hasMarks(each.edit));
    showIn(made.querySelector("img"), each);
  });
  $("album").hidden = items.length < 2;
}

function showCurrent(uid) {
  // Only the current picture is a stop for Tab; the arrow keys go along the strip.
  for (const [key, made] of cards)
    Object.assign(made.firstChild, { ariaCurrent: key === uid, tabIndex: key === uid ? 0 : -1 });
  if ($("album").contains(document.activeElement)) cards.get(uid).firstChild.focus();
  cards.get(uid).scrollIntoView({ block: "nearest", inline: "nearest" });
}

$("album").onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) select(state.index + step);
};

$("clear").onclick = () => commit({ hints: [], strokes: [] });
$("remove").onclick = () => {
  const [{ index, work }, removed] = [state, item()];
  const rest = state.items.toSpliced(index, 1);
  select(Math.min(index, rest.length - 1), rest);
  const restore = () =>
    state.work === work &&
    select(Math.min(index, state.items.length), state.items.toSpliced(index, 0, removed));
  toast(`Removed ${titleOf(removed)}.`, ["Undo", restore]);
};

watch(() => [state.items], showAlbum);
watch(() => [item().uid, state.items.length > 1], showCurrent);
watch(
  () => [hasMarks(edit())],
  (has) => ($("clear").disabled = !has),
);
watch(
  () => [state.items.length],
  (count) => ($("remove").hidden = count < 2),
);
