// The slider, with its figures and the curve along its track.

const SETTLE_MS = 150, LABEL_LETTER_WIDTH = 6, NOT_YET = {};
const CLOSING_MS = 600;
const LEAVING = ["pointerdown", "focusin"];
const sliders = new WeakMap();

export default function ({ parentElement, data, setStateValue, setTriggerValue }) {
  if (!sliders.has(parentElement)) sliders.set(parentElement, new Slider(parentElement));
  const slider = sliders.get(parentElement);
  let effects = data.terms.map(() => null); // each frame comes with only those that have changed
  for (const frame of data.frames) effects = frame.effects ??= Object.assign([...effects], frame.changed);
  slider.update(data, setStateValue, setTriggerValue);
  return () => slider.sleep();
}

class Slider {
  constructor(root) {
    this.find = (selector) => root.querySelector(selector);
    this.range = this.find("#slider");
    this.typed = this.find("#typed");
    this.unanswered = [];
    this.followed = new WeakSet();
    this.resized = new ResizeObserver(() => this.variables.layOut() && this.redraw());
    this.variables = new Variables(this.find, (term) => this.menu.open(term));
    this.menu = new Menu(this.find, this.variables, (action, term) => this.order(action, term));
    this.marks = Object.fromEntries([...this.find(".marks").children].map((button) => [button.dataset.rule, button]));
    for (const button of Object.values(this.marks)) button.onclick = () => this.goTo(+button.value);
    this.find(".stop").onclick = () => this.order(this.evidence.isStopped ? "go on" : "stop");
    this.find(".change button").onclick = () => this.order("undo");
    this.onEvidence = ({ detail }) => detail.path === this.data.path && this.takeEvidence(detail);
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

  update(data, setStateValue, setTriggerValue) {
    const rebuilt = data.path !== this.data?.path, hasClosedEffect = this.data?.showsEffect && !data.showsEffect;
    Object.assign(this, { data, setStateValue, setTriggerValue, frame: null });
    if (rebuilt) this.handled ??= this.find(".term:focus")?.dataset.term; // a second new path may follow the first
    if (rebuilt) this.build();
    this.variables.buildLeftOut(data.leftOut);
    this.setMark("default", data.default);
    this.marks.default.hidden = data.default === null;
    Object.assign(this.find(".warning"), { hidden: !data.warning, title: data.warning });
    // The server's value wins, unless it is a late echo of one that the thumb has since left.
    const echo = this.unanswered.indexOf(data.value);
    const behind = echo >= 0 && echo < this.unanswered.length - 1;
    this.unanswered = behind ? this.unanswered.slice(echo + 1) : [];
    const busy = this.held || this.playing || this.sending || behind || data.value === this.value;
    if (busy && !rebuilt) this.show(this.value, this.position);
    else this.show(data.value);
    if ((rebuilt || hasClosedEffect) && !data.showsEffect) this.returnFocus();
    document.addEventListener("varsift-evidence", this.onEvidence);
    document.dispatchEvent(new Event("varsift-slider-ready"));
    this.resized.observe(this.find(".variables"));
    for (const type of LEAVING) document.addEventListener(type, this.onLeave, true);
    clearInterval(this.watching);
    this.watching = setInterval(() => (this.range.isConnected ? this.drawCursors() : this.sleep()), 250); // charts mount later
  }

  // Twice, since a dialog that is still closing holds the focus, and then drops it.
  returnFocus() {
    const name = this.handled;
    this.handled = null;
    if (!name) return;
    this.variables.focus(name);
    setTimeout(() => document.activeElement === document.body && this.variables.focus(name), CLOSING_MS);
  }

  sleep() {
    if (this.range.isConnected) return;
    for (const timer of [this.watching, this.playing, this.sending]) clearInterval(timer);
    for (const type of LEAVING) document.removeEventListener(type, this.onLeave, true);
    document.removeEventListener("varsift-evidence", this.onEvidence);
    this.resized.disconnect();
  }

  build() {
    const { knob, terms, frames, changes, labels } = this.data;
    const scale = (this.scale = new Scale(this.data));
    this.pause(false);
    Object.assign(this.range, { max: scale.end, step: scale.edges ? "any" : 1 });
    this.range.setAttribute("aria-label", `${knob.name}: ${knob.help}`);
    this.find(".typed").title = knob.help;
    write(this.find(".knob"), `${knob.name} =`);

    const ticks = this.find(".ticks");
    ticks.replaceChildren();
    for (const i of changes) {
      const moved = terms.find((_, t) => (frames[i].effects[t] === null) !== (frames[i - 1].effects[t] === null));
      const tick = element("i", "", ticks);
      tick.style.setProperty("--colour", moved?.colour ?? "grey");
      this.place(tick, scale.edges || knob.sparser > 0 ? i : i - (knob.kind === "smooth"));
    }
    for (const [at, label] of labels) this.place(element("span", "", ticks, label), at);
    this.buildFigures();
    this.variables.build(this.data, scale);
    this.position = undefined;
    this.takeEvidence({ isWorking: true, done: 0 });
  }

  place(node, position) {
    node.style.left = `${(100 * position) / (this.scale.end || 1)}%`;
  }

  // Each is as wide as it will ever need to be, so that nothing moves.
  buildFigures() {
    const { frames, newRows } = this.data, figures = this.find(".figures");
    const texts = frames.map((frame) => [[0, newRows, 0, frame.figures[0][3]], ...frame.figures]);
    const width = (length) => `${LABEL_LETTER_WIDTH * Math.max(...texts.map(length))}px`;
    figures.replaceChildren();
    this.figures = texts[0].map((_, i) => {
      const box = element("div", "figure", figures);
      box.style.setProperty("--label", width((all) => all[i][1].length));
      box.style.setProperty("--detail", width((all) => all[i][3].length + !i));
      const [value, remark, label] = ["b", "small", "span"].map((tag) => element(tag, "", box));
      return [value, element("i", "", label), remark, element("i", "detail", label)];
    });
    const [cv, training, size] = figures.children;
    [cv.dataset.figure, training.dataset.figure, size.dataset.figure] = ["cv", "training", "size"];
    for (const [, , remark] of this.figures.slice(1)) remark.title = "Against the full model";
  }

  // Cross-validation and stability, as far as they have got.
  takeEvidence(evidence) {
    const { curve, cvRefusal, stabilityRefusal, change } = (this.evidence = evidence), { stability } = evidence.exact ?? evidence;
    const about = "From cross-validation: the whole method is run again without each fold. ± one standard error.";
    this.find('[data-figure="cv"]').title = cvRefusal || about;
    this.find(".legend").title = stabilityRefusal ?? "";
    const legend = `${this.data.series ? "strip: " : ""}share of ${stability?.count ?? "the"} half-samples that keep it`;
    write(this.find(".legend"), stabilityRefusal ? "no half-sample could be fitted" : legend);
    for (const rule of ["min", "1se"]) this.setMark(rule, curve?.choices[rule] ?? null);
    this.drawCurve(curve);
    this.find(".change").hidden = !change;
    write(this.find(".change span"), change ?? "");
    this.redraw();
  }

  setMark(rule, value) {
    const title = value === null ? "" : `${this.data.knob.name} = ${short(value)}`;
    Object.assign(this.marks[rule], { value: value ?? "", title, disabled: value === null });
  }

  drawCurve(cv) {
    const { scale } = this, curve = this.find(".curve");
    curve.hidden = !cv || !scale.last;
    if (curve.hidden) return;
    const corners = cv.heights.flatMap((height, i) => (scale.edges ? [i, i + 1] : [i]).map((x) => `${x / scale.end},${1 - height}`));
    curve.querySelector(".line").setAttribute("d", `M${corners.join("L")}`);
    curve.querySelector(".area").setAttribute("d", `M0,1.3L${corners.join("L")}L1,1.3Z`);
    for (const dot of curve.querySelectorAll("i")) {
      const value = cv.choices[dot.dataset.rule];
      this.place(dot, scale.position(value));
      dot.style.bottom = `${100 * cv.heights[scale.frameOf(value)]}%`;
    }
    curve.style.setProperty("--lowest", `${(100 * scale.position(cv.choices.min)) / scale.end}%`);
  }

  redraw() {
    this.frame = null;
    if (this.position !== undefined) this.show(this.value, this.position);
  }

  show(value, position = this.scale.position(value)) {
    const { scale, data } = this, index = scale.frameOf(value);
    const frame = data.exact?.knob === value ? data.exact : data.frames[index];
    const isTyping = value === this.value && this.typed.matches(":focus"); // evidence may come meanwhile
    Object.assign(this, { value, position, index });
    this.range.value = position;
    if (!isTyping) this.typed.value = short(value, scale.edges ? 6 : 4);
    if (!isTyping) this.typed.setCustomValidity("");
    this.find(".track").style.setProperty("--filled", `${(100 * position) / (scale.end || 1)}%`);
    for (const button of Object.values(this.marks)) button.setAttribute("aria-pressed", !button.disabled && +button.value === value);
    this.drawCursors();
    this.variables.draw(frame, index);
    const known = this.evidenceAt(value);
    this.variables.drawStability(known.stability, data.knob.sparser * value);
    if (frame !== this.frame || known !== this.known) this.drawFigures(frame, index, known);
    const promise = this.drawPromise(frame.promise, value);
    this.range.setAttribute("aria-valuetext", `${data.knob.name} ${short(value)}: ${this.spoken}${promise && `. ${promise}`}`);
  }

  // Its figure may go with the knob, and so change within a frame.
  drawPromise([words, fixed, perKnob] = ["", 0, 0], value) {
    const node = this.find(".promise"), sentence = words.replace("{}", short(fixed + perKnob * value, 2));
    node.hidden = !sentence;
    write(node, sentence);
    return sentence;
  }

  // A value between two frames has evidence of its own, for which the server must be asked.
  evidenceAt(value) {
    const { evidence, scale } = this;
    if (scale.edges || scale.knobs.includes(value)) return evidence;
    return (evidence.at === value && evidence.exact) || NOT_YET;
  }

  drawFigures(frame, index, known) {
    const { cv } = known, { cvRefusal, isStopped } = this.evidence;
    const onNewRows = cv?.[known === this.evidence ? index : 0] ?? [!isStopped && !cvRefusal ? "…" : "–", this.data.newRows, "", ""];
    [onNewRows, ...frame.figures].forEach((texts, i) => texts.forEach((text, j) => write(this.figures[i][j], text)));
    Object.assign(this, { frame, known });
    this.spoken = [frame.figures[1], ...(cv ? [onNewRows] : [])].map(([value, name]) => `${value} ${name}`).join(", ");
    this.drawStatus(index);
  }

  drawStatus(index) {
    const { cv, cvRefusal, isWorking, isStopped, done } = this.evidence, stop = this.find(".stop");
    const doing = cv || cvRefusal ? "Resampling" : this.data.isChoosing ? "Cross-validation is choosing the point" : "Cross-validating";
    const work = isStopped ? `Stopped at ${percent(done)}` : `${doing}… ${percent(done)}`;
    stop.hidden = !(isWorking || isStopped);
    write(stop, isStopped ? "Go on" : "Stop");
    write(this.find(".words"), stop.hidden ? this.scale.describe(index) : work);
    this.find(".status").classList.toggle("working", !!isWorking);
  }

  // Something for the server to do, with the thumb where it is now.
  order(action, term = null) {
    this.flush();
    this.handled = term;
    this.setTriggerValue("order", { action, term, at: this.value });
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
    const { name, low, high, kind } = this.data.knob, text = this.typed.value.trim().replace(",", ".").replace("−", "-");
    const value = text === "" ? NaN : Number(text);
    if (value >= low && value <= high && (kind !== "whole" || Number.isInteger(value))) return this.goTo(value);
    const limits = low > -1e300 ? ` from ${low} ${high < 1e300 ? `to ${high}` : "up"}` : "";
    this.typed.setCustomValidity(`${name} is a ${kind === "whole" ? "whole " : ""}number${limits}.`);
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
