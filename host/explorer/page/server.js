/* The requests to the server, and the layout of its replies. Addresses are relative, and so they
 * carry the token. */

const TOO_MANY_REQUESTS = 429;

/**
 * @param {string} address
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
export async function request(address, signal) {
  const response = await fetch(address, { signal }).catch(() => {
    throw new Error("the explorer does not answer; is 'pendula explore' still running?");
  });
  if (response.status === TOO_MANY_REQUESTS) {
    await new Promise((resolve) => setTimeout(resolve, 200));
    return request(address, signal);
  }
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {number[]} numbers */
export function listOf(numbers) {
  return numbers.join(",").replace(/\+/g, ""); // the + of an exponent would be read as a space
}

/**
 * @param {Description} description
 * @param {Settings} settings
 */
export function settingsQuery(description, { values, verifies }) {
  const moved = values.flatMap((x, i) => x === description.sliders[i].value ? [] : [i, x]);
  return `sliders=${listOf(moved)}&verify=${Number(verifies)}`;
}

/** @param {Block[]} blocks */
export function cellsQuery(blocks) {
  return `cells=${listOf(blocks.flatMap((b) => [b.level, b.column, b.row, b.columns, b.rows]))}`;
}

/** Reads arrays in turn. Each begins at a multiple of 8 bytes. */
class Reader {
  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    this.buffer = buffer;
    this.at = 0;
  }

  /**
   * Copies, so that one tile does not keep its whole reply in memory.
   * @param {number} count
   */
  bytes(count) {
    const bytes = this.buffer.slice(this.at, this.at + count);
    this.at += 8 * Math.ceil(count / 8);
    return bytes;
  }

  /** @param {number} count */
  doubles(count) {
    return new Float64Array(this.bytes(8 * count));
  }
}

/**
 * Gets some of the blocks, by their indices. See host/explorer/map.h.
 * @param {Block[]} blocks  the most urgent first
 * @param {{ query: string, layers: number[] }} source
 * @param {AbortSignal} signal
 * @returns {Promise<Map<number, Cells>>}
 */
export async function fetchTiles(blocks, { query, layers }, signal) {
  const address = `tiles?${query}&layers=${listOf(layers)}&${cellsQuery(blocks)}`;
  const reader = new Reader(await (await request(address, signal)).arrayBuffer());
  const tiles = new Map();
  while (reader.at < reader.buffer.byteLength) {
    const [index] = reader.doubles(1), { columns, rows } = blocks[index];
    tiles.set(index, {
      xs: reader.doubles(columns),
      ys: reader.doubles(rows),
      planes: layers.map(() => reader.doubles(columns * rows)),
      outcomes: new Uint16Array(reader.bytes(2 * columns * rows)),
    });
  }
  return tiles;
}

/**
 * Unpacks a cell's outcome. See host/explorer/map.h.
 * @param {number} outcome
 */
export function partsOf(outcome) {
  return { status: outcome & 0xf, failure: outcome >> 4 & 0xff, isUntrusted: outcome >> 12 > 0 };
}

/**
 * @param {string} query
 * @param {AbortSignal} signal
 * @returns {Promise<Motion>}
 */
export async function fetchMotion(query, signal) {
  const reader = new Reader(await (await request(`motion?${query}`, signal)).arrayBuffer());
  /** @type {MotionHeader} */
  const header = JSON.parse(new TextDecoder().decode(reader.bytes(reader.doubles(1)[0])));
  const { samples } = header, times = reader.doubles(samples);
  const paths = header.members.map(() => {
    const energyErrors = reader.doubles(samples);
    const trace = reader.doubles(2 * samples), followed = reader.doubles(2 * samples);
    const shapes = header.elements.map((e) => reader.doubles(e.size * (e.moves ? samples : 1)));
    let last = samples - 1;
    while (last > 0 && !Number.isFinite(trace[2 * last] + trace[2 * last + 1])) last--;
    return { energyErrors, trace, followed, shapes, last };
  });
  return { ...header, times, paths };
}
