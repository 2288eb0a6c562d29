// Starts the studio. Each part watches the state for itself once it is imported.

import "./start.js";
import "./labels.js";
import "./album.js";
import "./colors.js";
import "./commands.js";
import "./dropping.js";
import "./flats.js";
import "./notice.js";
import "./pins.js";
import "./popover.js";
import "./result.js";
import "./samples.js";
import "./stage.js";
import { call } from "./api.js";
import { openWork, recover } from "./autosave.js";
import { all, icon, sentence } from "./dom.js";
import { resumeExport } from "./exporting.js";
import { update } from "./state.js";
import { complain, working } from "./toasts.js";

/** The work on the files that the command was given, if there were any. */
async function launched() {
  const progress = working("Opening…");
  const { work, faults } = await call("GET", "launch").finally(progress.end);
  if (faults.length) complain(faults.join("\n"));
  update({ compare: true });
  return work;
}

for (const each of all("[data-icon]")) each.prepend(icon(each.dataset.icon));
update({ setup: await call("GET", "setup") });
const asked = await recover(new URLSearchParams(location.search).get("work"));
try {
  await openWork(location.search ? asked : await launched());
} catch (fault) {
  complain(sentence(fault.message));
  await openWork();
}
resumeExport();
update({ methods: await call("GET", "methods") });
