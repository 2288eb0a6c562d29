// A clip's shots and frames. Marks belong to the frame on which they were made.

import { call, wire } from "./api.js";
import { $, clamp, element, sentence, setRange } from "./dom.js";
import { item, state, update, watch } from "./state.js";
import { showIn, thumbnail } from "./thumbs.js";

let shots = [];

const frameLength = (shot) => (shot.end - shot.start) / shot.frames;
// Rounded up, so that the time is never before the frame begins.
const timeOf = (shot, frame) =>
  Math.ceil(1000 * (shot.start + frame * frameLength(shot)) - 1e-6) / 1000 || 0;
const frameOf = (shot, time) =>
  clamp(Math.round((time - shot.start) / frameLength(shot)), 0, shot.frames - 1);
const shotAt = (time) => shots.findLast((shot) => timeOf(shot, 0) <= time) ?? shots[0];
const clock = (time) => `${Math.floor(time / 60)}:${(time % 60).toFixed(2).padStart(5, "0")}`;
const goTo = (time) => update({ time, selected: null, draft: null });

export const currentShot = () => shotAt(state.time);

export function stepFrame(step) {
  const shot = currentShot();
  if (!shot) return;
  const frame = frameOf(shot, state.time) + step;
  const neighbor = shots[shots.indexOf(shot) + step];
  if (frame >= 0 && frame < shot.frames) goTo(timeOf(shot, frame));
  else if (neighbor) goTo(timeOf(neighbor, step > 0 ? 0 : neighbor.frames - 1));
}

function correctedTimes(shot) {
  const { hints, strokes } = item().edit;
  return [...new Set([...hints, ...strokes].map(({ time }) => time))].filter(
    (time) => shotAt(time) === shot,
  );
}

/** The frame that stands for a shot: a corrected one, or else its middle. */
const coverTime = (shot) => correctedTimes(shot)[0] ?? timeOf(shot, shot.frames >> 1);

async function load(uid, isClip) {
  shots = [];
  if (!isClip) return;
  const say = (...parts) =>
    $("shots").replaceChildren(element("li", {}, element("p", {}, ...parts)));
  say(element("i", { className: "spinner" }), "Finding the shots…");
  const found = await call("POST", "shots", { item: wire(item()) }).catch((fault) => fault);
  if (item()?.uid !== uid) return;
  if (found instanceof Error) return say(sentence(found.message));
  shots = found;
  const card = (shot, index) => {
    const properties = {
      className: "thumb",
      ariaLabel: `Shot ${index + 1}`,
      onclick: () => goTo(coverTime(shot)),
    };
    return element(
      "li",
      {},
      element("button", properties, thumbnail(), element("span", {}, clock(shot.start))),
    );
  };
  $("shots").replaceChildren(...shots.map(card));
  update({});
}

function showCovers() {
  shots.forEach((shot, index) => {
    const button = $("shots").children[index].firstChild;
    button.classList.toggle("marked", correctedTimes(shot).length > 0);
    if (shot === currentShot() || !button.firstChild.src)
      showIn(button.firstChild, item(), { time: coverTime(shot) });
  });
}

function showFrame() {
  const shot = currentShot();
  for (const control of $("timeline").querySelectorAll(".row > button, input"))
    control.disabled = !shot;
  $("time").value = shot
    ? `Shot ${shots.indexOf(shot) + 1} of ${shots.length} · ${clock(state.time)}`
    : "";
  $("corrected").replaceChildren(
    ...(shot ? correctedTimes(shot).map((time) => marker(shot, time)) : []),
  );
  if (!shot) return;
  $("frame").max = shot.frames - 1;
  setRange($("frame"), frameOf(shot, state.time));
  shots.forEach(
    (each, index) => ($("shots").children[index].firstChild.ariaCurrent = each === shot),
  );
}

function marker(shot, time) {
  const label = `Corrected frame at ${clock(time)}`;
  const made = element("button", { ariaLabel: label, title: label, onclick: () => goTo(time) });
  made.style.left = `${(100 * frameOf(shot, time)) / (shot.frames - 1 || 1)}%`;
  return made;
}

$("frame").oninput = (event) => goTo(timeOf(currentShot(), event.target.valueAsNumber));

watch(() => [item().uid, item().mode === "clip"], load);
watch(() => [shots, item()], showCovers);
watch(() => [shots, item(), state.time], showFrame);
