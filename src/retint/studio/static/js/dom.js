// Builds elements. Text only ever becomes text nodes, so a file's name cannot become markup.

export const $ = (id) => document.getElementById(id);
export const all = (selector) => [...document.querySelectorAll(selector)];
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
// A command to copy gets no full stop, which would break it.
export const sentence = (text) =>
  text[0].toUpperCase() + text.slice(1) + (/[.?]$|run: /.test(text) ? "" : ".");

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  use.setAttribute("href", `/static/icons.svg#${name}`);
  svg.ariaHidden = "true";
  svg.append(use);
  return svg;
}

export const iconButton = (name, label, className, onclick) =>
  element("button", { className, onclick, ariaLabel: label, title: label }, icon(name));

export function swatch(color, label, onclick) {
  const made = element("button", {
    className: "swatch",
    ariaLabel: label,
    title: label,
    value: color,
    onclick,
  });
  made.style.backgroundColor = color;
  return made;
}

export function setRange(input, value) {
  input.value = value;
  input.style.setProperty(
    "--filled",
    `${(100 * (value - input.min)) / (input.max - input.min || 1)}%`,
  );
}

/** Gives `parent` that many children. Those it has stay, and so does their focus. */
export function fill(parent, count, make) {
  while (parent.children.length > count) parent.lastChild.remove();
  while (parent.children.length < count) parent.append(make(parent.children.length));
  return [...parent.children];
}
