// The method, the saturation and the variants.

import { $, all, clamp, element, fill, sentence, setRange } from "./dom.js";
import { commit, draft } from "./edits.js";
import { edit, item, method, state, watch } from "./state.js";
import { showIn, thumbnail } from "./thumbs.js";

const VARIANTS = 6;
const isBuiltin = (name) => name === state.setup.edit.method;

function family({ name, needs, trained }) {
  if (isBuiltin(name)) return "Retint";
  if (needs.includes("reference")) return "From a reference picture";
  if (needs.includes("marks")) return "From your hints and strokes";
  return trained ? "Published models (download on first use)" : "Other";
}

function listMethods(methods, chosen) {
  const option = (name) =>
    element("option", { value: name }, isBuiltin(name) ? "Built-in model" : name);
  const groups = [...Map.groupBy(methods, family)].map(([label, members]) =>
    element("optgroup", { label }, ...members.map(({ name }) => option(name))),
  );
  $("method").replaceChildren(...groups, ...(method() ? [] : [option(chosen)]));
  $("method").value = chosen;
  $("method-note").textContent = method() && !isBuiltin(chosen) ? sentence(method().summary) : "";
  for (const part of all("[data-takes]"))
    part.hidden = method()?.takes.includes(part.dataset.takes) === false;
  $("guidance").hidden = !$("guidance").querySelector("[data-takes]:not([hidden])");
}

const variantButton = (variant) =>
  element(
    "button",
    {
      className: "thumb",
      ariaLabel: variant ? `Variant ${variant + 1}` : "Likeliest variant",
      onclick: () => commit({ variant }),
    },
    thumbnail(),
    ...(variant ? [] : [element("span", {}, "Likeliest")]),
  );
const variants = fill($("variants"), VARIANTS, variantButton);

$("method").onchange = (event) => commit({ method: event.target.value, variant: 0 });
$("saturation").oninput = (event) => draft({ saturation: event.target.valueAsNumber });
$("saturation").onchange = $("saturation").onpointerup = () => commit();
$("saturation").ondblclick = () => commit({ saturation: 1 });
$("shuffle").onclick = () => commit({ seed: edit().seed + 1 });

watch(() => [state.methods, edit().method], listMethods);
watch(
  () => [edit().saturation],
  (saturation) => {
    setRange($("saturation"), saturation);
    $("saturation-value").value = `${Math.round(100 * saturation)}%`;
  },
);
watch(
  () => [item().uid],
  () => variants.forEach((button) => button.firstChild.removeAttribute("src")),
);
watch(
  () => [item()],
  (shown) =>
    variants.forEach((button, variant) => {
      button.ariaPressed = variant === shown.edit.variant;
      showIn(button.firstChild, { ...shown, edit: { ...shown.edit, variant } });
    }),
);
watch(
  () => state.facts && [clamp(state.facts.width / state.facts.height, 1, 1.8)],
  (aspect) => $("variants").style.setProperty("--aspect", aspect),
);
