// References, the palette and words.

import { $, element, icon, iconButton, swatch } from "./dom.js";
import { commit } from "./edits.js";
import { upload } from "./opening.js";
import { edit, item, state, watch } from "./state.js";
import { showIn, thumbnail } from "./thumbs.js";
import { complain } from "./toasts.js";

const MOST_REFERENCES = 16;
const MOST_COLORS = 64;

export async function addReferences(files) {
  const { uid } = item();
  for (const file of files) {
    try {
      const added = await upload("references", file);
      if (item()?.uid !== uid) return;
      const others = item().edit.references.filter((each) => each.file !== added.file);
      commit({ references: [...others, added].slice(-MOST_REFERENCES) });
    } catch (fault) {
      complain(`${file.name}: ${fault.message}.`);
    }
  }
}

function showReferences(references) {
  const cards = references.map((reference, index) => {
    const image = thumbnail();
    showIn(image, reference, { layer: "before" });
    const remove = () => commit({ references: references.toSpliced(index, 1) });
    const picture = element("div", { className: "thumb", title: reference.name }, image);
    return element(
      "li",
      {},
      picture,
      iconButton("close", `Remove ${reference.name}`, "remove", remove),
    );
  });
  $("references").replaceChildren(...cards);
  $("overall-label").hidden = !references.length;
}

function showPalette(palette) {
  const chips = palette.map((color, index) => {
    const chip = swatch(color, `Remove ${color} from the palette`, () =>
      commit({ palette: palette.toSpliced(index, 1) }),
    );
    chip.append(icon("close"));
    return chip;
  });
  $("palette").replaceChildren(...chips);
}

$("add-reference").onclick = () => $("reference-files").click();
$("reference-files").onchange = ({ target }) => {
  addReferences([...target.files]);
  target.value = "";
};
$("overall").onchange = (event) => commit({ overall: event.target.checked });
$("add-to-palette").onclick = () =>
  commit({ palette: [...new Set([...edit().palette, state.color])].slice(-MOST_COLORS) });
$("prompt").onchange = (event) => commit({ prompt: event.target.value });

watch(() => [edit().references], showReferences);
watch(() => [edit().palette], showPalette);
watch(
  () => [edit().overall],
  (overall) => ($("overall").checked = overall),
);
watch(
  () => [edit().prompt, item().uid],
  (prompt) => ($("prompt").value = prompt),
);
