/* Holds the page's state, and passes each change of it to the map, the controls and the address. */
import { fragmentOf, readAddress } from "./address.js";
import { ColourControls, SettingControls } from "./controls.js";
import { download, element, freshContext, setText } from "./dom.js";
import { drawFrame, pictureOf } from "./frame.js";
import { format } from "./numbers.js";
import { Palette, layersFor, mainLayer } from "./palette.js";
import { Player } from "./player.js";
import { readingEntries } from "./readout.js";
import { cellsQuery, listOf, request, settingsQuery } from "./server.js";
import { Tiles } from "./tiles.js";
import {
  CELL_PIXELS, blockInView, cellAt, centreOf, createMap, deepestZoom, edgesOf, limitNotice, viewOf,
  wholeView,
} from "./view.js";

/** Browsers refuse an address that changes very often. */
const ADDRESS_DELAY_MS = 150;

/** @param {Error} error */
function report(error) {
  setText("problem", error.message);
}

class Explorer {
  /** @param {Description} description */
  constructor(description) {
    this.description = description;
    this.state = readAddress(description, location.hash);
    this.map = createMap(element("map", HTMLElement));
    const icon = L.divIcon({ className: "ring", iconSize: 18 });
    this.ring = L.marker([0, 0], { icon, interactive: false, keyboard: false });
    this.player = new Player(description);
    this.colourControls = new ColourControls(description, (change) => this.changeLook(change));
    this.settingControls =
      new SettingControls(description, (change) => this.changeSettings(change));
    /** @type {L.LatLng | null} Where the mouse is; without it, the centre is read. */
    this.pointer = null;
    /** @type {number[] | null} The latest range that was fitted, and not given. */
    this.fittedRange = null;
    this.addressTimer = 0;
    this.goTo(this.state.view);
    this.tiles = new Tiles(this.map, this.source(), this.palette(), () => this.onTiles());
    this.listen();
    this.showState();
  }

  listen() {
    const { map } = this;
    map.on("move resize", () => this.showView());
    map.on("moveend", () => this.onMoveEnd());
    map.on("mousemove", ({ latlng }) => this.pointAt(latlng));
    map.on("mouseout", () => this.pointAt(null));
    map.on("click", ({ latlng }) => this.choose(latlng));
    map.on("keydown", ({ originalEvent }) => this.onKey(originalEvent));
    addEventListener("hashchange", () => {
      this.state = readAddress(this.description, location.hash);
      this.goTo(this.state.view);
      this.showState();
    });
    element("home", HTMLElement).onclick = () => this.goTo(null);
    element("share", HTMLElement).onclick = () => this.copyAddress().catch(report);
    element("save-study", HTMLElement).onclick = () => this.saveStudy().catch(report);
    element("save-picture", HTMLElement).onclick = () => this.savePicture().catch(report);
  }

  /* ---- What follows from the state ---- */

  source() {
    const { description, state: { settings, look } } = this;
    const query = settingsQuery(description, settings);
    return { query, layers: layersFor(description, look.layer) };
  }

  palette() {
    return new Palette(this.description, this.state.look, this.state.settings.verifies);
  }

  /** @returns {import("./frame.js").Frame} */
  frame() {
    const { offsetLeft: x, offsetTop: y, offsetWidth: width, offsetHeight: height } =
      this.map.getContainer();
    return {
      box: { x, y, width, height },
      axes: this.description.axes,
      edges: edgesOf(this.map),
      palette: this.tiles.palette,
      legend: this.tiles.legend(),
    };
  }

  /* ---- Changes ---- */

  /** @param {View | null} view  null for the whole map */
  goTo(view) {
    const target = this.state.view = view || wholeView(this.map, this.description.axes);
    this.map.setMaxZoom(Infinity);
    this.map.setView([target.y, target.x], target.zoom, { animate: false });
    this.map.setMaxZoom(deepestZoom(this.description, target));
  }

