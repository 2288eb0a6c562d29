// Hints and samples as buttons on the picture, so that they can be reached by keyboard too.

import { $, element, fill } from "./dom.js";
import { commit, draft } from "./edits.js";
import { ARROWS } from "./gestures.js";
import { edit, isOnFrame, item, state, update, watch } from "./state.js";
import { removePoint } from "./tools.js";
import { nearestPixel, toStage } from "./viewport.js";

function onkeydown(event) {
  const { list, index } = event.target.point;
  const points = edit()[list];
  if (event.key in ARROWS) {
    const step = Math.max(1, Math.round((event.shiftKey ? 20 : 4) / state.view.scale));
    const [dx, dy] = ARROWS[event.key];
    const moved = nearestPixel([points[index].x + dx * step, points[index].y + dy * step]);
    draft({ [list]: points.with(index, { ...points[index], ...moved }) });
  } else if (event.key === "Delete" || event.key === "Backspace") {
    $("stage").focus();
    removePoint(list, index);
  } else if (event.key === "Enter" && list === "hints") {
    update({ selected: index, color: points[index].color });
  } else return;
  event.preventDefault();
  event.stopPropagation();
}

const onkeyup = (event) => event.key in ARROWS && commit();

function show() {
  const lists =
    !state.view || !state.marks ? [] : item().mode === "drawing" ? ["hints"] : ["hints", "samples"];
  const points = lists.flatMap((list) =>
    edit()
      [list].map((point, index) => ({ ...point, list, index }))
      .filter(isOnFrame)
      .map((point, order) => ({ ...point, order })),
  );
  fill($("pins"), points.length, () => element("button", { onkeydown, onkeyup })).forEach(
    (pin, place) => {
      const point = points[place];
      const isHint = point.list === "hints";
      const [x, y] = toStage(point.x + 0.5, point.y + 0.5);
      Object.assign(pin, {
        point,
        className: `pin ${isHint ? "hint" : "sample"}`,
        textContent: isHint ? "" : point.order + 1,
        ariaLabel: `${isHint ? `Hint ${point.color}` : `Sample ${point.order + 1}`} at ${point.x}, ${point.y}`,
        ariaExpanded: isHint ? point.index === state.selected : null,
      });
      Object.assign(pin.style, { translate: `${x}px ${y}px`, backgroundColor: point.color ?? "" });
    },
  );
}

// Focus on a pin that is out of sight would scroll the stage.
$("stage").onscroll = () => $("stage").scrollTo(0, 0);
watch(
  () => [
    edit().hints,
    edit().samples,
    item().mode,
    state.view,
    state.marks,
    state.selected,
    state.time,
  ],
  show,
);
