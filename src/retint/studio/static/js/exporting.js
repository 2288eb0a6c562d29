// The export dialog: the choices, then progress with a way to stop, then the download.

import { call, wire } from "./api.js";
import { $, element, sentence } from "./dom.js";
import { item, state } from "./state.js";
import { currentShot } from "./timeline.js";
import { toast } from "./toasts.js";

const FORMATS = {
  photo: [
    ["Same as the original", "Keeps its depth", {}],
    ["JPEG", "Small, for sharing; 8 bits", { suffix: ".jpg" }],
    ["PNG", "Lossless, up to 16 bits", { suffix: ".png" }],
    ["TIFF", "For archives, up to 16 bits", { suffix: ".tif" }],
  ],
  drawing: [
    ["OpenRaster", "Layers for Krita and GIMP", { suffix: ".ora" }],
    ["Photoshop", "Layers in a PSD", { suffix: ".psd" }],
    ["PNG", "One flat picture", { suffix: ".png" }],
  ],
  clip: [
    ["MP4", "H.264; plays anywhere", { suffix: ".mp4", codec: "h264" }],
    ["ProRes", "For editing", { suffix: ".mov", codec: "prores" }],
    ["FFV1", "Lossless, for archives", { suffix: ".mkv", codec: "ffv1" }],
  ],
};
const NOTES = {
  photo: "Full size, with its captions and dates, and marked as colorized.",
  drawing: "Full size. Layered files hold the ink, and one layer for each color.",
  clip: "Full size, with its sound. Each correction spreads through its shot.",
};

const dialog = $("export");
let running = null;

function show(
  title,
  { choices = false, progress = false, video = null, notes = [], cancel = "Cancel", go = null },
) {
  $("export-title").textContent = title;
  $("export-choices").hidden = !choices;
  $("export-progress").hidden = !progress;
  $("player").hidden = !video;
  if (video) Object.assign($("player"), { src: video, autoplay: true });
  $("export-notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  $("export-cancel").textContent = cancel;
  Object.assign($("export-go"), { hidden: !go, textContent: go?.[0], onclick: go?.[1] });
  if (!dialog.open) dialog.showModal();
  $(go ? "export-go" : "export-cancel").focus();
}

function radios(fieldset, options) {
  const labels = options.map(([label, note], index) => {
    const input = element("input", {
      type: "radio",
      name: fieldset.id,
      value: index,
      checked: !index,
    });
    return element("label", {}, input, label, element("small", {}, note));
  });
  fieldset.replaceChildren(fieldset.querySelector("legend"), ...labels);
  return () => options[fieldset.querySelector(":checked").value][2];
}

export function chooseExport() {
  const { mode } = item();
  const items = radios($("scope"), [
    ["This one", "", [item()]],
    [`All ${state.items.length}`, "ZIP", state.items],
  ]);
  const format = radios($("formats"), FORMATS[mode]);
  $("scope").hidden = state.items.length < 2;
  $("export-note").textContent = NOTES[mode];
  const go = () => start(mode === "clip" ? "Rendering" : "Exporting", items(), format());
  show("Export", { choices: true, go: [mode === "clip" ? "Render" : "Export", go] });
}

export const saveProject = () => start("Saving the project", state.items, { suffix: ".retint" });

export function previewShot() {
  const { start: from, end } = currentShot();
  return start(
    "Previewing this shot",
    [item()],
    { suffix: ".mp4", codec: "h264", start: from, end },
    true,
  );
}

async function start(title, items, order, isPreview = false) {
  const { id } = await call("POST", "exports", { items: items.map(wire), ...order });
  await follow({ id, title, isPreview });
}

/** After a reload, picks up the export that was under way. */
export const resumeExport = () =>
  sessionStorage.export && follow(JSON.parse(sessionStorage.export));

async function follow(job) {
  running = job;
  sessionStorage.export = JSON.stringify(job);
  show(job.title, { progress: true });
  let status = { state: "running", stage: "Starting", share: null };
  while (running === job && status.state === "running") {
    $("export-stage").textContent = `${status.stage}…`;
    if (status.share === null) $("export-bar").removeAttribute("value");
    else $("export-bar").value = status.share;
    status = await call("GET", `exports/${job.id}`).catch((fault) => ({
      error: fault.message,
      notes: [],
    }));
  }
  if (running !== job) return;
  running = null;
  sessionStorage.removeItem("export");
  finish(job, status);
}

function finish({ id, isPreview }, { state, name, notes, error }) {
  const url = `/api/exports/${id}/file`;
  if (state !== "done") {
    return show("That did not work", {
      notes: [sentence(error || "something went wrong"), ...notes],
      cancel: "Close",
    });
  }
  if (isPreview) return show("This shot, colored", { video: url, notes, cancel: "Close" });
  element("a", { href: url, download: name }).click();
  if (notes.length)
    return show(`Exported, with ${notes.length > 1 ? "notes" : "a note"}`, {
      notes,
      cancel: "Close",
    });
  dialog.close();
  toast(`${name} is in your downloads.`);
}

$("export-cancel").onclick = () => dialog.close();
dialog.onclose = () => {
  if (dialog.open) return;
  $("player").pause();
  if (running) call("DELETE", `exports/${running.id}`);
  running = null;
  sessionStorage.removeItem("export");
};
