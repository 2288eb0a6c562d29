// Real or colorized? The page gets both pictures as one image, and is never told which is which.

import { call, pause, request } from "./api.js";
import { $, element, sentence } from "./dom.js";

const CUE_MILLISECONDS = 600;
const about = await call("GET", "trial");

function showSection(name) {
  for (const id of ["intro", "round", "results"]) $(id).hidden = id !== name;
  $("count").textContent = $("fault").textContent = "";
}

function cue(text) {
  $("picture").hidden = true;
  $("cue").textContent = text;
}

/** Offers some of the buttons, and gives the place in `ids` of the one that is pressed. */
function choice(...ids) {
  const offer = (offered) => {
    for (const id of ["first", "second", "onward"]) {
      Object.assign($(id), {
        disabled: !offered.includes(id),
        hidden: (id === "onward") !== offered.includes("onward"),
      });
    }
  };
  offer(ids);
  $("onward").focus();
  return new Promise((resolve) =>
    ids.forEach((id, index) => ($(id).onclick = () => (offer([]), resolve(index)))),
  );
}

async function present(sheet) {
  const [width, height] = [sheet.width / 2, sheet.height];
  for (const [index, name] of ["First", "Second"].entries()) {
    cue(name);
    Object.assign($("picture"), { width, height })
      .getContext("2d")
      .drawImage(sheet, -index * width, 0);
    await pause(CUE_MILLISECONDS);
    // Frames stop in a hidden tab, so a pair waits until it can be seen.
    await new Promise(requestAnimationFrame);
    cue("");
    $("picture").hidden = false;
    await pause(about.milliseconds);
  }
  cue("Which had the real colors?");
  Object.assign($("picture"), { width: 0 });
  sheet.close();
}

async function sit(judge) {
  const path = `judges/${judge}`;
  showSection("round");
  choice();
  for (;;) {
    cue("");
    const { round, practice, total } = await call("GET", path);
    if (round >= total) break;
    const [kind, number, count] =
      round < practice
        ? ["Practice", round, practice]
        : ["Pair", round - practice, total - practice];
    $("count").textContent = `${kind} ${number + 1} of ${count}`;
    await present(await createImageBitmap(await (await request("GET", `${path}/pair`)).blob()));
    const askedAt = performance.now();
    const real = await choice("first", "second");
    const { right } = await call("POST", `${path}/answers`, {
      round,
      real,
      milliseconds: Math.round(performance.now() - askedAt),
    });
    if (right === null) continue;
    const verdict = right ? "Right." : "No, that one was colorized.";
    cue(
      round + 1 < practice
        ? verdict
        : `${verdict}\n\nPractice is over. From now on you will not be told.`,
    );
    await choice("onward");
  }
  sessionStorage.removeItem("judge");
  await showResults("Thank you");
}

function row({ method, rate, low, high, answers, judges }) {
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  const interval = element("div", { className: "interval" });
  for (const [name, share] of Object.entries({ rate, low, high }))
    interval.style.setProperty(`--${name}`, percent(share));
  const cells = [
    method,
    percent(rate),
    `${percent(low)} to ${percent(high)}`,
    interval,
    answers,
    judges,
  ];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

async function showResults(title) {
  const rates = await call("GET", "rates");
  $("rates").replaceChildren(...rates.map(row));
  $("thanks").textContent = rates.length ? title : "No answers yet";
  showSection("results");
}

const counted = about.total - about.practice;
$("plan").textContent =
  `There are ${about.total} pairs: ${about.practice} for practice, in which you learn the answer, and ${counted} for the record.`;
$("begin").onclick = async () => sit((sessionStorage.judge = (await call("POST", "judges")).id));
$("peek").onclick = () => showResults("Results so far");
$("again").onclick = () => showSection("intro");
addEventListener(
  "keydown",
  ({ key, repeat }) =>
    repeat ||
    $({ 1: "first", 2: "second", ArrowLeft: "first", ArrowRight: "second" }[key])?.click(),
);
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  sessionStorage.removeItem("judge");
  showSection("intro");
  $("fault").textContent = event.reason.offline
    ? "The trial has stopped. Your answers so far are saved."
    : sentence(event.reason.message);
});

if (sessionStorage.judge) sit(sessionStorage.judge);
else showSection("intro");
