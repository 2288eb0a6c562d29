// Says why there is no color, and offers the way out.

import { $, sentence } from "./dom.js";
import { commit } from "./edits.js";
import { edit, item, method, state, watch } from "./state.js";

/** The changes that drop the guidance which the method cannot use, or null. */
function unusable() {
  const { hints, strokes, references, overall, palette, prompt } = edit();
  const kinds = {
    marks: (hints.length || strokes.length) && { hints: [], strokes: [] },
    reference: references.length && { references: [] },
    reference_colors: overall && references.length && { overall: false },
    palette: palette.length && { palette: [] },
    prompt: prompt && { prompt: "" },
  };
  const changes = Object.entries(kinds).filter(
    ([kind, change]) => change && method()?.takes.includes(kind) === false,
  );
  return changes.length ? Object.assign({}, ...changes.map(([, change]) => change)) : null;
}

function advice(fault) {
  const message = sentence(fault.message);
  if (fault.hasColor)
    return [
      "This picture already has color.",
      "Replace its colors",
      () => commit({ recolor: true }),
    ];
  if (fault.offline || fault.isFatal || item().mode === "drawing") return [message];
  if (unusable()) return [message, "Remove what it cannot use", () => commit(unusable())];
  if (method()?.needs.includes("reference") && !edit().references.length) {
    return [message, "Add a reference", () => $("reference-files").click()];
  }
  if (edit().prompt) return [message, "Remove the words", () => commit({ prompt: "" })];
  return [message];
}

watch(
  () => [state.fault, state.methods],
  (fault) => {
    $("notice").hidden = !fault;
    if (!fault) return;
    const [text, label, onclick] = advice(fault);
    $("notice-text").textContent = text;
    Object.assign($("remedy"), { hidden: !label, textContent: label, onclick });
  },
);
