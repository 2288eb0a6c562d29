// Fetches what the stage shows. One request is under way at a time, and the next is always made
// from the newest state, so stale work never queues and an old result never covers a newer one.

import { call, Fault, pause, request, wire } from "./api.js";
import { canDoubt, edit, item, state, update, watch } from "./state.js";
import { scales, visibleBox } from "./viewport.js";

// An edit is first answered at this size, and sharpened once the user pauses.
const QUICK_PIXELS = 560_000;
const SHARP_PIXELS = 9_000_000;
// The rest of a zoomed picture shows only for a moment, while it is moved.
const BACKDROP_PIXELS = 250_000;
const PAUSE_MILLISECONDS = 250;
const RETRY_MILLISECONDS = 1500;

/** For each layer, the whole picture and perhaps a sharper part, in the order of drawing. */
export let tiles = { color: [], doubt: [], before: [] };
let flight = null;
let changedAt = 0;
let timer = null;

export const mainLayer = () => (state.doubt && canDoubt() ? "doubt" : "color");
const area = ([left, top, right, bottom]) => (right - left) * (bottom - top);
export const covers = (outer, inner) =>
  inner.every((side, index) => (index < 2 ? outer[index] <= side : outer[index] >= side));
const isFresh = (tile) =>
  tile.time === state.time && (tile.layer === "before" || tile.edit === edit());
const hasFailed = () => state.fault && isFresh(state.fault) && state.fault.layer === mainLayer();

/** The request that would show `box` of a layer in at most that many pixels, unless it shows. */
function lack(layer, box, pixels) {
  const whole = [0, 0, state.facts.width, state.facts.height];
  if (!box || area(box) > 0.7 * area(whole)) box = whole;
  const scale = Math.min(
    1,
    Math.max(...scales()) * devicePixelRatio,
    Math.sqrt(pixels / area(box)),
  );
  const shows = tiles[layer].some(
    (tile) => isFresh(tile) && covers(tile.box, box) && tile.scale > 0.97 * scale,
  );
  return !shows && { layer, box, scale, isWhole: box === whole };
}

function urgent(layers) {
  if (!tiles.before.length) return lack("before", null, QUICK_PIXELS);
  const stale = layers.find((layer) => !tiles[layer].some(isFresh));
  return stale && lack(stale, visibleBox(), QUICK_PIXELS);
}

const leisurely = (layers) =>
  layers
    .flatMap((layer) => [
      lack(layer, visibleBox(), SHARP_PIXELS),
      lack(layer, null, BACKDROP_PIXELS),
    ])
    .find(Boolean);

function next() {
  if (!item()) return;
  const layers = hasFailed() ? ["before"] : [mainLayer(), ...(state.compare ? ["before"] : [])];
  const busy = !hasFailed() && !tiles[mainLayer()].some(isFresh);
  if (busy !== state.busy) update({ busy });
  if (flight?.isLeisurely && busy) flight.abort();
  if (flight || (hasFailed() && state.fault.isFatal)) return;
  if (!state.facts) return fly({}, fetchFacts);
  if (!state.view) return;
  const pressing = urgent(layers);
  if (pressing) return fly(pressing, fetchTile);
  clearTimeout(timer);
  const wait = changedAt + PAUSE_MILLISECONDS - performance.now();
  const wish = leisurely(layers);
  if (wish && wait > 0) timer = setTimeout(next, wait);
  else if (wish) fly({ ...wish, isLeisurely: true }, fetchTile);
}

async function fly(wish, fetcher) {
  const control = new AbortController();
  const asked = { ...wish, edit: edit(), time: state.time, abort: () => control.abort() };
  flight = asked;
  try {
    await fetcher(asked, control.signal);
  } catch (error) {
    if (!control.signal.aborted) await failed(asked, error);
  }
  flight = null;
  next();
}

async function fetchFacts({ time }, signal) {
  const facts = await call("POST", "facts", { item: wire(item()), time }, signal);
  if (!signal.aborted) update({ facts, fault: null });
}

async function fetchTile(asked, signal) {
  const { layer, box, scale, time } = asked;
  const response = await request(
    "POST",
    "view",
    { item: { ...wire(item()), edit: asked.edit }, layer, box, scale, time },
    signal,
  );
  const bitmap = await createImageBitmap(await response.blob());
  if (signal.aborted) return bitmap.close();
  const tile = { ...asked, bitmap, box: JSON.parse(response.headers.get("X-Box")) };
  const isSharperPart = (other) =>
    !other.isWhole && other.edit === tile.edit && other.time === time && other.scale > scale;
  keep(
    layer,
    tile.isWhole
      ? [tile, ...tiles[layer].filter(isSharperPart)]
      : [...tiles[layer].filter((other) => other.isWhole), tile],
  );
  update(layer === "before" && !state.fault?.offline ? {} : { fault: null });
}

async function failed({ layer, edit, time }, error) {
  const message = error instanceof Fault ? error.message : "the picture did not arrive";
  if (error.offline || !(error instanceof Fault)) {
    update({ fault: { message, offline: true } });
    return pause(RETRY_MILLISECONDS);
  }
  keep("color", []);
  keep("doubt", []);
  const isFatal = layer === undefined || layer === "before";
  update({
    fault: {
      message,
      hasColor: error.hasColor,
      isFatal,
      layer: isFatal ? mainLayer() : layer,
      edit,
      time,
    },
  });
}

function keep(layer, kept) {
  for (const tile of tiles[layer]) if (!kept.includes(tile)) tile.bitmap.close();
  tiles = { ...tiles, [layer]: kept };
}

watch(
  () => [item().uid, item().mode],
  () => {
    flight?.abort();
    for (const layer in tiles) keep(layer, []);
    update({ fault: null });
  },
);
// Another method or other words need not wait for a slow model that is no longer wanted.
watch(
  () => [edit().method, edit().prompt],
  () => flight?.abort(),
);
watch(
  () => [
    item().uid,
    item().mode,
    edit(),
    state.time,
    state.view,
    state.facts,
    state.compare,
    mainLayer(),
  ],
  () => {
    changedAt = performance.now();
    next();
  },
);
