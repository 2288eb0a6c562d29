// Every command once: its name, its key, what it does, and the state of its buttons.

import { request } from "./api.js";
import { flush, openWork } from "./autosave.js";
import { $, all, clamp, element } from "./dom.js";
import { canStep, select, step } from "./edits.js";
import { chooseExport, previewShot, saveProject } from "./exporting.js";
import { abandonDrag } from "./gestures.js";
import { openFiles } from "./opening.js";
import { canDoubt, item, state, update, watch } from "./state.js";
import { stepFrame } from "./timeline.js";
import { chooseTool, removePoint } from "./tools.js";
import { fit, zoom } from "./viewport.js";

const tool = (name, label, key, more) => ({
  label,
  key,
  run: () => chooseTool(name),
  isOn: () => state.tool === name,
  ...more,
});
const toggle = (name, label, key, more) => ({
  label,
  key,
  run: () => update({ [name]: !state[name] }),
  isOn: () => state[name],
  ...more,
});
const resize = (factor) =>
  update({ size: clamp(Math.round(state.size * factor + Math.sign(factor - 1) / 2), 2, 120) });

async function openSample() {
  openFiles([new File([await (await request("GET", "sample")).blob()], "astronaut.jpg")]);
}

const COMMANDS = {
  hint: tool("hint", "Hint", "H"),
  brush: tool("brush", "Brush", "B"),
  eraser: tool("eraser", "Eraser", "E"),
  picker: tool("picker", "Pick a color", "I"),
  skin: tool("skin", "Sample skin", "S", { can: () => item().mode !== "drawing" }),
  pan: tool("pan", "Move the picture", "M"),
  smaller: { label: "Smaller brush", key: "[", run: () => resize(0.8) },
  larger: { label: "Larger brush", key: "]", run: () => resize(1.25) },
  delete: {
    label: "Delete the hint",
    key: "Delete",
    run: () => removePoint("hints", state.selected),
    can: () => state.selected !== null,
  },
  dismiss: { key: "Escape", run: () => (abandonDrag(), update({ selected: null })) },
  undo: { label: "Undo", key: "Ctrl+Z", run: () => step("undo"), can: () => canStep("undo") },
  redo: { label: "Redo", key: "Ctrl+Shift+Z", run: () => step("redo"), can: () => canStep("redo") },
  open: { label: "Add pictures", key: "Ctrl+O", run: () => $("files").click(), anywhere: true },
  save: { label: "Save the project", key: "Ctrl+S", run: saveProject },
  export: { label: "Export", key: "Ctrl+E", run: chooseExport },
  compare: toggle("compare", "Before and after", "C"),
  doubt: toggle("doubt", "Uncertainty", "U", {
    can: canDoubt,
    isOn: () => state.doubt && canDoubt(),
  }),
  marks: toggle("marks", "Show marks", "V"),
  in: { label: "Zoom in", key: "+", run: () => zoom(1.5) },
  out: { label: "Zoom out", key: "-", run: () => zoom(1 / 1.5) },
  fit: { label: "Fit", key: "0", run: fit },
  actual: {
    label: "Actual size",
    key: "1",
    run: () => state.view && zoom(1 / devicePixelRatio / state.view.scale),
  },
  previous: { label: "Previous picture", key: "PageUp", run: () => select(state.index - 1) },
  next: { label: "Next picture", key: "PageDown", run: () => select(state.index + 1) },
  earlier: { label: "Previous frame", key: ",", run: () => stepFrame(-1) },
  later: { label: "Next frame", key: ".", run: () => stepFrame(1) },
  help: { label: "Shortcuts", key: "?", run: () => $("help").showModal() },
  play: { run: previewShot },
  home: { run: () => flush().then(() => openWork()) },
  sample: { run: openSample },
};
const OTHER_KEYS = { "Ctrl+Y": "Ctrl+Shift+Z", Backspace: "Delete", "=": "+" };

const keyLabel = (key) => (navigator.platform.startsWith("Mac") ? key.replace("Ctrl+", "⌘") : key);

function keyOf({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const name = key?.length === 1 ? key.toUpperCase() : key;
  // Some keyboards need AltGr, which reads as Ctrl and Alt, for the brackets.
  const full = (ctrlKey || metaKey) && !altKey ? `Ctrl+${shiftKey ? "Shift+" : ""}${name}` : name;
  return OTHER_KEYS[full] ?? full;
}

addEventListener("keydown", (event) => {
  const key = keyOf(event);
  const command = key && Object.values(COMMANDS).find((each) => each.key === key);
  const isInField = event.target.matches("[type=text], [type=number]");
  const isTyping = isInField
    ? !/^Ctrl\+[SEO]$/.test(key)
    : event.target.matches("select") && !/^Ctrl/.test(key);
  if (
    !command ||
    isTyping ||
    document.querySelector("dialog[open]") ||
    !(item() || command.anywhere)
  )
    return;
  event.preventDefault();
  // Leaving a field commits what was typed in it, which a save must include.
  if (isInField) event.target.blur();
  if (command.can?.() !== false) command.run();
});

for (const button of all("[data-do]")) {
  const { label, key, run, isOn, can } = COMMANDS[button.dataset.do];
  button.onclick = () => run();
  if (label) button.title = `${label} (${keyLabel(key)})`;
  if (isOn)
    watch(
      () => [isOn()],
      (on) => (button.ariaPressed = on),
    );
  if (can)
    watch(
      () => [can()],
      (enabled) => (button.disabled = !enabled),
    );
}

for (const { label, key } of Object.values(COMMANDS).filter(({ label }) => label)) {
  $("shortcuts").append(
    element(
      "div",
      {},
      element("dt", {}, label),
      element("dd", {}, element("kbd", {}, keyLabel(key))),
    ),
  );
}
