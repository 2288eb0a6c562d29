// The colors on offer for the selected hint.

import { call, wire } from "./api.js";
import { $, clamp, element, swatch } from "./dom.js";
import { edit, item, state, update, watch } from "./state.js";
import { chooseColor } from "./tools.js";
import { stage, toStage } from "./viewport.js";

const GAP = 22;
const EDGE = 8;
const FRAME_MILLISECONDS = 25;
const PATIENCE_MILLISECONDS = 150;
const popover = $("popover");
let asked = null;
let patience = null;

const hint = () =>
  (state.isOffering && state.view && state.marks && edit().hints[state.selected]) || null;
const offer = (color, label) => swatch(color, `${label} ${color}`, () => chooseColor(color));

function place(shown) {
  if (!shown && popover.contains(document.activeElement)) $("stage").focus();
  popover.hidden = !shown;
  if (!shown) return;
  const [x, y] = toStage(shown.x, shown.y);
  const { offsetWidth: width, offsetHeight: height } = popover;
  // Toward the nearer side if there is room, where it covers less of the picture.
  const fits = { left: x - GAP - width > EDGE, right: x + GAP + width < stage.width - EDGE };
  const left = fits.left && (x < stage.width / 2 || !fits.right) ? x - GAP - width : x + GAP;
  const top = clamp(y - height / 2, EDGE, stage.height - height - EDGE);
  popover.style.translate = `${Math.round(clamp(left, EDGE, stage.width - width - EDGE))}px ${Math.round(top)}px`;
  $("hint-color").value = shown.color;
}

async function load(x, y) {
  const mine = (asked = {});
  $("likeliest").replaceChildren();
  $("spot-skin").replaceChildren();
  if (x === undefined || item().mode === "drawing") return;
  const question = { item: wire(item()), time: state.time, places: [{ x, y }] };
  const choices = await call("POST", "choices", question).catch(() => null);
  if (asked !== mine || !choices) return;
  const percent = (odds) => (odds < 0.01 ? "<1%" : `${Math.round(100 * odds)}%`);
  for (const { color, probability } of choices.likeliest) {
    $("likeliest").append(
      element("div", {}, offer(color, "Likely color"), element("small", {}, percent(probability))),
    );
  }
  $("spot-skin").append(...choices.skin.map((color) => offer(color, "Skin tone")));
  if (document.activeElement.matches("#stage.keyed, .pin:focus-visible"))
    popover.querySelector(".swatch").focus();
}

// It opens just after the hint's color shows, since drawing it first would delay that.
watch(
  () => [state.selected, state.busy],
  (selected, busy) => {
    clearTimeout(patience);
    if (selected === null) update({ isOffering: false });
    else
      patience = setTimeout(
        () => update({ isOffering: true }),
        busy ? PATIENCE_MILLISECONDS : FRAME_MILLISECONDS,
      );
  },
);
watch(() => [hint(), state.view], place);
watch(() => [hint()?.x, hint()?.y], load);
