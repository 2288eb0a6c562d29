// Draws the picture, the before and after split, and the strokes.

import { $, clamp } from "./dom.js";
import { edit, isOnFrame, state, update, watch } from "./state.js";
import { covers, mainLayer, tiles } from "./tiles.js";
import { stage, toStage, visibleBox } from "./viewport.js";

const split = $("split");

/** Clears a canvas, and gives a context that measures in CSS pixels. */
function blank(canvas) {
  const [width, height] = [stage.width, stage.height].map((side) =>
    Math.round(side * devicePixelRatio),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

function rectangle([left, top, right, bottom]) {
  const [x, y, farX, farY] = [...toStage(left, top), ...toStage(right, bottom)].map(Math.round);
  return [x, y, farX - x, farY - y];
}

function clip(context, ...sides) {
  context.beginPath();
  context.rect(...sides);
  context.clip();
}

/** The part of the stage that the picture covers, as x, y, width and height. */
export function covered() {
  const [x, y, width, height] = rectangle(visibleBox());
  const [left, top] = [Math.max(x, 0), Math.max(y, 0)];
  return [
    left,
    top,
    Math.min(x + width, stage.width) - left,
    Math.min(y + height, stage.height) - top,
  ];
}

function drawPicture() {
  const context = blank($("picture"));
  const main = tiles[mainLayer()].length || state.fault ? tiles[mainLayer()] : tiles.color;
  split.hidden = !(state.view && state.compare && main.length);
  if (!state.view) return;
  const draw = (layer) => {
    const topmost = layer.findLastIndex(({ box }) => covers(box, visibleBox()));
    for (const { bitmap, box } of layer.slice(Math.max(topmost, 0)))
      context.drawImage(bitmap, ...rectangle(box));
  };
  draw(main.length ? main : tiles.before);
  if (split.hidden) return;
  const [x, y, width, height] = covered();
  const divide = Math.round(x + width * state.split);
  clip(context, 0, 0, divide, stage.height);
  draw(tiles.before);
  Object.assign(split.style, { translate: `${divide}px ${y}px`, height: `${height}px` });
  split.ariaValueNow = Math.round(100 * state.split);
}

function drawStrokes() {
  const strokes = state.view && state.marks ? edit().strokes.filter(isOnFrame) : [];
  $("strokes").hidden = !strokes.length;
  if (!strokes.length) return;
  const context = Object.assign(blank($("strokes")), { lineCap: "round", lineJoin: "round" });
  clip(context, ...covered());
  for (const { path, width, color } of strokes) {
    context.beginPath();
    context.moveTo(...toStage(path[0] - 0.01, path[1]));
    for (let at = 0; at < path.length; at += 2) context.lineTo(...toStage(path[at], path[at + 1]));
    context.globalCompositeOperation = color ? "source-over" : "destination-out";
    // A pale rim keeps a stroke visible on the color that it has spread.
    for (const [strokeStyle, rim] of color
      ? [
          ["#fff", 3],
          [color, 0],
        ]
      : [["#000", 0]]) {
      Object.assign(context, { strokeStyle, lineWidth: width * state.view.scale + rim }).stroke();
    }
  }
}

export const moveSplit = (share) => update({ split: clamp(share, 0, 1) });

split.onkeydown = (event) => {
  const change = {
    ArrowLeft: -0.05,
    ArrowDown: -0.05,
    ArrowRight: 0.05,
    ArrowUp: 0.05,
    Home: -1,
    End: 1,
  }[event.key];
  if (change) moveSplit(state.split + change);
};

watch(() => [tiles, state.view, state.compare, state.split, mainLayer(), state.fault], drawPicture);
watch(() => [edit().strokes, state.view, state.marks, state.time], drawStrokes);
watch(
  () => [state.busy],
  (busy) => ($("stage").ariaBusy = busy),
);
