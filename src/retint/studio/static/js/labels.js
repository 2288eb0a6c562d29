// The words around the picture: its name and size, the zoom, and what the tool does.

import { titleOf } from "./album.js";
import { $ } from "./dom.js";
import { item, state, watch } from "./state.js";
import { mainLayer } from "./tiles.js";

const TIPS = {
  hint: "Click something to color it. Drag a hint to move it.",
  brush: "Paint roughly. The color finds the edges.",
  eraser: "Rub out strokes and hints.",
  picker: "Click to take a color from the picture.",
  skin: "Click skin to compare its color.",
  pan: "Drag to move. Scroll or pinch to zoom.",
};

watch(
  () => [titleOf(item()), state.facts, state.index, state.items.length],
  (title, facts, index, count) => {
    $("name").textContent = title;
    document.title = `${title} – Retint`;
    const parts = [
      count > 1 && `${index + 1} of ${count}`,
      facts && `${facts.width} × ${facts.height}`,
      facts?.bits > 8 && "high bit depth",
    ];
    $("facts").textContent = parts.filter(Boolean).join(" · ");
  },
);
watch(
  () => [state.tool, item().mode],
  (tool, mode) => {
    $("tip").textContent =
      mode === "clip" && tool === "hint"
        ? "Correct one frame, and its shot follows when rendered."
        : TIPS[tool];
    $("editor").dataset.mode = mode;
  },
);
watch(
  () => [state.view?.scale],
  (scale = 1) => ($("zoom").textContent = `${Math.round(100 * scale * devicePixelRatio)}%`),
);
watch(
  () => [mainLayer()],
  (layer) => ($("legend").hidden = layer !== "doubt"),
);
