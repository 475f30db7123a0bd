/* Numbers as text, and the ticks of an axis. */

/**
 * @param {number} x
 * @param {number} low
 * @param {number} high
 */
export function clamp(x, low, high) {
  return Math.min(Math.max(x, low), high);
}

/**
 * @param {number} x
 * @param {number} digits  significant ones
 */
export function rounded(x, digits) {
  return Number(x.toPrecision(clamp(Math.ceil(digits), 1, 17)));
}

/**
 * @param {number} x
 * @param {number} digits  significant ones; by default as many as read back exactly
 */
export function format(x, digits = 17) {
  const short = rounded(x, digits), size = Math.abs(short);
  const text = size > 0 && (size < 1e-3 || size >= 1e6) ? short.toExponential() : String(short);
  return text.replace("e+", "e").replace(/-/g, "−");
}

/** @param {number} power */
export function powerOfTen(power) {
  return "10" + String(power).replace(/./g, (c) => "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"["-0123456789".indexOf(c)]);
}

/** @typedef {{ low: number, high: number, isLog: boolean }} Scale */

/**
 * The place of a value on a scale: 0 at its low end and 1 at its high end.
 * @param {Scale} scale
 * @param {number} value
 */
export function fractionAlong({ low, high, isLog }, value) {
  if (!isLog) return (value - low) / (high - low);
  return value > 0 ? Math.log(value / low) / Math.log(high / low) : -Infinity;
}

/**
 * A tick's value is `offset` plus its text times 10^`power`.
 * @typedef {{ marks: { fraction: number, text: string }[], offset: number, power: number }} Ticks
 */

/**
 * @param {Scale} scale
 * @param {number} most
 * @returns {Ticks}
 */
function decadeTicks(scale, most) {
  const first = Math.log10(scale.low), last = Math.log10(scale.high);
  const step = Math.ceil((last - first) / most), marks = [];
  const multiples = last - first < Math.max(0.45 * most, 2) ? [1, 2, 5] : [1];
  for (let power = step * Math.floor(first / step); power <= last; power += step) {
    for (const multiple of multiples) {
      const value = multiple * 10 ** power, fraction = fractionAlong(scale, value);
      const text = multiples.length > 1 || Math.abs(power) < 4 && first > -4 && last < 4
        ? format(value, 1)
        : powerOfTen(power);
      if (fraction > -1e-9 && fraction < 1 + 1e-9) marks.push({ fraction, text });
    }
  }
  return { marks, offset: 0, power: 0 };
}

/**
 * On a deep zoom, the digits that all ticks share become the offset.
 * @param {Scale} scale
 * @param {number} most  about how many ticks there is room for
 * @returns {Ticks}
 */
export function ticksOf(scale, most) {
  const { low, high } = scale, span = high - low;
  if (!(span > 0 && span < Infinity) || scale.isLog && !(low > 0 && high / low < Infinity)) {
    return { marks: [], offset: 0, power: 0 };
  }
  if (scale.isLog && high / low >= 10) return decadeTicks(scale, most);
  const decade = Math.floor(Math.log10(span / most));
  const step = 10 ** decade * ([1, 2, 5].find((m) => m * 10 ** decade >= span / most) || 10);
  const middle = low + span / 2, shared = Math.log10(Math.abs(middle) / span);
  const offset = shared > 2.5 ? rounded(middle, shared + 1) : 0;
  const size = Math.floor(Math.log10(Math.max(Math.abs(low - offset), Math.abs(high - offset))));
  const power = size < -2 || size > 3 ? size : 0, marks = [];
  for (let i = Math.ceil((low - offset) / step); i * step <= high - offset; i++) {
    const fraction = fractionAlong(scale, offset + i * step);
    marks.push({ fraction, text: format(i * step / 10 ** power, 8) });
  }
  return { marks, offset, power };
}

/**
 * Such as "q1 − 2 (×10⁻⁸ rad)".
 * @param {string} label
 * @param {string} unit
 * @param {Ticks} ticks
 */
export function axisTitle(label, unit, { offset, power }) {
  const shift = offset === 0 ? "" : ` ${offset > 0 ? "−" : "+"} ${format(Math.abs(offset))}`;
  const units = [power === 0 ? "" : `×${powerOfTen(power)}`, unit].join(" ").trim();
  return label + shift + (units ? ` (${units})` : "");
}
