/* The map's tiles, in three passes from coarse to sharp, each a Leaflet layer over the one before.
 *
 * One request is under way at a time. It lists the tiles that the view still lacks, the most urgent
 * first, and the server answers with as many as it can make quickly. A request that the view has
 * left behind is aborted, which stops its work. */
import { create } from "./dom.js";
import { fetchTiles } from "./server.js";
import { CELL_PIXELS, LEAST_ZOOM, MOST_ZOOM, blockInView, cellAt } from "./view.js";

/** A tile's side in cells, and how many levels its cells are above the finest. */
const PASSES = [{ side: 16, coarser: 3 }, { side: 32, coarser: 2 }, { side: 64, coarser: 0 }];
/** The server cannot know what a new view's cells cost, so the first request there is short. */
const MOST_REQUESTED = 128, FIRST_REQUESTED = 6;
/** A coarse request gets this long to finish, so that a dragged slider still shows something. */
const GRACE_MS = 250;

/**
 * Which numbers to show: the query of the settings, and the layers.
 * @typedef {{ query: string, layers: number[] }} Source
 *
 * @typedef {object} Tile
 * @property {Block} block
 * @property {number} zoom
 * @property {number} pass
 * @property {HTMLCanvasElement} canvas
 * @property {() => void} onLoad
 * @property {Source | null} source  of its cells
 * @property {Cells | null} cells
 * @property {Set<Category>} categories
 */

/**
 * @param {Block} a
 * @param {Block} b  of the same level or a finer one
 */
function overlap(a, b) {
  const ratio = 2 ** (b.level - a.level);
  return a.column * ratio < b.column + b.columns && (a.column + a.columns) * ratio > b.column &&
    a.row * ratio < b.row + b.rows && (a.row + a.rows) * ratio > b.row;
}

/**
 * The distance between two blocks' centres, in cells of the second.
 * @param {Block} a
 * @param {Block} b
 */
function distance(a, b) {
  const ratio = 2 ** (b.level - a.level);
  return Math.hypot((a.column + a.columns / 2) * ratio - (b.column + b.columns / 2),
    (a.row + a.rows / 2) * ratio - (b.row + b.rows / 2));
}

export class Tiles {
  /**
   * @param {L.Map} map
   * @param {Source} source
   * @param {import("./palette.js").Palette} palette
   * @param {() => void} onChange  called when tiles have come, or a request has failed
   */
  constructor(map, source, palette, onChange) {
    this.map = map;
    this.palette = palette;
    this.onChange = onChange;
    this.source = source;
    /** The tiles of an earlier source stay until the first of the new one come. */
    this.shownSource = source;
    /** @type {Map<HTMLElement, Tile>} */
    this.all = new Map();
    /** @type {{ tiles: Tile[], source: Source, began: number, abort: () => void } | null} */
    this.request = null;
    this.problem = "";
    PASSES.forEach((_, pass) => this.addPass(pass));
    map.on("move moveend", () => this.update());
  }

  /** @param {number} pass */
  addPass(pass) {
    const { side, coarser } = PASSES[pass];
    const layer = new L.GridLayer({
      tileSize: side * 2 ** coarser * CELL_PIXELS,
      zIndex: pass,
      minZoom: LEAST_ZOOM,
      maxZoom: MOST_ZOOM,
      keepBuffer: 1,
      updateInterval: 50,
      updateWhenIdle: false,
    });
    layer.createTile = ({ x, y, z }, onLoad) => {
      const canvas = create("canvas", { width: side, height: side });
      const block =
        { level: z - coarser, column: x * side, row: -(y + 1) * side, columns: side, rows: side };
      this.all.set(canvas,
        { block, zoom: z, pass, canvas, onLoad, source: null, cells: null, categories: new Set() });
      return canvas;
    };
    layer.on("loading", () => queueMicrotask(() => this.update()));
    layer.on("tileunload", ({ tile }) => this.all.delete(tile));
    layer.addTo(this.map);
  }

  /** @param {Source} source */
  setSource(source) {
    if (JSON.stringify(source) === JSON.stringify(this.source)) return;
    this.source = source;
    this.update();
  }

  /** @param {import("./palette.js").Palette} palette */
  setPalette(palette) {
    this.palette = palette;
    for (const tile of this.all.values()) this.paint(tile);
  }

  /** The tiles of the present zoom that are in view, the most urgent first. */
  inView() {
    const view = blockInView(this.map);
    return [...this.all.values()]
      .filter((tile) => tile.zoom === view.level && overlap(tile.block, view))
      .sort((a, b) => a.pass - b.pass || distance(a.block, view) - distance(b.block, view));
  }

  /** Those of them that have the present source's numbers. */
  loaded() {
    return this.inView().filter((tile) => tile.source === this.source);
  }

