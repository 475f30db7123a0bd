/* Draws a member and its neighbour at one instant: the model's drawing, and the traces. An instant
 * is a sample's index, which may be fractional. */
import { FAINT_INK, freshContext } from "./dom.js";

/** The member's, and its neighbour's. */
export const MEMBER_COLOURS = ["#0072b2", "#e69f00"];
const SCENERY_INK = "#505050", SCENERY_FILL = "#e6e6e6";
const MARGIN = 14, TRAIL_SAMPLES = 150, LARGEST_BOB = 7, LEAST_BOB = 2.5;

/**
 * The `size` numbers that a series has at an instant. One that does not move has a single sample.
 * @param {Float64Array} series
 * @param {number} size
 * @param {number} instant
 */
function numbersAt(series, size, instant) {
  const last = series.length / size - 1, i = Math.min(Math.floor(instant), last);
  const share = i < last ? instant - i : 0;
  return series.slice(i * size, (i + 1) * size)
    .map((x, k) => share > 0 ? x + share * (series[(i + 1) * size + k] - x) : x);
}

/** @param {Shape} shape */
function pointsIn({ kind, size }) {
  return kind === "wall" || kind === "body" || kind === "mass" ? 1 : size / 2;
}

/**
 * The least and greatest x and y over the whole motion, from the point that the view follows.
 * Scenery may leave a view that follows a body.
 * @param {Motion} motion
 */
function extentOf({ paths, elements }) {
  const low = [Infinity, Infinity], high = [-Infinity, -Infinity];
  const { followed } = paths[0], follows = followed.some((x) => x !== 0);
  for (const { trace, shapes, last } of paths) {
    for (let i = 0; i <= last; i++) {
      const add = (/** @type {Float64Array} */ values, /** @type {number} */ at) => {
        for (let k = 0; k < 2; k++) {
          const x = values[at + k] - followed[2 * i + k];
          if (x < low[k]) low[k] = x;
          if (x > high[k]) high[k] = x;
        }
      };
      add(trace, 2 * i);
      elements.forEach((shape, e) => {
        if (shape.isScenery && (follows || i > 0 && !shape.moves)) return;
        const first = shape.moves ? i * shape.size : 0;
        for (let point = 0; point < pointsIn(shape); point++) add(shapes[e], first + 2 * point);
      });
    }
  }
  return { low, high };
}

export class Scene {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Motion} motion
   */
  constructor(canvas, motion) {
    this.canvas = canvas;
    this.context = freshContext(canvas);
    this.motion = motion;
    this.extent = extentOf(motion);
    /** The model's point at the canvas's centre, and the pixels in a unit of each axis. */
    this.centre = [0, 0];
    this.scales = [1, 1];
    this.greatestMass = Math.max(...motion.elements.map(({ kind }, e) =>
      kind === "mass" ? motion.paths[0].shapes[e][2] : 0));
  }

  /**
   * @param {ArrayLike<number>} values
   * @param {number} at  the index of x, which y follows
   * @returns {[number, number]}
   */
  onCanvas(values, at) {
    return [this.canvas.clientWidth / 2 + (values[at] - this.centre[0]) * this.scales[0],
      this.canvas.clientHeight / 2 - (values[at + 1] - this.centre[1]) * this.scales[1]];
  }

  /**
   * @param {Float64Array} points
   * @param {number} width
   * @param {number} opacity
   */
  polyline(points, width, opacity) {
    const { context } = this, [x0, y0] = this.onCanvas(this.centre, 0);
    context.beginPath();
    for (let at = 0; at < points.length; at += 2) {
      context.lineTo(x0 + (points[at] - this.centre[0]) * this.scales[0],
        y0 - (points[at + 1] - this.centre[1]) * this.scales[1]);
    }
    Object.assign(context, { lineWidth: width, globalAlpha: opacity }).stroke();
    context.globalAlpha = 1;
  }

  /**
   * @param {ArrayLike<number>} centre
   * @param {number} radius  in pixels
   */
  disc(centre, radius) {
    this.context.beginPath();
    this.context.arc(...this.onCanvas(centre, 0), radius, 0, 2 * Math.PI);
    this.context.fill();
  }

  /**
   * A line from a point, at an angle.
   * @param {Float64Array} point
   * @param {number} angle
   * @param {number[]} ends  its distances from the point, in pixels
   */
  ray(point, angle, ends) {
    const [dx, dy] = [Math.cos(angle) / this.scales[0], Math.sin(angle) / this.scales[1]];
    this.polyline(Float64Array.from(ends.flatMap((r) => [point[0] + r * dx, point[1] + r * dy])),
      1.6, 1);
  }

  /**
   * @param {Shape} shape
   * @param {Float64Array} values
   */
  drawShape({ kind, isScenery }, values) {
    if (kind === "mass") {
      const radius = LARGEST_BOB * Math.cbrt(values[2] / this.greatestMass);
      this.disc(values, Math.max(radius, LEAST_BOB));
    } else if (kind === "wall") { // a point, and the normal
      this.ray(values, Math.atan2(values[2], -values[3]), [-2000, 2000]);
    } else if (kind === "body") { // its centre, and its angle
      this.ray(values, values[2], [0, 16]);
      this.disc(values, 3);
    } else if (kind === "polygon") {
      this.polyline(Float64Array.of(...values, values[0], values[1]), isScenery ? 1.6 : 2.4, 1);
      this.context.save();
      Object.assign(this.context, isScenery ? { fillStyle: SCENERY_FILL } : { globalAlpha: 0.06 });
      this.context.fill();
      this.context.restore();
    } else {
      this.polyline(values, isScenery ? 1.6 : 2.4, 1);
    }
  }

  /**
   * @param {Path} path
   * @param {number} instant
   * @param {boolean} scenery  whether to draw the scenery, or all else
   */
  drawShapes({ shapes, last }, instant, scenery) {
    this.motion.elements.forEach((shape, e) => {
      if (shape.isScenery === scenery) {
        this.drawShape(shape, numbersAt(shapes[e], shape.size, Math.min(instant, last)));
      }
    });
  }

  /** @param {number} instant */
  draw(instant) {
    const { canvas, motion: { paths, isInSpace, across, up }, extent: { low, high } } = this;
    const context = this.context = freshContext(canvas);
    const followed = numbersAt(paths[0].followed, 2, Math.min(instant, paths[0].last));
    this.centre = low.map((x, k) => (x + high[k]) / 2 + followed[k]);
    this.scales = [canvas.clientWidth, canvas.clientHeight].map((pixels, k) =>
      (pixels - 2 * MARGIN) / (high[k] - low[k] || 1e-9));
    if (isInSpace || this.motion.elements.length > 0) this.scales.fill(Math.min(...this.scales));
    context.lineCap = context.lineJoin = "round";
    context.strokeStyle = context.fillStyle = SCENERY_INK;
    this.drawShapes(paths[0], instant, true);
    for (const m of [1, 0]) {
      const { trace, last } = paths[m], now = Math.min(instant, last), end = Math.floor(now) + 1;
      context.strokeStyle = context.fillStyle = MEMBER_COLOURS[m];
      if (m === 0) this.polyline(trace.subarray(0, 2 * end), 0.7, 0.22);
      this.polyline(trace.subarray(2 * Math.max(end - TRAIL_SAMPLES, 0), 2 * end), 1.2, 0.6);
      this.drawShapes(paths[m], instant, false);
      this.disc(numbersAt(trace, 2, now), 3);
    }
    context.fillStyle = FAINT_INK;
    if (!isInSpace) context.fillText(`${up} against ${across}`, 6, canvas.clientHeight - 6);
  }
}
