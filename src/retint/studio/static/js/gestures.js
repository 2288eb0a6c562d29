// Turns the mouse, pen, fingers and arrow keys on the stage into tools, panning and zooming.

import { $, clamp } from "./dom.js";
import { covered, moveSplit } from "./stage.js";
import { item, state, update, watch } from "./state.js";
import { dragPoint, tools } from "./tools.js";
import { pan, stage, toPicture, zoom } from "./viewport.js";

const PEN_ERASER = 32;
const PALM_MILLISECONDS = 800;
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const surface = $("stage");
const pointers = new Map();
let drag = null;
let penSeenAt = -Infinity;
let isSpaceHeld = false;
let cursor = null;

function spot(event) {
  const { left, top } = surface.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

/** Drags here take places on the stage, and those of tools take places in the picture. */
function begin(event, at) {
  if (event.target.closest("#split")) {
    const [left, , width] = covered();
    return { move: ([x]) => moveSplit((x - left) / width), end() {} };
  }
  if (state.tool === "pan" || isSpaceHeld || event.button === 1) {
    let last = at;
    return {
      move: (to) => (
        pan(Math.round(to[0]) - Math.round(last[0]), Math.round(to[1]) - Math.round(last[1])),
        (last = to)
      ),
      end() {},
    };
  }
  const { point } = event.target;
  const tool = event.buttons & PEN_ERASER ? "eraser" : event.altKey ? "picker" : state.tool;
  const place = toPicture(...at);
  const used =
    point && tool === state.tool ? dragPoint(point.list, point.index, place) : tools[tool](place);
  return used && { move: (to) => used.move(toPicture(...to)), end: used.end };
}

export function abandonDrag() {
  drag = null;
  update({ draft: null });
}

function pinch(id, to) {
  const from = pointers.get(id);
  const [, other] = [...pointers].find(([key]) => key !== id);
  const span = ([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
  zoom(span(to) / span(from), (to[0] + other[0]) / 2, (to[1] + other[1]) / 2);
  pan((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
}

surface.onpointerdown = (event) => {
  const isPalm = event.pointerType === "touch" && event.timeStamp - penSeenAt < PALM_MILLISECONDS;
  if (!state.view || isPalm || event.button === 2) return;
  if (event.pointerType !== "touch" && pointers.size) {
    pointers.clear(); // The hand came down just before the pen.
    abandonDrag();
  }
  surface.classList.remove("keyed");
  surface.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, spot(event));
  if (pointers.size > 1) abandonDrag();
  else drag = begin(event, spot(event));
};

surface.onpointermove = (event) => {
  if (event.pointerType === "pen") penSeenAt = event.timeStamp;
  const at = spot(event);
  showCursor(event.pointerType === "touch" ? null : at);
  if (!pointers.has(event.pointerId)) return;
  if (pointers.size > 1) pinch(event.pointerId, at);
  const steps = event.getCoalescedEvents?.() ?? [];
  for (const each of steps.length ? steps : [event]) drag?.move(spot(each));
  pointers.set(event.pointerId, at);
};

surface.onpointerup = surface.onpointercancel = (event) => {
  if (!pointers.delete(event.pointerId)) return;
  if (event.type === "pointercancel") abandonDrag();
  drag?.end();
  drag = null;
};

surface.onpointerleave = () => showCursor(null);

surface.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    // A pinch on a trackpad arrives as a wheel with Ctrl, in much smaller steps.
    const steps = clamp(event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1), -150, 150);
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(-event.deltaX, 0);
    else zoom(Math.exp(-steps / 500), ...spot(event));
  },
  { passive: false },
);

surface.onkeydown = (event) => {
  if (event.target !== surface || !state.view || !(event.key in ARROWS || event.key === "Enter"))
    return;
  event.preventDefault();
  surface.classList.add("keyed");
  const [x, y] = cursor ?? [stage.width / 2, stage.height / 2];
  const [dx, dy] = (ARROWS[event.key] ?? [0, 0]).map((unit) => unit * (event.shiftKey ? 40 : 8));
  const to = [clamp(x + dx, 0, stage.width), clamp(y + dy, 0, stage.height)];
  showCursor(to);
  if (state.tool === "pan") pan(-dx, -dy);
  else if (event.key === "Enter") tools[state.tool](toPicture(...to))?.end();
  else pan(to[0] - x - dx, to[1] - y - dy);
};

surface.onkeyup = (event) => event.key === "Tab" && surface.classList.add("keyed");

function showCursor(at) {
  cursor = at;
  const isSized = state.tool === "brush" || state.tool === "eraser";
  $("cursor").hidden = !at || !(isSized || surface.classList.contains("keyed"));
  $("cursor").style.setProperty("--size", `${isSized ? state.size : 14}px`);
  if (at) $("cursor").style.translate = `${at[0]}px ${at[1]}px`;
}

function holdSpace(isHeld) {
  isSpaceHeld = isHeld;
  surface.dataset.tool = isHeld ? "pan" : state.tool;
}

addEventListener("keydown", (event) => {
  // Over the picture, Space always moves it; elsewhere it presses the button in focus.
  if (
    event.key !== " " ||
    event.target.matches("[type=text]") ||
    !surface.matches(":hover, :focus")
  )
    return;
  event.preventDefault();
  surface.focus();
  holdSpace(true);
});
addEventListener("keyup", (event) => event.key === " " && holdSpace(false));
addEventListener("blur", () => holdSpace(false));

watch(
  () => [state.tool, state.size],
  () => (holdSpace(isSpaceHeld), showCursor(cursor)),
);
// A drag holds marks of one frame of one picture, and must not carry them to another.
watch(
  () => [item(), state.time],
  () => (drag = null),
);
