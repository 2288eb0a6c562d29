// The first page, with earlier work.

import { call } from "./api.js";
import { titleOf } from "./album.js";
import { $, element, iconButton } from "./dom.js";
import { item, state, watchAlways } from "./state.js";
import { showIn, thumbnail } from "./thumbs.js";

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function card({ id, cover, count, changed }) {
  const image = thumbnail();
  // A cover is not worth loading another model for.
  const isCheap = cover.edit.method === state.setup.edit.method && !cover.edit.prompt;
  showIn(image, cover, isCheap ? {} : { layer: "before" });
  const title = count > 1 ? `${cover.name} and ${count - 1} more` : titleOf(cover);
  const link = element(
    "a",
    { href: `?work=${id}`, title },
    image,
    element("b", {}, title),
    element("small", {}, dates.format(1000 * changed)),
  );
  const remove = () => {
    $("confirm").returnValue = "";
    $("confirm").onclose = () =>
      $("confirm").returnValue && call("DELETE", `works/${id}`).then(listWorks);
    $("confirm").showModal();
  };
  return element("li", {}, link, iconButton("trash", `Delete ${title}`, "icon", remove));
}

async function listWorks() {
  const works = await call("GET", "works");
  $("works").replaceChildren(...works.map(card));
  $("recent").hidden = !works.length;
}

watchAlways(
  () => state.work && [Boolean(item())],
  (isEditing) => {
    $("editor").hidden = !isEditing;
    $("start").hidden = isEditing;
    if (isEditing) return;
    document.title = "Retint";
    listWorks();
  },
);
