/** What the server says about the map. host/explorer/description.c writes it. */
interface Description {
  title: string;
  study: string;
  device: string;
  precision: string;
  epsilon: number;
  timeUnit: string;
  startTime: number;
  canVerify: boolean;
  axes: Axis[];
  /** That of the time comes first. */
  sliders: Slider[];
  layers: Layer[];
  statuses: { name: string; colour: number }[];
  failures: string[];
  colormaps: { name: string; colours: number[] }[];
  distinctColours: number[];
  /** From here on, the study's own options for its main picture. */
  colormap: string;
  isLog?: boolean;
  low?: number;
  high?: number;
}

/** `from` and `to` are in u: the quantity itself, or its logarithm. See host/explorer/lattice.h. */
interface Axis {
  name: string;
  label: string;
  unit: string;
  exponent: number;
  isLog: boolean;
  from: number;
  to: number;
}

interface Slider {
  name: string;
  label: string;
  value: number;
  from: number;
  to: number;
  isLog: boolean;
}

/** A variable that the map can show. A "size" spans many decades. */
interface Layer {
  name: string;
  label: string;
  meaning: string;
  unit: string;
  kind: "code" | "attractor" | "time" | "size" | "number";
  codes: string[];
}

/** The centre, in cells of level 0, and the level of the finest cells that are shown. */
interface View {
  x: number;
  y: number;
  zoom: number;
}

/** The controls that change the numbers. */
interface Settings {
  values: number[];
  verifies: boolean;
}

/** The controls that change only the colours. A range of null is still to be fitted. */
interface Look {
  layer: number;
  colormap: number;
  isReversed: boolean;
  isLog: boolean;
  range: number[] | null;
}

interface Cell {
  level: number;
  column: number;
  row: number;
}

/** A rectangle of cells, from its lower left one. */
interface Block extends Cell {
  columns: number;
  rows: number;
}

/** All that the address holds. */
interface State {
  view: View | null;
  settings: Settings;
  look: Look;
  member: Cell | null;
}

/** A block's numbers, row by row from the bottom. `planes` has one array for each layer asked. */
interface Cells {
  xs: Float64Array;
  ys: Float64Array;
  planes: Float64Array[];
  outcomes: Uint16Array;
}

interface Reading {
  cell: Cell;
  start: number[];
  value: number;
  outcome: number;
}

/** An entry of the legend. Colours are 0xRRGGBB. */
interface Category {
  name: string;
  colour: number;
}

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A part of a model's drawing, with `size` numbers in each sample. */
interface Shape {
  kind: "wall" | "polygon" | "curve" | "links" | "body" | "mass";
  size: number;
  moves: boolean;
  isScenery: boolean;
}

interface MotionHeader {
  samples: number;
  isCutShort: boolean;
  isInSpace: boolean;
  across: string;
  up: string;
  elements: Shape[];
  members: { x: number; y: number; status: number }[];
}

interface Path {
  energyErrors: Float64Array;
  trace: Float64Array;
  followed: Float64Array;
  shapes: Float64Array[];
  /** The last sample before the member left by an exit, or failed. */
  last: number;
}

/** A member's motion and its neighbour's. See host/explorer/motion.h. */
interface Motion extends MotionHeader {
  times: Float64Array;
  paths: Path[];
}
