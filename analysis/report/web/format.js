// Numbers and names, as people read them.

const TIME_UNITS = ["ns", "µs", "ms", "s"];
const SIZE_UNITS = ["B", "kB", "MB", "GB", "TB", "PB"];
const FOUR_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const WHOLE = new Intl.NumberFormat("en");
export const UNKNOWN = "–";

function bestUnit(value, units) {
  let power = 0;
  while (power < units.length - 1 && value >= 999.95 * 1000 ** power) power++;
  return { name: units[power], worth: 1000 ** power };
}

function inBestUnit(value, units) {
  if (value == null) return UNKNOWN;
  const unit = bestUnit(value, units);
  return value ? `${FOUR_DIGITS.format(value / unit.worth)} ${unit.name}` : "0";
}

export const timeUnit = (ns) => bestUnit(ns, TIME_UNITS);
export const duration = (ns) => inBestUnit(ns, TIME_UNITS);
export const size = (bytes) => inBestUnit(bytes, SIZE_UNITS);
export const number = (value) => (value == null ? UNKNOWN : WHOLE.format(value));
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
export const indices = (length) => Array.from({ length }, (_, at) => at);

// Never rounded to none or to all, unless it is so.
export function percent(share) {
  if (share == null) return UNKNOWN;
  const rounded = Number((100 * share).toFixed(1));
  return rounded === 0 && share > 0 ? "<0.1%" : rounded === 100 && share < 1 ? ">99.9%" : `${rounded}%`;
}

// One unit and one count of decimals for a whole table, as in the terminal.
export function timeScale(longestNs) {
  const unit = timeUnit(longestNs);
  const decimals = unit.worth > 1 ? Math.max(4 - String(Math.floor(longestNs / unit.worth)).length, 0) : 0;
  const style = new Intl.NumberFormat("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  const isNothing = (ns) => ns / unit.worth < 0.5 / 10 ** decimals;
  return { ...unit, isNothing, format: (ns) => (ns == null ? UNKNOWN : isNothing(ns) ? "0" : style.format(ns / unit.worth)) };
}

// Control characters spelled out: they would reorder the text around them, or break a saved SVG.
export function printable(name) {
  const spelled = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return String(name).replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\ufffe\uffff]/gu, spelled);
}

// Names tend to differ at their ends, so the middle goes.
export function shortened(name, most) {
  const letters = [...name];
  const head = Math.floor(most / 3);
  return letters.length <= most ? name : `${letters.slice(0, head).join("")}…${letters.slice(head + 1 - most).join("")}`;
}

// Plotly reads tags and entities in all text, so every name goes through this.
export function plain(name, most = 120) {
  const entities = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
  return shortened(printable(name), most).replace(/[&<>]/g, (character) => entities[character]);
}
