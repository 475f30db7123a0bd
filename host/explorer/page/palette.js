/* Turns cells' numbers into colours, by the conventions of the figures. */
import { contextOf } from "./dom.js";
import { clamp, fractionAlong, rounded } from "./numbers.js";
import { partsOf } from "./server.js";

const OK = 0, TIME_REACHED = 1;
const UNTRUSTED = { name: "not confirmed", colour: 0x8c8c8c };
const UNSETTLED = { name: "no attractor", colour: 0xffffff };
const NO_VALUE = { name: "no value", colour: 0xffffff };
/** How dark the member is that settles last. */
const DARKEST = 0.35;

/** @param {string} name */
export function inWords(name) {
  return name.replace(/_/g, " ");
}

/**
 * The layers whose numbers give a layer its colours. Attractors are shaded by the settling time.
 * @param {Description} description
 * @param {number} layer
 */
export function layersFor({ layers }, layer) {
  const shading = layers.findIndex(({ name }) => name === "settling_time");
  return layers[layer].kind === "attractor" && shading >= 0 ? [layer, shading] : [layer];
}

/** @param {Layer} layer */
export function isCategorical({ kind }) {
  return kind === "code" || kind === "attractor";
}

/**
 * The layer that a study's `range` and `scale` apply to.
 * @param {Description} description
 */
export function mainLayer({ layers }) {
  return layers.findIndex((layer) => !isCategorical(layer));
}

export class Palette {
  /**
   * @param {Description} description
   * @param {Look} look
   * @param {boolean} masks  whether to hide the cells that `verify` does not confirm
   */
  constructor(description, look, masks) {
    const { colours } = description.colormaps[look.colormap];
    const [low, high] = look.range || [1, 10];
    this.description = description;
    this.masks = masks;
    this.layer = description.layers[look.layer];
    /** The layer that the scale applies to. */
    this.scaled = description.layers[layersFor(description, look.layer).slice(-1)[0]];
    this.scale = { low, high, isLog: look.isLog };
    this.colours = look.isReversed ? [...colours].reverse() : colours;
    const { distinctColours, statuses } = description;
    const names = this.layer.kind === "code"
      ? this.layer.codes
      : ["none", ...distinctColours.map((_, i) => `attractor ${i + 1}`)];
    const first = names[0] === "none" ? 1 : 0;
    /** By code. The code "none" has no colour of its own. */
    this.named = names.map((name, code) =>
      code < first ? null : { name, colour: distinctColours[code - first] });
    this.missing = statuses.map(({ name, colour }) => ({ name: inWords(name), colour }));
    this.missing[OK].name = "another event came first";
    if (this.layer.kind === "attractor") this.missing.fill(UNSETTLED, OK, TIME_REACHED + 1);
    if (this.layer.kind === "size" || this.layer.kind === "number") this.missing[OK] = NO_VALUE;
  }

  /**
   * What is set against the scale: for a time, that since the start.
   * @param {number} value
   */
  measure(value) {
    const { kind } = this.scaled;
    if (kind === "time") return Math.abs(value - this.description.startTime);
    return kind === "size" ? Math.abs(value) : value;
  }

  /**
   * A cell's entry in the legend; or null if its colour is on the colour bar.
   * @param {number} value
   * @param {number} outcome
   * @returns {Category | null}
   */
  categoryOf(value, outcome) {
    const { status, isUntrusted } = partsOf(outcome);
    if (isUntrusted && this.masks) return UNTRUSTED;
    if (isCategorical(this.layer)) {
      return status <= TIME_REACHED && this.named[value] || this.missing[status];
    }
    return Number.isFinite(value) ? null : this.missing[status];
  }

  /**
   * Paints one pixel a cell, and returns the entries that the legend needs.
   * @param {Cells} cells
   * @param {HTMLCanvasElement} canvas
   */
  paint({ planes, outcomes }, canvas) {
    const { width, height } = canvas, image = new ImageData(width, height);
    const scaled = planes[planes.length - 1], top = this.colours.length - 1;
    /** @type {Set<Category>} */
    const categories = new Set();
    for (let i = 0; i < outcomes.length; i++) {
      const category = this.categoryOf(planes[0][i], outcomes[i]);
      const fraction = clamp(fractionAlong(this.scale, this.measure(scaled[i])), 0, 1) || 0;
      const colour =
        category ? category.colour : this.colours[Math.min(Math.floor(fraction * (top + 1)), top)];
      const isShaded = planes.length > 1 && planes[0][i] > 0;
      const light = isShaded ? 1 - (1 - DARKEST) * fraction : 1;
      const at = 4 * ((height - 1 - Math.floor(i / width)) * width + i % width);
      for (let c = 0; c < 3; c++) image.data[at + c] = light * (colour >> 16 - 8 * c & 0xff);
      image.data[at + 3] = 0xff;
      if (category) categories.add(category);
    }
    contextOf(canvas).putImageData(image, 0, 0);
    return categories;
  }

  /** The colour bar's colours, from its low end. For attractors it shows their shading. */
  barColours() {
    const darkest = Math.round(0xff * DARKEST) * 0x010101;
    return this.layer === this.scaled ? this.colours : [0xffffff, darkest];
  }

  barQuantity() {
    const { kind, label, unit } = this.scaled;
    const isElapsed = kind === "time" && this.description.startTime !== 0;
    return { label: isElapsed ? `elapsed ${label}` : label, unit };
  }

  /**
   * A range for all but the outliers among the values; or null if none of them fits on the scale.
   * @param {number[]} values
   */
  rangeFor(values) {
    const { isLog } = this.scale;
    const sorted = Float64Array.from(values, (x) => this.measure(x))
      .filter((x) => Number.isFinite(x) && (x > 0 || !isLog)).sort();
    if (sorted.length === 0) return null;
    const isTime = this.scaled.kind === "time", outliers = Math.floor(sorted.length / 500);
    const high = sorted[sorted.length - 1 - (isTime ? 0 : outliers)];
    const widest = this.layer.kind === "attractor" ? 20 : isTime ? 1e4 : Infinity;
    const low = Math.max(sorted[outliers], isLog ? high / widest : -Infinity);
    if (low === high) return high === 0 ? [-1, 1] : [high / 2, 2 * high].sort((a, b) => a - b);
    const digits = 1.9 + Math.log10(Math.max(-low, high) / (high - low));
    return [rounded(low, digits), rounded(high, digits)];
  }
}