  onMoveEnd() {
    const view = this.state.view = viewOf(this.map);
    this.map.setMaxZoom(Math.max(deepestZoom(this.description, view), view.zoom));
    this.tiles.hideOutdated();
    this.showView();
    this.writeAddressSoon();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { map } = this;
    this.pointAt(null);
    if (event.target !== map.getContainer() || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") this.choose(map.getCenter());
    if (event.key === "+" || event.key === "-") {
      event.stopPropagation(); // Leaflet would take the Shift that types a + for a triple step
      map.setZoom(map.getZoom() + (event.key === "+" ? 1 : -1));
    }
  }

  /** @param {Partial<Look>} change */
  changeLook(change) {
    Object.assign(this.state.look, change);
    this.showState();
  }

  /**
   * Another time limit gives event times another range.
   * @param {Partial<Settings>} change
   */
  changeSettings(change) {
    const { settings, look } = this.state;
    const changesTime = change.values && change.values[0] !== settings.values[0];
    const isFitted = look.range === this.fittedRange;
    if (changesTime && isFitted && this.tiles.palette.scaled.kind === "time") look.range = null;
    Object.assign(settings, change);
    this.showState();
  }

  /** @param {L.LatLng | null} place */
  pointAt(place) {
    this.pointer = place;
    this.map.getContainer().classList.toggle("has-pointer", place !== null);
    this.showReading();
  }

  /**
   * The member is that of the cell whose colour is on the screen.
   * @param {L.LatLng} place
   */
  choose(place) {
    const reading = this.tiles.readingAt(place);
    this.state.member = reading ? reading.cell : cellAt(place, viewOf(this.map).zoom);
    this.showMember();
    this.writeAddressSoon();
  }

  onTiles() {
    setText("problem", this.tiles.problem);
    if (this.fitRange()) {
      this.tiles.setPalette(this.palette());
      this.colourControls.show(this.state.look);
      this.writeAddressSoon();
    }
    this.showView();
  }

  /** Fits a missing range, once the coarse pass is there. Returns whether it did. */
  fitRange() {
    const { look } = this.state;
    if (look.range || this.tiles.progress().passes === 0) return false;
    look.range = this.fittedRange = this.palette().rangeFor(this.tiles.sample());
    return look.range !== null;
  }

  /* ---- Showing ---- */

  showState() {
    const { look, settings } = this.state, before = this.tiles.palette;
    this.tiles.setSource(this.source());
    this.fitRange();
    const palette = this.palette();
    if (!look.range && before.layer === palette.layer) palette.scale = before.scale;
    this.tiles.setPalette(palette);
    this.colourControls.show(look);
    this.settingControls.show(settings);
    this.showMember();
    this.showView();
    this.writeAddressSoon();
  }

  showMember() {
    const { member, settings } = this.state;
    if (member) this.ring.setLatLng(centreOf(member)).addTo(this.map);
    else this.ring.remove();
    const query = settingsQuery(this.description, { ...settings, verifies: false });
    this.player.show(member ? `${query}&${cellsQuery([{ ...member, columns: 1, rows: 1 }])}` : "");
  }

  showView() {
    const { description, map } = this, view = viewOf(map);
    const { passes, share } = this.tiles.progress();
    const factor = 2 ** (view.zoom - wholeView(map, description.axes).zoom);
    const canvas = element("frame", HTMLCanvasElement), frame = this.frame();
    drawFrame(freshContext(canvas), frame);
    canvas.ariaLabel = `Legend: ${frame.legend.map(({ name }) => name).join(", ")}`;
    setText("limit", limitNotice(description, view));
    setText("magnification", `× ${format(factor, factor < 1e6 ? 6 : 2)}`);
    element("progress", HTMLProgressElement).value = share;
    element("save-picture", HTMLButtonElement).disabled = passes === 0;
    map.getContainer().dataset.passes = String(passes);
    map.getContainer().classList.toggle("is-outdated", this.tiles.isOutdated());
    this.showReading();
  }

  showReading() {
    const { description } = this, layer = description.layers[this.state.look.layer];
    const reading = this.tiles.readingAt(this.pointer || this.map.getCenter());
    element("readout", HTMLElement)
      .replaceChildren(...reading ? readingEntries(description, layer, reading) : []);
  }

  /* ---- Sharing ---- */

  writeAddress() {
    history.replaceState(null, "", fragmentOf(this.description, this.state));
  }

  writeAddressSoon() {
    clearTimeout(this.addressTimer);
    this.addressTimer = setTimeout(() => this.writeAddress(), ADDRESS_DELAY_MS);
  }

  async copyAddress() {
    this.writeAddress();
    await navigator.clipboard.writeText(location.href);
    setText("share", "Copied");
    setTimeout(() => setText("share", "Copy link"), 1500);
  }

  /** A study's range applies to its main variable alone. */
  async saveStudy() {
    const { layer, colormap, isReversed, isLog, range } = this.state.look;
    const hasRange = layer === mainLayer(this.description);
    const query = [this.source().query, cellsQuery([blockInView(this.map)]),
      `colours=${listOf([colormap, Number(isReversed)])}`,
      `range=${listOf(range && hasRange ? [...range, Number(isLog)] : [])}`];
    download(await (await request(`view.yaml?${query.join("&")}`)).blob(), "view.yaml");
  }

  async savePicture() {
    const { title, sliders } = this.description, { values } = this.state.settings;
    const stated = sliders.flatMap(({ label, value }, i) =>
      i === 0 || values[i] !== value ? [`${label} = ${format(values[i])}`] : []);
    const picture = await pictureOf(element("figure", HTMLElement), this.frame(),
      this.tiles.canvases(), { caption: [title, ...stated].join(", "), scale: 2 / CELL_PIXELS });
    if (picture) download(picture, "view.png");
  }
}

async function start() {
  /** @type {Description} */
  const description = await (await request("description")).json();
  const { title, study, precision, device } = description;
  document.title = `${title} – pendula`;
  setText("title", title);
  setText("about", `${study}, in ${precision} precision, on ${device}`);
  new Explorer(description);
}

start().catch(report);
