// Where the picture lies on the stage. A view is {x, y, scale, fitted}, in CSS pixels.

import { $, clamp } from "./dom.js";
import { state, update, watch } from "./state.js";

const PADDING = 20;
const CLOSEST = 16;
const LARGEST_FIT = 3;

export const stage = { width: 1, height: 1 };

/** CSS pixels for each of the picture's, across and down. A clip's pixels may not be square. */
export const scales = (scale = state.view.scale) => [scale * state.facts.stretch, scale];

export function toStage(x, y) {
  const [across, down] = scales();
  return [state.view.x + x * across, state.view.y + y * down];
}

export function toPicture(x, y) {
  const [across, down] = scales();
  return [(x - state.view.x) / across, (y - state.view.y) / down];
}

export const isInside = ([x, y]) =>
  x >= 0 && y >= 0 && x < state.facts.width && y < state.facts.height;
export const nearestPixel = ([x, y]) => ({
  x: clamp(Math.floor(x), 0, state.facts.width - 1),
  y: clamp(Math.floor(y), 0, state.facts.height - 1),
});

/** The part of the picture that shows, as left, top, right and bottom. */
export function visibleBox() {
  const { width, height } = state.facts;
  const [left, top] = toPicture(0, 0).map(Math.floor);
  const [right, bottom] = toPicture(stage.width, stage.height).map(Math.ceil);
  return [Math.max(left, 0), Math.max(top, 0), Math.min(right, width), Math.min(bottom, height)];
}

function fittingScale() {
  const { width, height, stretch } = state.facts;
  const room = [stage.width, stage.height].map((side) => Math.max(side - 2 * PADDING, PADDING));
  return Math.min(room[0] / width / stretch, room[1] / height, LARGEST_FIT);
}

/** A picture smaller than the stage is centered, and a larger one cannot leave it. */
function place(x, y, scale, fitted = false) {
  const [across, down] = scales(scale);
  const settle = (at, length, room) =>
    Math.round(
      length <= room - 2 * PADDING + 1
        ? (room - length) / 2
        : clamp(at, room - length - 3 * PADDING, 3 * PADDING),
    );
  x = settle(x, state.facts.width * across, stage.width);
  y = settle(y, state.facts.height * down, stage.height);
  update({ view: { x, y, scale, fitted } });
}

export const fit = () => state.facts && place(0, 0, fittingScale(), true);
export const pan = (dx, dy) =>
  state.view && place(state.view.x + dx, state.view.y + dy, state.view.scale, state.view.fitted);

/** Keeps the point at `x`, `y` of the stage where it is. */
export function zoom(factor, x = stage.width / 2, y = stage.height / 2) {
  const { view } = state;
  if (!view) return;
  const scale = clamp(view.scale * factor, Math.min(fittingScale(), 1 / devicePixelRatio), CLOSEST);
  const ratio = scale / view.scale;
  place(x - (x - view.x) * ratio, y - (y - view.y) * ratio, scale, scale === fittingScale());
}

function measure() {
  Object.assign(stage, { width: $("stage").clientWidth, height: $("stage").clientHeight });
  if (state.view && !state.view.fitted) pan(0, 0);
  else fit();
}

new ResizeObserver(measure).observe($("stage"));
watch(() => [state.facts], measure);
