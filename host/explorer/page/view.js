/* The geometry of the map. Leaflet's longitude and latitude are the places along the two axes, in
 * cells of level 0. At zoom Z, the finest cells that are shown have the level Z. */
import { clamp } from "./numbers.js";

/** The side of a finest cell, in CSS pixels. A laptop's view then has about 400,000 cells. */
export const CELL_PIXELS = 1.25;
export const LEAST_ZOOM = -6, MOST_ZOOM = 96;
/** In units of the last place of a start: the cell at which to warn, and the smallest of all. */
const WARNING_ULPS = 128, LEAST_ULPS = 16;

/** @param {HTMLElement} container */
export function createMap(container) {
  const transformation = new L.Transformation(CELL_PIXELS, 0, -CELL_PIXELS, 0);
  return L.map(container, {
    crs: { ...L.CRS.Simple, transformation },
    minZoom: LEAST_ZOOM,
    maxZoom: MOST_ZOOM,
    attributionControl: false,
    fadeAnimation: false,
    wheelPxPerZoomLevel: 120,
  });
}

/**
 * @param {L.Map} map
 * @returns {View}
 */
export function viewOf(map) {
  const centre = map.getCenter();
  return { x: centre.lng, y: centre.lat, zoom: Math.round(map.getZoom()) };
}

/**
 * The closest view that holds the study's own range, or all but a tenth of it.
 * @param {L.Map} map
 * @param {Axis[]} axes
 * @returns {View}
 */
export function wholeView(map, axes) {
  const size = map.getSize();
  const [x, y] = axes.map((axis) => (axis.from + axis.to) / 2 / 2 ** axis.exponent);
  const [width, height] = axes.map((axis) => (axis.to - axis.from) / 2 ** axis.exponent);
  const room = Math.min(size.x / width, size.y / height) / CELL_PIXELS;
  return { x, y, zoom: clamp(Math.floor(Math.log2(1.1 * room)), 0, MOST_ZOOM) };
}

/**
 * The two ends of the view along each axis, in cells of level 0.
 * @param {L.Map} map
 */
export function edgesOf(map) {
  const { lng, lat } = map.getCenter(), size = map.getSize();
  const half = 0.5 / CELL_PIXELS / 2 ** map.getZoom();
  return [[lng - size.x * half, lng + size.x * half], [lat - size.y * half, lat + size.y * half]];
}

/**
 * The finest cells that the view shows, wholly or in part.
 * @param {L.Map} map
 * @returns {Block}
 */
export function blockInView(map) {
  const level = viewOf(map).zoom, edges = edgesOf(map);
  const [column, row] = edges.map(([low]) => Math.floor(low * 2 ** level));
  const [right, top] = edges.map(([, high]) => Math.ceil(high * 2 ** level));
  return { level, column, row, columns: right - column, rows: top - row };
}

/**
 * @param {L.LatLng} place
 * @param {number} level
 * @returns {Cell}
 */
export function cellAt({ lng, lat }, level) {
  return { level, column: Math.floor(lng * 2 ** level), row: Math.floor(lat * 2 ** level) };
}

/**
 * @param {Cell} cell
 * @returns {L.LatLng}
 */
export function centreOf({ level, column, row }) {
  return { lng: (column + 0.5) / 2 ** level, lat: (row + 0.5) / 2 ** level };
}

/**
 * The quantity's value at a place along its axis.
 * @param {Axis} axis
 * @param {number} place
 */
export function valueAt(axis, place) {
  const u = place * 2 ** axis.exponent;
  return axis.isLog ? Math.exp(u) : u;
}

/**
 * How many units of the last place lie between the starts of neighbouring cells, at the least. On a
 * logarithmic axis, a difference in u is a relative difference in the value.
 * @param {Description} description
 * @param {View} view
 */
function ulpsPerCell({ axes, epsilon }, { x, y, zoom }) {
  const sizes = [x, y].map((place, k) =>
    Math.max(Math.abs(place), axes[k].isLog ? 2 ** -axes[k].exponent : 0));
  return 2 ** -zoom / (epsilon * Math.max(...sizes));
}

/**
 * @param {Description} description
 * @param {View} view
 */
export function deepestZoom(description, view) {
  const further = Math.floor(Math.log2(ulpsPerCell(description, view) / LEAST_ULPS));
  return clamp(view.zoom + further, 0, MOST_ZOOM);
}

/**
 * What to tell the user about the limit of the numbers; or "" while it is far off.
 * @param {Description} description
 * @param {View} view
 */
export function limitNotice(description, view) {
  const ulps = ulpsPerCell(description, view), precision = `${description.precision} precision`;
  const apart = `neighbouring cells start only about ${Math.round(ulps)} rounding errors apart`;
  if (view.zoom >= MOST_ZOOM) return "This is the limit of the zoom.";
  if (view.zoom >= deepestZoom(description, view)) {
    return `This is the limit of ${precision}: ${apart}.`;
  }
  return ulps < WARNING_ULPS ? `Near the limit of ${precision}: ${apart}.` : "";
}
