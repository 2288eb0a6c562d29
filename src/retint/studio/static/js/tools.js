// What each tool does. Pressing gives a drag, which has `move` and `end`. Places are the picture's.

import { call, wire } from "./api.js";
import { clamp } from "./dom.js";
import { commit, draft } from "./edits.js";
import { edit, isOnFrame, item, state, update } from "./state.js";
import { isInside, nearestPixel } from "./viewport.js";

// In CSS pixels: the shortest step of a stroke, and how far a press may stray and be a click.
const STEP = 2;
const SLOP = 4;
const MOST_SAMPLES = 12;

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]) * state.view.scale;

/** `list` is "hints" or "samples". A click on a hint opens its colors. */
export function dragPoint(list, index, start, points = edit()[list]) {
  let hasMoved = false;
  return {
    move(place) {
      hasMoved ||= distance(place, start) > SLOP;
      if (!hasMoved) return;
      update({ selected: null });
      draft({ [list]: points.with(index, { ...points[index], ...nearestPixel(place) }) });
    },
    end() {
      commit();
      if (list === "hints" && !hasMoved) update({ selected: index, color: points[index].color });
    },
  };
}

function addPoint(list, place, more) {
  if (!isInside(place)) return update({ selected: null });
  const points = [...edit()[list], { ...nearestPixel(place), time: state.time, ...more }];
  update({ selected: null, compare: false, marks: true });
  draft({ [list]: points });
  return dragPoint(list, points.length - 1, place, points);
}

/** Without a color it erases, and takes the hints that it touches too. */
function stroke(start, color) {
  const width = Number((state.size / state.view.scale).toFixed(2));
  const { strokes } = edit();
  let { hints } = edit();
  let path = [];
  let last = start;
  const extend = (place) => {
    path = [...path, ...place.map((value) => Number(value.toFixed(1)))];
    const isTouched = (hint) =>
      isOnFrame(hint) && reach(hint, last, place) < width / 2 + SLOP / state.view.scale;
    if (!color && hints.some(isTouched)) hints = hints.filter((hint) => !isTouched(hint));
    last = place;
    const hasEffect = color || strokes.some(isOnFrame);
    draft({
      hints,
      strokes: hasEffect ? [...strokes, { path, width, color, time: state.time }] : strokes,
    });
  };
  update({ selected: null, compare: false, marks: true });
  extend(start);
  return { move: (place) => distance(place, last) >= STEP && extend(place), end: () => commit() };
}

/** The distance from a point to the segment between two places. */
function reach({ x, y }, [ax, ay], [bx, by]) {
  const [dx, dy] = [bx - ax, by - ay];
  const share = clamp(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return Math.hypot(x - ax - share * dx, y - ay - share * dy);
}

export const colorsAt = (places) =>
  call("POST", "colors", {
    item: wire(item()),
    time: state.time,
    places: places.map(({ x, y }) => ({ x, y })),
  });

let painter = "hint";

export function chooseTool(tool) {
  if (tool === "hint" || tool === "brush") painter = tool;
  update({ tool, selected: null });
}

function pick(place) {
  const end = async () => {
    const [{ color }] = await colorsAt([nearestPixel(place)]);
    update({ color, tool: state.tool === "picker" ? painter : state.tool });
  };
  return isInside(place) ? { move() {}, end } : undefined;
}

export const tools = {
  hint: (place) => addPoint("hints", place, { color: state.color }),
  skin: (place) =>
    edit().samples.filter(isOnFrame).length < MOST_SAMPLES ? addPoint("samples", place) : undefined,
  brush: (place) => stroke(place, state.color),
  eraser: (place) => stroke(place, undefined),
  picker: pick,
};

export function removePoint(list, index) {
  update({ selected: null });
  commit({ [list]: edit()[list].toSpliced(index, 1) });
}

/** Sets the current color, and that of the selected hint. Unless `isFinal`, it is only tried. */
export function chooseColor(color, isFinal = true) {
  update({ color });
  if (state.selected === null) return;
  const { hints } = item().edit;
  (isFinal ? commit : draft)({
    hints: hints.with(state.selected, { ...hints[state.selected], color }),
  });
}
