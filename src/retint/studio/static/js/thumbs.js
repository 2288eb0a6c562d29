// Small pictures, fetched one at a time, only while they show and the stage has nothing to do.

import { pause, request, wire } from "./api.js";
import { element } from "./dom.js";
import { item, state } from "./state.js";

const PIXELS = 40_000;
const SETTLE_MILLISECONDS = 700;

const wanted = new Map();
const visible = new WeakSet();
let isRunning = false;
let askedAt = 0;

const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries)
    visible[isIntersecting ? "add" : "delete"](target);
  run();
});

export const thumbnail = () => element("img", { alt: "", draggable: false });

/** Has `image` show an item. `more` adds to the question, as `time` or `layer` do. */
export function showIn(image, shown, more = {}) {
  wanted.set(image, {
    item: wire(shown),
    area: PIXELS,
    glance: true,
    time: shown.mode === "clip" ? 0 : undefined,
    ...more,
  });
  if (image.src) askedAt = performance.now();
  observer.observe(image);
  run();
}

async function run() {
  if (isRunning) return;
  isRunning = true;
  for (;;) {
    await pause(0);
    for (const image of wanted.keys()) if (!image.isConnected) done(image);
    const [image, question] = [...wanted].find(([image]) => visible.has(image)) ?? [];
    if (!image) break;
    if (
      (item() && (state.busy || state.draft)) ||
      performance.now() - askedAt < SETTLE_MILLISECONDS
    )
      await pause(80);
    else await load(image, question);
  }
  isRunning = false;
}

async function load(image, question) {
  const blob = await request("POST", "view", question)
    .catch(() => request("POST", "view", { ...question, layer: "before" }))
    .then((response) => response.blob())
    .catch(() => null);
  if (wanted.get(image) !== question) return;
  done(image);
  if (!blob) return;
  const url = URL.createObjectURL(blob);
  image.src = url;
  await image.decode().catch(() => {});
  URL.revokeObjectURL(url);
}

function done(image) {
  wanted.delete(image);
  visible.delete(image);
  observer.unobserve(image);
}
