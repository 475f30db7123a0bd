/* The controls for the colours and the parameters. */
import { isValidRange, usualScale } from "./address.js";
import { create, element } from "./dom.js";
import { clamp, format, rounded } from "./numbers.js";
import { isCategorical, layersFor } from "./palette.js";

const SLIDER_STEPS = 200;

export class ColourControls {
  /**
   * @param {Description} description
   * @param {(change: Partial<Look>) => void} onChange
   */
  constructor(description, onChange) {
    this.description = description;
    this.variable = element("variable", HTMLSelectElement);
    this.colormap = element("colormap", HTMLSelectElement);
    this.reversed = element("reversed", HTMLInputElement);
    this.log = element("log", HTMLInputElement);
    this.ends = ["low", "high"].map((id) => element(id, HTMLInputElement));
    this.fit = element("fit", HTMLButtonElement);

    this.variable.append(...description.layers.map(({ name, meaning }) =>
      create("option", { title: meaning }, name)));
    this.colormap.append(...description.colormaps.map(({ name }) => create("option", {}, name)));
    this.variable.onchange = () => onChange(usualScale(description, this.variable.selectedIndex));
    this.colormap.onchange = () => onChange({ colormap: this.colormap.selectedIndex });
    this.reversed.onchange = () => onChange({ isReversed: this.reversed.checked });
    this.log.onchange = () => onChange({ isLog: this.log.checked, range: this.typedRange() });
    this.fit.onclick = () => onChange({ range: null });
    for (const end of this.ends) {
      end.onchange = () => {
        const range = this.typedRange();
        end.setCustomValidity(range ? "" : "The low end must be below the high end" +
          (this.log.checked ? ", and above 0 on a log scale." : "."));
        if (range) onChange({ range });
        else end.reportValidity();
      };
    }
  }

  typedRange() {
    const range = this.ends.map((end) => end.valueAsNumber);
    return isValidRange(range, this.log.checked) ? range : null;
  }

  /** @param {Look} look */
  show({ layer, colormap, isReversed, isLog, range }) {
    const { layers } = this.description;
    const scaled = layers[layersFor(this.description, layer).slice(-1)[0]];
    this.variable.selectedIndex = layer;
    this.variable.title = layers[layer].meaning;
    this.colormap.selectedIndex = colormap;
    this.reversed.checked = isReversed;
    this.log.checked = isLog;
    this.ends.forEach((end, i) => {
      end.value = end.title = range ? format(range[i]).replace(/−/g, "-") : "";
      end.setCustomValidity("");
    });
    this.colormap.disabled = this.reversed.disabled = isCategorical(layers[layer]);
    for (const control of [this.log, this.fit, ...this.ends]) {
      control.disabled = isCategorical(scaled);
    }
  }
}

/**
 * The value at a share of the slider's way, with no more digits than its steps call for.
 * @param {Slider} slider
 * @param {number} share
 */
function valueAlong({ from, to, isLog }, share) {
  const at = (/** @type {number} */ s) => isLog ? from * (to / from) ** s : from + s * (to - from);
  const value = at(share), step = Math.abs(at(share + 1 / SLIDER_STEPS) - value);
  if (Math.abs(value) < step / 4) return 0;
  return rounded(value, 1.01 + Math.log10(Math.abs(value) / step));
}

/**
 * @param {Slider} slider
 * @param {number} value
 */
function shareAt({ from, to, isLog }, value) {
  const share = isLog ? Math.log(value / from) / Math.log(to / from) : (value - from) / (to - from);
  return clamp(share || 0, 0, 1);
}

export class SettingControls {
  /**
   * @param {Description} description
   * @param {(change: Partial<Settings>) => void} onChange
   */
  constructor(description, onChange) {
    /** @type {number[]} */
    this.values = [];
    this.mask = element("mask", HTMLInputElement);
    this.mask.onchange = () => onChange({ verifies: this.mask.checked });
    element("mask-field", HTMLElement).hidden = !description.canVerify;
    element("reset", HTMLButtonElement).onclick = () =>
      onChange({ values: description.sliders.map(({ value }) => value) });

    this.rows = description.sliders.map((slider, index) => {
      const set = (/** @type {number} */ value) => onChange({
        values: this.values.map((old, i) => i === index && Number.isFinite(value) ? value : old),
      });
      const id = `slider-${index}`, ariaLabel = slider.label;
      const range = create("input", { type: "range", max: String(SLIDER_STEPS), id });
      const typed = create("input", { type: "number", step: "any", name: slider.name, ariaLabel });
      range.oninput = () => set(valueAlong(slider, range.valueAsNumber / SLIDER_STEPS));
      typed.onchange = () => set(typed.valueAsNumber);
      element("sliders", HTMLElement).append(
        create("label", { htmlFor: id, title: slider.name }, slider.label), range, typed);
      return { slider, range, typed };
    });
  }

  /** @param {Settings} settings */
  show({ values, verifies }) {
    this.values = values;
    this.mask.checked = verifies;
    this.rows.forEach(({ slider, range, typed }, i) => {
      range.valueAsNumber = Math.round(SLIDER_STEPS * shareAt(slider, values[i]));
      typed.value = range.ariaValueText = String(values[i]);
    });
  }
}
