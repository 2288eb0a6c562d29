// Short messages. Errors stay until they are dismissed.

import { Fault } from "./api.js";
import { $, element, iconButton, sentence } from "./dom.js";

const SHOWN_MILLISECONDS = 8000;
const MOST = 3;

function add(properties, ...children) {
  const made = element("div", { className: "toast", ...properties }, ...children);
  if ($("toasts").children.length >= MOST)
    $("toasts").querySelector(".toast:not(.working)")?.remove();
  $("toasts").append(made);
  return made;
}

const closer = () =>
  iconButton("close", "Dismiss", "icon quiet", (event) => event.currentTarget.parentNode.remove());

/** `action` is a label and a function. */
export function toast(text, action) {
  const made = add({}, element("span", {}, text));
  if (action)
    made.append(element("button", { onclick: () => (made.remove(), action[1]()) }, action[0]));
  made.append(closer());
  setTimeout(() => made.remove(), SHOWN_MILLISECONDS);
  return made;
}

export const complain = (text) => add({ role: "alert" }, element("span", {}, text), closer());

/** A message with a spinner, for the caller to change and to end. */
export function working(text) {
  const label = element("span", {}, text);
  const made = add({ className: "toast working" }, element("i", { className: "spinner" }), label);
  return { say: (next) => (label.textContent = next), end: () => made.remove() };
}

// Messages stay over the picture, clear of the album and of a clip's controls.
new ResizeObserver(() => {
  const { height, bottom } = $("stage").getBoundingClientRect();
  $("toasts").style.bottom = height ? `${innerHeight - bottom + 14}px` : "";
}).observe($("stage"));

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Fault)) return;
  event.preventDefault();
  complain(sentence(event.reason.message));
});
