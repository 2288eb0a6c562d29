// All that the page shows. Values are replaced and never changed, so identity tells what is new.

export const state = {
  setup: null,
  methods: [],
  work: null,
  items: [],
  index: 0,
  draft: null, // An edit in the making, such as a half-drawn stroke.
  facts: null,
  time: undefined,
  view: null,
  fault: null,
  busy: true,
  tool: "hint",
  color: "#b8322a",
  size: 16,
  selected: null,
  isOffering: false, // Whether the selected hint's colors show.
  compare: false,
  split: 0.35,
  doubt: false,
  marks: true,
};

const watchers = [];
let queued = false;

export function update(changes) {
  Object.assign(state, changes);
  if (queued) return;
  queued = true;
  queueMicrotask(() => {
    queued = false;
    for (const run of watchers) run();
  });
}

/** Calls `show` with the values that `select` lists, whenever one of them changes. */
export function watchAlways(select, show) {
  let last = null;
  watchers.push(() => {
    const values = select();
    if (values && last?.every((value, index) => Object.is(value, values[index]))) return;
    last = values;
    if (values) show(...values);
  });
}

/** The same, while there is a picture. */
export const watch = (select, show) => watchAlways(() => (item() ? select() : null), show);

export const item = () => state.items[state.index];
export const edit = () => state.draft ?? item().edit;
export const method = () => state.methods.find(({ name }) => name === edit().method);
export const isOnFrame = (mark) => mark.time === state.time;
export const canDoubt = () =>
  item().mode !== "drawing" && edit().method === state.setup.edit.method;
