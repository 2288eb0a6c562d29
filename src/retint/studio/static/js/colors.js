// The panel's first part: the current color, colors to choose from, and the brush's size.

import { $, all, setRange, swatch } from "./dom.js";
import { commit } from "./edits.js";
import { item, state, update, watch, watchAlways } from "./state.js";
import { complain } from "./toasts.js";
import { chooseColor } from "./tools.js";

const COMMON = {
  Red: "#b8322a",
  Orange: "#e07b2e",
  Yellow: "#e8c440",
  Green: "#4f8f3f",
  Teal: "#2c8c8c",
  Blue: "#2f62b3",
  Purple: "#7a4a9e",
  Pink: "#e08aa6",
  Burgundy: "#6e2433",
  Brown: "#6f4a2c",
  Khaki: "#b0a072",
  Olive: "#646b38",
  Sky: "#8cbbe3",
  Navy: "#22325c",
  Gray: "#8a8a8a",
  White: "#ffffff",
};
const MOST_USED = 16;

const offer = (color, label) => swatch(color, label, () => chooseColor(color));

/** Any color that CSS knows, as hex, or null. */
function parse(text) {
  const context = document.createElement("canvas").getContext("2d");
  context.fillStyle = "transparent";
  context.fillStyle = /^([0-9a-f]{3}){1,2}$/i.test(text) ? `#${text}` : text.replaceAll(" ", "");
  return context.fillStyle.startsWith("#") ? context.fillStyle : null;
}

for (const input of all("[type=color]")) {
  input.oninput = () => chooseColor(input.value, false);
  input.onchange = () => commit();
}
$("color-text").onchange = ({ target }) => {
  const color = parse(target.value.trim());
  if (color) chooseColor(color);
  else complain(`“${target.value}” is not a color. Try a name like navy, or hex like #a33.`);
  target.value = state.color;
};
$("size").oninput = (event) => update({ size: event.target.valueAsNumber });

function usedColors() {
  const { hints, strokes } = item().edit;
  return [...new Set([...strokes, ...hints].map(({ color }) => color).filter(Boolean))]
    .slice(-MOST_USED)
    .join();
}

watchAlways(
  () => state.setup && [state.setup],
  ({ skin }) => {
    const tones = skin.map((color, index) => offer(color, `Skin tone ${index + 1}`));
    $("swatches").append(
      ...Object.entries(COMMON).map(([name, color]) => offer(color, name)),
      ...tones,
    );
  },
);
watch(
  () => [usedColors()],
  (colors) =>
    $("used").replaceChildren(
      ...colors
        .split(",")
        .filter(Boolean)
        .map((color) => offer(color, `Used color ${color}`)),
    ),
);
watch(
  () => [state.color],
  (color) => {
    $("color").value = $("color-text").value = color;
    for (const each of all("#swatches .swatch, #popover .swatch"))
      each.ariaPressed = each.value === color;
  },
);
watch(
  () => [state.size],
  (size) => {
    setRange($("size"), size);
    $("size-value").value = `${size} px`;
  },
);