  wanted() {
    return this.inView().filter((tile) => tile.source !== this.source);
  }

  isOutdated() {
    return this.shownSource !== this.source;
  }

  /** How many passes are complete, and which share of the view's cells. */
  progress() {
    const count = (/** @type {Tile[]} */ tiles) =>
      tiles.reduce((sum, { block }) => sum + block.columns * block.rows, 0);
    const wanted = this.wanted(), cells = count(this.inView());
    const passes = wanted.length > 0 ? wanted[0].pass : cells > 0 ? PASSES.length : 0;
    return { passes, share: cells > 0 ? 1 - count(wanted) / cells : 0 };
  }

  /* ---- Requesting ---- */

  update() {
    const most = this.loaded().length > 0 ? MOST_REQUESTED : FIRST_REQUESTED;
    const wanted = this.wanted().slice(0, most), { request } = this;
    if (request) {
      const isUseful = request.source === this.source && request.tiles.includes(wanted[0]) &&
        wanted.includes(request.tiles[0]);
      const isInGrace = request.tiles[0].pass === 0 && request.source !== this.source &&
        performance.now() - request.began < GRACE_MS;
      if (isInGrace) setTimeout(() => this.request === request && this.update(), GRACE_MS);
      if (isUseful || isInGrace) return;
      request.abort();
      this.request = null;
    }
    if (wanted.length > 0) this.load(wanted);
  }

  /** @param {Tile[]} tiles */
  async load(tiles) {
    const { source } = this, controller = new AbortController();
    this.request = { tiles, source, began: performance.now(), abort: () => controller.abort() };
    const reply = await fetchTiles(tiles.map((tile) => tile.block), source, controller.signal)
      .catch((/** @type {Error} */ error) => error);
    if (controller.signal.aborted) return;
    this.request = null;
    this.shownSource = source;
    this.problem = reply instanceof Error ? reply.message : "";
    const arrived = reply instanceof Error ? [] : [...reply].map(([index, cells]) =>
      Object.assign(tiles[index], { source, cells }));
    // The next request goes first, so that the server works while the page paints.
    if (!this.problem || source !== this.source) this.update();
    for (const tile of arrived) {
      this.paint(tile);
      if (this.all.has(tile.canvas)) tile.onLoad();
    }
    this.hideOutdated();
    this.onChange();
  }

  /* ---- Showing ---- */

  /** @param {Tile} tile */
  paint(tile) {
    if (tile.cells && tile.source && tile.source.layers[0] === this.source.layers[0]) {
      tile.categories = this.palette.paint(tile.cells, tile.canvas);
    }
  }

  /** Leaflet keeps an earlier zoom's tiles until their own pass is replaced. They must not cover
   * finer cells of a pass below. */
  hideOutdated() {
    const { passes } = this.progress(), zoom = Math.round(this.map.getZoom());
    const complete = passes > 0 ? zoom - PASSES[passes - 1].coarser : -Infinity;
    for (const tile of this.all.values()) {
      tile.canvas.hidden = tile.source !== this.shownSource ||
        tile.zoom !== zoom && tile.block.level < complete;
    }
  }

  /**
   * The finest cell that is known at a place.
   * @param {L.LatLng} place
   * @returns {Reading | null}
   */
  readingAt(place) {
    for (const { block, cells } of this.loaded().reverse()) {
      const cell = cellAt(place, block.level);
      const i = cell.column - block.column, j = cell.row - block.row, at = j * block.columns + i;
      if (cells && i >= 0 && i < block.columns && j >= 0 && j < block.rows) {
        const start = [cells.xs[i], cells.ys[j]];
        return { cell, start, value: cells.planes[0][at], outcome: cells.outcomes[at] };
      }
    }
    return null;
  }

  /** The values that the colour scale applies to, from the coarse cells in view. */
  sample() {
    const view = blockInView(this.map), values = [];
    for (const { block, cells, pass } of this.loaded()) {
      for (let at = 0; cells && pass < PASSES.length - 1 && at < cells.outcomes.length; at++) {
        const column = block.column + at % block.columns;
        const row = block.row + Math.floor(at / block.columns);
        if (overlap({ level: block.level, column, row, columns: 1, rows: 1 }, view)) {
          values.push(cells.planes[cells.planes.length - 1][at]);
        }
      }
    }
    return values;
  }

  legend() {
    const categories = new Set(this.loaded().flatMap((tile) => [...tile.categories]));
    return [...categories].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  }

  /** The canvases that are shown, from the lowest to the topmost. */
  canvases() {
    const apart = (/** @type {Tile} */ tile) => Math.abs(tile.zoom - this.map.getZoom());
    return [...this.all.values()].filter((tile) => tile.cells && !tile.canvas.hidden)
      .sort((a, b) => a.pass - b.pass || apart(b) - apart(a)).map((tile) => tile.canvas);
  }
}
