/* Small helpers for the page's elements and canvases. */

export const FONT = "12px system-ui, sans-serif";
export const INK = "#1f2330";
export const FAINT_INK = "#5d6372";

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} called ${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children  strings become text, never markup
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function create(tag, properties, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

/**
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text; // or a screen reader repeats it
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/**
 * Clears a canvas, and gives it the screen's resolution. Drawing is then in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function freshContext(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const context = contextOf(canvas);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = FONT;
  return context;
}

/** @param {number} colour  0xRRGGBB */
export function cssColour(colour) {
  return `#${colour.toString(16).padStart(6, "0")}`;
}

/**
 * @param {Blob} contents
 * @param {string} name
 */
export function download(contents, name) {
  const href = URL.createObjectURL(contents);
  create("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
