/* A cell's start, value and status, as text. Each number's element also holds its exact value. */
import { create } from "./dom.js";
import { format } from "./numbers.js";
import { inWords } from "./palette.js";
import { partsOf } from "./server.js";

/**
 * @param {string} name
 * @param {string} text
 * @param {number | string} value
 */
function entry(name, text, value) {
  return create("div", {}, create("dt", {}, name),
    create("dd", {}, create("data", { value: String(value) }, text)));
}

/**
 * @param {Axis[]} axes
 * @param {number[]} start
 */
export function startEntries(axes, start) {
  return axes.map(({ label, unit }, k) =>
    entry(label, `${format(start[k])} ${unit}`.trim(), start[k]));
}

/**
 * @param {Layer} layer
 * @param {number} value
 */
function valueText({ kind, codes, unit }, value) {
  if (!Number.isFinite(value) || kind === "attractor" && value === 0) return "none";
  return kind === "code" ? codes[value] : `${format(value)} ${unit}`.trim();
}

/**
 * @param {Description} description
 * @param {Layer} layer
 * @param {Reading} reading
 */
export function readingEntries({ axes, statuses, failures }, layer, { start, value, outcome }) {
  const { status, failure, isUntrusted } = partsOf(outcome), { name } = statuses[status];
  const text = inWords(name) + (failure ? `: ${inWords(failures[failure])}` : "") +
    (isUntrusted ? ", not confirmed" : "");
  return [...startEntries(axes, start), entry(layer.label, valueText(layer, value), value),
    entry("status", text, name)];
}
