/* Plays the motion of the chosen member beside the map, with its energy error. */
import { FAINT_INK, INK, element, freshContext, setText } from "./dom.js";
import { format } from "./numbers.js";
import { inWords } from "./palette.js";
import { startEntries } from "./readout.js";
import { MEMBER_COLOURS, Scene } from "./scene.js";
import { fetchMotion } from "./server.js";

/** Samples follow the integrator's steps, so one pace suits any model. */
const SAMPLES_PER_SECOND = 60;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Float64Array} errors
 * @param {number} instant
 */
function drawEnergyError(canvas, errors, instant) {
  const context = freshContext(canvas), width = canvas.clientWidth, height = canvas.clientHeight;
  const largest = errors.reduce((most, x) => Math.abs(x) > most ? Math.abs(x) : most, 0);
  const top = 18, middle = (top + height) / 2, reach = (height - top) / 2 - 3;
  const now = errors[Math.floor(instant)];
  context.fillStyle = "#d9dce3";
  context.fillRect(0, middle, width, 1);
  context.strokeStyle = MEMBER_COLOURS[0];
  errors.forEach((x, i) =>
    context.lineTo(width * i / (errors.length - 1), middle - reach * x / (largest || 1)));
  context.stroke();
  context.fillStyle = INK;
  context.fillRect(width * instant / (errors.length - 1) - 0.5, top, 1, height);
  context.fillStyle = FAINT_INK;
  context.fillText(`energy error ${Number.isFinite(now) ? format(now, 2) : ""}`, 6, 14);
  context.textAlign = "right";
  context.fillText(`largest ${format(largest, 2)}`, width - 6, 14);
}

export class Player {
  /** @param {Description} description */
  constructor(description) {
    this.description = description;
    this.panel = element("player", HTMLElement);
    this.button = element("play", HTMLButtonElement);
    this.slider = element("instant", HTMLInputElement);
    this.speed = element("speed", HTMLSelectElement);
    this.hint = element("member-hint", HTMLElement).textContent || "";
    /** @type {Scene | null} */
    this.scene = null;
    this.query = "";
    this.loading = new AbortController();
    this.frame = 0;
    this.button.onclick = () => this.frame ? this.pause() : this.play();
    this.slider.oninput = () => {
      this.pause();
      this.draw();
    };
  }

  /** @param {string} query  of the cell and the settings; or "" for no member */
  async show(query) {
    if (query === this.query) return;
    this.query = query;
    this.loading.abort();
    const { signal } = this.loading = new AbortController();
    if (this.panel.hidden) setText("member-hint", "Integrating…");
    element("save-member", HTMLAnchorElement).href = `member.yaml?${query}`;
    this.panel.ariaBusy = "true";
    const motion = query
      ? await fetchMotion(query, signal).catch((/** @type {Error} */ error) => error.message)
      : this.hint;
    if (signal.aborted) return;
    this.pause();
    this.panel.ariaBusy = "false";
    this.panel.hidden = typeof motion === "string";
    if (typeof motion === "string") setText("member-hint", motion);
    else this.begin(motion);
  }

  /** @param {Motion} motion */
  begin(motion) {
    const { axes, statuses } = this.description, [member, neighbour] = motion.members;
    const status = statuses[member.status].name;
    const isCutShort = motion.isCutShort && motion.paths[0].last === motion.samples - 1;
    const ending = motion.paths[0].last === 0 ? "It ends as soon as it starts." : "";
    const notes = [member.status > 1 ? `Its status is: ${inWords(status)}.` : ending,
      isCutShort ? "Only the first part of so long a motion is shown." : ""];
    setText("member-hint", notes.join(" ").trim());
    setText("neighbour",
      `Orange is the next cell: ${axes[0].label} + ${format(neighbour.x - member.x, 2)}.`);
    element("member-start", HTMLElement)
      .replaceChildren(...startEntries(axes, [member.x, member.y]));
    element("energy", HTMLElement).hidden = !motion.paths[0].energyErrors.some(Number.isFinite);
    this.scene = new Scene(element("scene", HTMLCanvasElement), motion);
    this.slider.max = String(Math.max(...motion.paths.map(({ last }) => last)));
    this.slider.valueAsNumber = 0;
    this.draw();
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) this.play();
  }

  play() {
    const end = Number(this.slider.max);
    let before = performance.now();
    const advance = () => {
      const now = performance.now(), seconds = Math.min(now - before, 100) / 1000;
      before = now;
      this.slider.valueAsNumber += seconds * SAMPLES_PER_SECOND * Number(this.speed.value);
      this.draw();
      if (this.slider.valueAsNumber < end) this.frame = requestAnimationFrame(advance);
      else this.pause();
    };
    if (this.slider.valueAsNumber >= end) this.slider.valueAsNumber = 0;
    this.button.textContent = "Pause";
    this.frame = requestAnimationFrame(advance);
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    this.button.textContent = "Play";
  }

  draw() {
    if (!this.scene) return;
    const instant = this.slider.valueAsNumber, { times, paths } = this.scene.motion;
    const decimals = Math.max(0, Math.ceil(-Math.log10(Math.abs(times[1] - times[0]))));
    const time = times[Math.floor(instant)].toFixed(Math.min(decimals, 20));
    this.slider.ariaValueText = `t = ${time} ${this.description.timeUnit}`;
    this.scene.draw(instant);
    this.scene.context.fillText(this.slider.ariaValueText, 6, 15);
    drawEnergyError(element("energy", HTMLCanvasElement), paths[0].energyErrors, instant);
  }
}
