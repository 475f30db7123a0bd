/* The page's state as the fragment of its address, so that a view can be shared. Anything in a
 * fragment that makes no sense gets its default. */
import { clamp } from "./numbers.js";
import { layersFor, mainLayer } from "./palette.js";
import { LEAST_ZOOM, deepestZoom } from "./view.js";

/**
 * @param {Description} description
 * @param {string} name  with "_r" at its end if the map is reversed
 */
function colormapCalled({ colormaps }, name) {
  const colormap = colormaps.findIndex((map) => map.name === name.replace(/_r$/, ""));
  return colormap < 0 ? null : { colormap, isReversed: name.endsWith("_r") };
}

/**
 * The scale that a layer starts with. The study's own options hold for its main variable.
 * @param {Description} description
 * @param {number} layer
 */
export function usualScale(description, layer) {
  const { kind } = description.layers[layersFor(description, layer).slice(-1)[0]];
  /** @type {Partial<Description>} */
  const { low, high, isLog } = layer === mainLayer(description) ? description : {};
  const range = low === undefined || high === undefined ? null : [low, high];
  const suitsLog = kind !== "number" && (!range || range[0] > 0);
  return { layer, range, isLog: isLog === undefined ? suitsLog : isLog };
}

/**
 * @param {number[]} range
 * @param {boolean} isLog
 */
export function isValidRange([low, high], isLog) {
  return low < high && Number.isFinite(high - low) && (low > 0 || !isLog);
}

/**
 * @param {URLSearchParams} fields
 * @param {string} name
 * @param {number} count
 */
function numbersIn(fields, name, count) {
  const numbers = (fields.get(name) || "").split(",").map((text) => text ? Number(text) : NaN);
  return numbers.length === count && numbers.every(Number.isFinite) ? numbers : null;
}

/**
 * @param {Description} description
 * @param {URLSearchParams} fields
 * @returns {View | null}
 */
function readView(description, fields) {
  const at = numbersIn(fields, "at", 2), zoom = numbersIn(fields, "zoom", 1);
  if (!at || !zoom) return null;
  const [x, y] = at.map((u, k) => clamp(u / 2 ** description.axes[k].exponent, -1e12, 1e12));
  const deepest = deepestZoom(description, { x, y, zoom: 0 });
  return { x, y, zoom: clamp(Math.round(zoom[0]), LEAST_ZOOM, deepest) };
}

/**
 * @param {Description} description
 * @param {URLSearchParams} fields
 * @returns {Look}
 */
function readLook(description, fields) {
  const layer = description.layers.findIndex(({ name }) => name === fields.get("variable"));
  const usual = usualScale(description, Math.max(layer, 0));
  const isLog = fields.has("scale") ? fields.get("scale") === "log" : usual.isLog;
  const range = numbersIn(fields, "range", 2) || usual.range;
  const colours = colormapCalled(description, fields.get("colours") || "") ||
    colormapCalled(description, description.colormap) || { colormap: 0, isReversed: false };
  return { ...usual, ...colours, isLog, range: range && isValidRange(range, isLog) ? range : null };
}

/**
 * @param {Description} description
 * @param {string} fragment
 * @returns {State}
 */
export function readAddress(description, fragment) {
  const fields = new URLSearchParams(fragment.slice(1)), member = numbersIn(fields, "member", 3);
  const values = description.sliders.map(({ name, value }) =>
    (numbersIn(fields, `set.${name}`, 1) || [value])[0]);
  return {
    view: readView(description, fields),
    settings: { values, verifies: description.canVerify && fields.get("mask") === "1" },
    look: readLook(description, fields),
    member: member && member.every(Number.isSafeInteger)
      ? { level: member[0], column: member[1], row: member[2] }
      : null,
  };
}

/**
 * @param {Description} description
 * @param {State} state
 */
export function fragmentOf({ axes, layers, colormaps, sliders }, { view, settings, look, member }) {
  const fields = new URLSearchParams();
  if (view) {
    fields.set("at", [view.x, view.y].map((place, k) => place * 2 ** axes[k].exponent).join());
    fields.set("zoom", String(view.zoom));
  }
  fields.set("variable", layers[look.layer].name);
  fields.set("colours", colormaps[look.colormap].name + (look.isReversed ? "_r" : ""));
  fields.set("scale", look.isLog ? "log" : "linear");
  if (look.range) fields.set("range", look.range.join());
  if (settings.verifies) fields.set("mask", "1");
  sliders.forEach(({ name, value }, i) => {
    if (settings.values[i] !== value) fields.set(`set.${name}`, String(settings.values[i]));
  });
  if (member) fields.set("member", [member.level, member.column, member.row].join());
  return `#${String(fields).replace(/%2C/g, ",")}`;
}
