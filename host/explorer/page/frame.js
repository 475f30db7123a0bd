/* What surrounds the map: its axes, the colour bar and the legend. The page and the saved picture
 * share this drawing. */
import { FAINT_INK, FONT, INK, contextOf, create, cssColour } from "./dom.js";
import { axisTitle, ticksOf } from "./numbers.js";
import { isCategorical } from "./palette.js";
import { valueAt } from "./view.js";

/**
 * @typedef {CanvasRenderingContext2D} Context
 * @typedef {import("./palette.js").Palette} Palette
 *
 * @typedef {object} Frame
 * @property {Box} box  the map's
 * @property {Axis[]} axes
 * @property {number[][]} edges  of the view, in cells of level 0
 * @property {Palette} palette
 * @property {Category[]} legend
 */

const TICK = 5, BAR_GAP = 12, BAR_WIDTH = 14;
const TITLE_FONT = "14px system-ui, sans-serif";

/**
 * Draws an axis along one side of a box.
 * @param {Context} context
 * @param {Box} box
 * @param {"bottom" | "left" | "right"} side
 * @param {import("./numbers.js").Scale} scale
 * @param {{ label: string, unit: string }} quantity
 */
function drawAxis(context, box, side, scale, { label, unit }) {
  const isLevel = side === "bottom", outwards = side === "left" ? -1 : 1;
  const ticks = ticksOf(scale, Math.max(2, isLevel ? box.width / 80 : box.height / 55));
  const edge = isLevel ? box.y + box.height : side === "left" ? box.x : box.x + box.width;
  context.save();
  context.fillStyle = INK;
  context.font = FONT;
  context.textAlign = isLevel ? "center" : side === "left" ? "right" : "left";
  context.textBaseline = isLevel ? "top" : "middle";
  for (const { fraction, text } of ticks.marks) {
    const x = Math.round(box.x + fraction * box.width);
    const y = Math.round(box.y + (1 - fraction) * box.height);
    if (isLevel) {
      context.fillRect(x, edge, 1, TICK);
      context.fillText(text, x, edge + TICK + 3);
    } else {
      context.fillRect(edge, y, outwards * TICK, 1);
      context.fillText(text, edge + outwards * (TICK + 3), y, 42);
    }
  }
  if (isLevel) context.translate(box.x + box.width / 2, edge + 33);
  else context.translate(edge + outwards * 59, box.y + box.height / 2);
  if (!isLevel) context.rotate(-Math.PI / 2);
  context.font = TITLE_FONT;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.fillText(axisTitle(label, unit, ticks), 0, 0, isLevel ? box.width : box.height);
  context.restore();
}

/**
 * @param {Context} context
 * @param {Box} box
 */
function outline(context, { x, y, width, height }) {
  context.strokeStyle = INK;
  context.strokeRect(x - 0.5, y - 0.5, width + 1, height + 1);
}

/**
 * @param {Context} context
 * @param {Frame} frame
 */
function drawColourBar(context, { box, palette }) {
  if (isCategorical(palette.scaled)) return;
  const bar = { ...box, x: box.x + box.width + BAR_GAP, width: BAR_WIDTH };
  const gradient = context.createLinearGradient(0, bar.y + bar.height, 0, bar.y);
  palette.barColours().forEach((colour, i, all) =>
    gradient.addColorStop(i / (all.length - 1), cssColour(colour)));
  context.fillStyle = gradient;
  context.fillRect(bar.x, bar.y, bar.width, bar.height);
  outline(context, bar);
  drawAxis(context, bar, "right", palette.scale, palette.barQuantity());
}

/**
 * One line above the map, which ends in an ellipsis if there is no room for all entries.
 * @param {Context} context
 * @param {Frame} frame
 */
function drawLegend(context, { box, legend }) {
  const y = box.y - 14;
  let { x } = box;
  context.font = FONT;
  context.textBaseline = "middle";
  for (const { name, colour } of legend) {
    const width = 17 + context.measureText(name).width;
    context.fillStyle = INK;
    if (x + width > box.x + box.width) {
      context.fillText("…", x, y);
      return;
    }
    context.fillText(name, x + 17, y);
    context.fillStyle = cssColour(colour);
    context.fillRect(x, y - 5, 11, 11);
    outline(context, { x, y: y - 5, width: 11, height: 11 });
    x += width + 16;
  }
}

/**
 * @param {Context} context
 * @param {Frame} frame
 */
export function drawFrame(context, frame) {
  outline(context, frame.box);
  frame.axes.forEach((axis, k) => {
    const [low, high] = frame.edges[k].map((place) => valueAt(axis, place));
    drawAxis(context, frame.box, k ? "left" : "bottom", { low, high, isLog: axis.isLog }, axis);
  });
  drawColourBar(context, frame);
  drawLegend(context, frame);
}

/**
 * The figure as it is on the screen, with a caption below, and `scale` times as large.
 * @param {HTMLElement} figure
 * @param {Frame} frame
 * @param {HTMLCanvasElement[]} tiles
 * @param {{ caption: string, scale: number }} options
 * @returns {Promise<Blob | null>}
 */
export function pictureOf(figure, frame, tiles, { caption, scale }) {
  const place = figure.getBoundingClientRect(), { box } = frame, height = place.height + 24;
  const canvas = create("canvas", { width: scale * place.width, height: scale * height });
  const context = contextOf(canvas);
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.save();
  context.rect(scale * box.x, scale * box.y, scale * box.width, scale * box.height);
  context.clip();
  context.imageSmoothingEnabled = false;
  for (const tile of tiles) {
    const at = tile.getBoundingClientRect();
    context.drawImage(tile, Math.round(scale * (at.x - place.x)),
      Math.round(scale * (at.y - place.y)), scale * at.width, scale * at.height);
  }
  context.restore();
  context.scale(scale, scale);
  drawFrame(context, frame);
  context.fillStyle = FAINT_INK;
  context.fillText(caption, box.x, height - 12, box.width);
  return new Promise((resolve) => canvas.toBlob(resolve));
}
