// The choices for line art.

import { $, all } from "./dom.js";
import { commit, replaceItem } from "./edits.js";
import { edit, item, state, update, watch } from "./state.js";
import { toast } from "./toasts.js";

const change = (changes) => commit({ flat: { ...edit().flat, ...changes } });

$("flat-method").onchange = (event) =>
  change({ method: event.target.value, fill: state.setup.edit.flat.fill });
$("flat-fill").onchange = (event) => change({ fill: event.target.value });
$("flat-hard").onchange = (event) => change({ hard: event.target.checked });
$("flat-gap").onchange = ({ target }) =>
  target.reportValidity() && change({ gap: target.value ? target.valueAsNumber : undefined });

function chooseMode(mode) {
  if (mode === item().mode) return;
  update({ compare: false, selected: null, tool: state.tool === "skin" ? "hint" : state.tool });
  replaceItem({ ...item(), mode });
}

for (const button of all("#modes button")) {
  button.onclick = () => chooseMode(button.dataset.mode);
  watch(
    () => [item().mode],
    (mode) => (button.ariaPressed = mode === button.dataset.mode),
  );
}

let suggestion = null;
watch(
  () => [
    item().uid,
    state.facts?.looksDrawn &&
      item().mode === "photo" &&
      !edit().hints.length &&
      !edit().strokes.length,
  ],
  (_, suggests) => {
    suggestion?.remove();
    if (suggests)
      suggestion = toast("This looks like a drawing.", [
        "Color it as line art",
        () => chooseMode("drawing"),
      ]);
  },
);

watch(
  () => [edit().flat],
  ({ method, fill, hard, gap }) => {
    $("flat-method").value = method;
    $("flat-fill").value = fill;
    $("flat-hard").checked = hard;
    $("flat-gap").value = gap ?? "";
    $("fill-label").hidden = method !== "manga";
  },
);
