// The result's skin colors, side by side.

import { $, element, fill, iconButton } from "./dom.js";
import { isOnFrame, item, state, watch } from "./state.js";
import { colorsAt, removePoint } from "./tools.js";

const samples = () => item().edit.samples.filter(isOnFrame);
let asked = null;

function card(order) {
  const remove = () => removePoint("samples", item().edit.samples.indexOf(samples()[order]));
  return element(
    "li",
    {},
    element("i", {}, order + 1),
    element("small"),
    iconButton("close", `Remove sample ${order + 1}`, "remove", remove),
  );
}

async function show() {
  const mine = (asked = {});
  const cards = fill($("samples"), samples().length, card);
  $("samples-section").hidden = !cards.length && state.tool !== "skin";
  $("samples-note").hidden = cards.length > 1;
  if (!cards.length || state.busy || state.draft || item().mode === "drawing") return;
  const colors = await colorsAt(samples()).catch(() => []);
  if (asked !== mine) return;
  cards.forEach(({ children: [chip, text] }, order) => {
    const { color, lightness, chroma, hue } = colors[order] ?? {};
    chip.style.backgroundColor = chip.title = color ?? "";
    text.textContent = color ? `Light ${lightness}\nChroma ${chroma}\nHue ${hue}°` : "";
  });
}

watch(() => [item(), state.time, state.busy, state.tool], show);
