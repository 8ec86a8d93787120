// The slider's position runs over the frames of a path. A frame sits at position i or, where `edges` is
// given, spans i to i + 1. A user's text is only ever set as textContent or as an attribute.

const MOST_ROWS = 8, MOST_COLUMNS = 3, ROW_HEIGHT = 20, KEPT_WIDTH = 56, SETTLE_MS = 150;
const LEAVING = ["pointerdown", "focusin"];
const sliders = new WeakMap();

export default function ({ parentElement, data, setStateValue }) {
  if (!sliders.has(parentElement)) sliders.set(parentElement, new Slider(parentElement));
  const slider = sliders.get(parentElement);
  slider.update(data, setStateValue);
  return () => slider.sleep();
}

const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const short = (x, digits = 3) => {
  const rounded = Number(x.toPrecision(digits));
  return rounded && rounded < 1e-4 ? rounded.toExponential() : String(rounded);
};

function element(tag, className, parent, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Between values of the knob, frames and positions.
class Scale {
  constructor({ frames, edges, knob, open }) {
    Object.assign(this, { edges, knob, open, knobs: frames.map((frame) => frame.knob) });
    this.last = frames.length - 1;
    this.end = edges ? frames.length : this.last;
  }

  frameOf(value) {
    const { edges, knobs, knob, last } = this;
    // An edge belongs to the simpler of its two models.
    if (edges) return clamp(edges.findLastIndex((edge) => (knob.sparser > 0 ? edge <= value : edge < value)), 0, last);
    if (knob.kind === "whole") return Math.max(knobs.findLastIndex((k) => k <= value), 0);
    return Math.round(this.position(value));
  }

  position(value) {
    const stops = this.edges ?? this.knobs;
    const i = this.edges || this.knob.kind === "whole" ? this.frameOf(value) : stops.findLastIndex((k) => k <= value);
    if (i < 0 || (!this.edges && (this.knob.kind === "whole" || i === this.last))) return Math.max(i, 0);
    return i + clamp((value - stops[i]) / (stops[i + 1] - stops[i]) || 0, 0, 1);
  }

  // The shortest decimal near the position that still gives its frame.
  value(position) {
    if (!this.edges) return this.knobs[Math.round(position)];
    const i = Math.min(Math.floor(position), this.last);
    const exact = this.edges[i] + (position - i) * (this.edges[i + 1] - this.edges[i]);
    return [2, 3, 4].map((digits) => Number(exact.toPrecision(digits))).find((v) => this.frameOf(v) === i) ?? this.knobs[i];
  }

  describe(i) {
    const { edges, knob, last } = this;
    if (!edges) return "";
    const until = this.open && i === last ? "up" : `to ${short(edges[i + 1])}`;
    return `the same model from ${knob.name} = ${short(edges[i])} ${until}`;
  }
}

class Slider {
  constructor(root) {
    this.find = (selector) => root.querySelector(selector);
    this.range = this.find("#slider");
    this.typed = this.find("#typed");
    this.unanswered = [];
    this.followed = new WeakSet();
    this.resized = new ResizeObserver(() => this.layOut());
    this.range.addEventListener("input", () => this.show(this.scale.value(+this.range.value), +this.range.value));
    this.range.addEventListener("pointerdown", () => { this.pause(); this.held = true; });
    for (const type of ["pointerup", "pointercancel", "blur"]) this.range.addEventListener(type, () => { this.held = false; });
    this.range.addEventListener("change", () => this.send());
    this.range.addEventListener("keydown", (event) => this.onKey(event));
    this.typed.addEventListener("change", () => this.onTyped());
    // Streamlit takes single letters as shortcuts, and cannot see that this field has the focus.
    this.typed.addEventListener("keydown", (event) => event.stopPropagation());
    this.find(".play").addEventListener("click", () => (this.playing ? this.pause() : this.play()));
    // Whatever is pressed next, such as Pin, must find the server where the thumb is.
    this.onLeave = (event) => event.composedPath().includes(root) || this.flush();
  }

  update(data, setStateValue) {
    const rebuilt = data.path !== this.data?.path;
    Object.assign(this, { data, setStateValue, frame: null });
    if (rebuilt) this.build();
    this.buildMarks();
    Object.assign(this.find(".warning"), { hidden: !data.warning, title: data.warning });
    // The server's value wins, unless it is a late echo of one that the thumb has since left.
    const echo = this.unanswered.indexOf(data.value);
    const behind = echo >= 0 && echo < this.unanswered.length - 1;
    this.unanswered = behind ? this.unanswered.slice(echo + 1) : [];
    const busy = this.held || this.playing || this.sending || behind || data.value === this.value;
    if (busy && !rebuilt) this.show(this.value, this.position);
    else this.show(data.value);
    this.resized.observe(this.find(".variables"));
    for (const type of LEAVING) document.addEventListener(type, this.onLeave, true);
    clearInterval(this.watching);
    this.watching = setInterval(() => (this.range.isConnected ? this.drawCursors() : this.sleep()), 250); // charts mount later
  }

  sleep() {
    if (this.range.isConnected) return;
    for (const timer of [this.watching, this.playing, this.sending]) clearInterval(timer);
    for (const type of LEAVING) document.removeEventListener(type, this.onLeave, true);
    this.resized.disconnect();
  }

  build() {
    const { knob, terms, frames, changes, labels, total, span, measure } = this.data;
    const scale = (this.scale = new Scale(this.data));
    this.pause(false);
    Object.assign(this.range, { max: scale.end, step: scale.edges ? "any" : 1 });
    this.range.setAttribute("aria-label", `${knob.name}: ${knob.help}`);
    this.find(".typed").title = knob.help;
    write(this.find(".knob"), `${knob.name} =`);

    const ticks = this.find(".ticks"), place = (node, at) => { node.style.left = `${(100 * at) / (scale.end || 1)}%`; };
    ticks.replaceChildren();
    for (const i of changes) {
      const moved = terms.find((_, t) => (frames[i].effects[t] === null) !== (frames[i - 1].effects[t] === null));
      const tick = element("i", "", ticks);
      tick.style.setProperty("--colour", moved?.colour ?? "grey");
      place(tick, scale.edges || knob.sparser > 0 ? i : i - (knob.kind === "smooth"));
    }
    for (const [at, label] of labels) place(element("span", "", ticks, label), at);

    const figures = this.find(".figures");
    figures.replaceChildren();
    this.figures = frames[0].figures.map(() => {
      const box = element("div", "figure", figures);
      const parts = [element("b", "", box), element("small", "", box), element("span", "", box)];
      parts[1].title = "Against the full model";
      return parts;
    });

    const list = this.find(".terms");
    list.replaceChildren();
    this.terms = terms.map((term) => {
      const node = element("div", "term", list);
      Object.assign(node, { title: term.forced ? `${term.name}: always kept` : term.name, role: "listitem" });
      node.dataset.term = term.name;
      node.style.setProperty("--colour", term.colour);
      element("span", "name", node, term.true ? `★ ${term.label}` : term.label).classList.toggle("forced", term.forced);
      return { node, bar: element("i", "", element("span", "bar", node)), value: element("span", "value", node) };
    });
    if (total > terms.length) element("div", "more", list, `and ${total - terms.length} more, which are kept less often`);
    const longest = Math.max(...terms.map((term) => term.label.length + 2 * term.true));
    list.style.setProperty("--name", `${clamp(8 * longest, 40, terms.length > MOST_ROWS * MOST_COLUMNS ? 90 : 170)}px`);
    this.span = [Math.min(span[0], 0), Math.max(span[1], 1e-9)];
    list.style.setProperty("--zero", `${(100 * this.span[0]) / (this.span[0] - this.span[1])}%`);
    write(this.find(".pane.kept span"), measure);
    this.columns = null;
    this.layOut();
  }

  buildMarks() {
    const box = this.find(".marks"), wanted = JSON.stringify(this.data.marks);
    if (wanted === this.marks) return;
    this.marks = wanted;
    box.replaceChildren();
    for (const [label, value] of this.data.marks) {
      const button = element("button", "", box, label);
      Object.assign(button, { value, title: `${this.data.knob.name} = ${short(value)}`, onclick: () => this.goTo(value) });
    }
  }

  // Rows in two panes if they fit; with 0 columns, tiles.
  layOut() {
    const box = this.find(".variables"), needed = Math.ceil(this.terms.length / MOST_ROWS);
    const columns = needed <= Math.min(MOST_COLUMNS, (box.clientWidth || 1000) / 290) ? needed : 0;
    if (columns === this.columns) return;
    Object.assign(this, { columns, rows: Math.ceil(this.terms.length / columns), frame: null });
    box.className = `variables ${columns ? "rows" : "tiles"}`;
    this.find(".terms").style.height = columns ? `${this.rows * ROW_HEIGHT}px` : "";
    for (const term of this.terms) Object.assign(term.node.style, { left: "", top: "", width: "" });
    if (this.position !== undefined && this.index <= this.scale.last) this.show(this.value, this.position);
  }

  show(value, position = this.scale.position(value)) {
    const { scale, data } = this, index = scale.frameOf(value);
    const frame = data.exact?.knob === value ? data.exact : data.frames[index];
    Object.assign(this, { value, position, index });
    this.range.value = position;
    this.typed.value = short(value, scale.edges ? 6 : 4);
    this.typed.setCustomValidity("");
    this.find(".track").style.setProperty("--filled", `${(100 * position) / (scale.end || 1)}%`);
    this.range.setAttribute("aria-valuetext", `${data.knob.name} ${short(value)}: ${frame.figures[0].join(" ")}`);
    for (const button of this.find(".marks").children) button.setAttribute("aria-pressed", +button.value === value);
    this.drawCursors();
    if (frame === this.frame) return;
    this.frame = frame;
    frame.figures.forEach(([figure, label, change], i) => [figure, change, label].forEach((text, j) => write(this.figures[i][j], text)));
    write(this.find(".range"), scale.describe(index));
    this.drawTerms(frame, index);
  }

  drawTerms(frame, index) {
    const { columns, rows, span: [low, high] } = this, placed = { true: 0, false: 0 };
    const count = frame.effects.filter((effect) => effect !== null).length;
    const used = { true: Math.ceil(count / rows), false: Math.ceil((this.terms.length - count) / rows) }; // columns
    this.terms.forEach(({ node, bar, value }, t) => {
      const effect = frame.effects[t], kept = effect !== null, length = clamp(effect, low - 1e-3, high + 1e-3);
      if (node.dataset.kept !== String(kept)) node.dataset.kept = kept;
      bar.style.transform = `scaleX(${columns ? length / (high - low) : Math.abs(length) / Math.max(high, -low)})`;
      if (!columns) return;
      write(value, kept ? (effect === length ? effect.toFixed(2) : `${effect > 0 ? ">" : "<"}${length.toFixed(0)}`).replace("-", "−") : used.false < 3 ? this.absence(t, index) : "");
      const slot = placed[kept]++, width = (kept ? KEPT_WIDTH : 100 - KEPT_WIDTH) / used[kept];
      const left = (kept ? 0 : KEPT_WIDTH) + Math.floor(slot / rows) * width;
      Object.assign(node.style, { left: `${left}%`, top: `${(slot % rows) * ROW_HEIGHT}px`, width: `${width}%` });
    });
  }

  // Where a dropped term crosses over, looking toward the larger models.
  absence(t, index) {
    const { frames, knob, fromFull } = this.data, { edges, knobs } = this.scale;
    let i = index;
    while (frames[i - knob.sparser]?.effects[t] === null) i -= knob.sparser;
    const ever = frames[i - knob.sparser] !== undefined;
    if (!ever && !(fromFull && edges)) return "";
    const at = edges ? edges[i + (knob.sparser < 0)] : knobs[fromFull ? i : i - knob.sparser];
    return `${fromFull ? "at" : "enters at"} ${knob.name.length < 3 ? `${knob.name} = ` : ""}${short(at, 2)}`;
  }

  // A line laid over each chart: far cheaper than asking plotly to redraw.
  drawCursors() {
    for (const key of this.data.cursors) {
      const chart = document.querySelector(`.st-key-${key} .js-plotly-plot`);
      const { xaxis: x, yaxis: y } = chart?._fullLayout ?? {};
      if (!x?.d2p) continue;
      const cursor = chart.querySelector(".varsift-cursor") ?? element("div", "varsift-cursor", chart);
      if (!this.followed.has(chart)) chart.on("plotly_afterplot", () => this.range.isConnected && this.drawCursors());
      this.followed.add(chart); // its axes move as labels are measured, and on a zoom or resize
      const at = x.d2p(this.position);
      chart.style.position = "relative";
      cursor.style.cssText = `position: absolute; left: 0; width: 2px; pointer-events: none; opacity: 0.55;
        will-change: transform; background: currentColor; top: ${y._offset}px; height: ${y._length}px;
        transform: translateX(${x._offset + at - 1}px); visibility: ${at < -1 || at > x._length + 1 ? "hidden" : "visible"}`;
    }
  }

  goTo(value, delay = 0) {
    this.pause(false);
    this.show(value);
    this.send(delay);
  }

  send(delay = 0) {
    clearTimeout(this.sending);
    this.sending = setTimeout(() => this.sendNow(), delay);
  }

  sendNow() {
    clearTimeout(this.sending);
    this.sending = null;
    this.unanswered.push(this.value);
    // The time makes it a change even if the same value was sent for an earlier path.
    this.setStateValue("knob", { value: this.value, time: Date.now() });
  }

  flush() {
    this.pause();
    if (this.sending) this.sendNow();
  }

  onKey(event) {
    const { last, knobs } = this.scale;
    const step = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, PageUp: 10, PageDown: -10, End: last, Home: -last }[event.key];
    if (step === undefined || event.altKey) return;
    event.preventDefault();
    this.goTo(knobs[clamp(this.index + step, 0, last)], SETTLE_MS); // a run of key presses is one change
  }

  onTyped() {
    const { name, low, high, kind } = this.data.knob, text = this.typed.value.trim().replace(",", ".");
    const value = text === "" ? NaN : Number(text);
    if (value >= low && value <= high && (kind !== "whole" || Number.isInteger(value))) return this.goTo(value);
    const limits = `from ${low} ${high < 1e300 ? `to ${high}` : "up"}`;
    this.typed.setCustomValidity(`${name} is a ${kind === "whole" ? "whole " : ""}number ${limits}.`);
    this.typed.reportValidity();
  }

  // In the direction in which the method works, from its start unless that was paused midway.
  play() {
    const { last, knobs } = this.scale, step = this.data.knob.sparser * (this.data.fromFull ? 1 : -1);
    if (this.index !== this.pausedAt || knobs[this.index + step] === undefined) this.show(knobs[step > 0 ? 0 : last]);
    const advance = () => (knobs[this.index + step] === undefined ? this.pause() : this.show(knobs[this.index + step]));
    this.playing = setInterval(advance, clamp(10000 / knobs.length, 60, 1100));
    this.find(".play").setAttribute("aria-pressed", true);
  }

  pause(send = true) {
    if (!this.playing) return;
    clearInterval(this.playing);
    Object.assign(this, { playing: null, pausedAt: this.index });
    this.find(".play").setAttribute("aria-pressed", false);
    if (send) this.send();
  }
}
