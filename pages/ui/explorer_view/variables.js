// The variables under the slider. A few are rows that move between two panes, and many are tiles that stay put.
// Those of a series, such as wavelengths, are bars along its scale.

const MOST_ROWS = 8, MOST_COLUMNS = 3, ROW_HEIGHT = 20, KEPT_WIDTH = 56, COLUMN_WIDTH = 290;
const LETTER_WIDTH = 6.8, TAIL_LETTERS = 4, SERIES_LABELS = 8, MOST_LEFT_OUT = 8;

class Variables {
  constructor(find, onChosen) {
    Object.assign(this, { find, box: find(".variables"), list: find(".terms"), series: find(".series") });
    find(".lower").addEventListener("click", (event) => {
      const term = this.termAt(event.target);
      if (term) onChosen(term);
    });
    find(".lower").addEventListener("keydown", (event) => this.onKey(event));
  }

  termAt(node) {
    return node.closest("[data-term]")?.term;
  }

  build(data, scale) {
    const { terms, total, span, measure, series } = data;
    Object.assign(this, { data, scale, frame: null, columns: null, span: [Math.min(span[0], 0), Math.max(span[1], 1e-9)] });
    this.list.replaceChildren();
    this.series.replaceChildren();
    this.series.hidden = !series;
    this.terms = terms.map((term) => this.buildTerm(term, term.place === null ? this.list : this.series));
    this.terms[0].node.tabIndex = 0; // one stop for Tab, and the arrow keys go on from there
    this.inSeries = this.terms.filter((term) => term.place !== null);
    if (total > terms.length) element("div", "more", this.list, `and ${total - terms.length} more, which are kept less often`);
    if (series) this.buildSeries(series);
    const lengths = terms.map((term) => term.label.length + 2 * term.true).sort((a, b) => a - b);
    const usual = lengths[Math.floor(0.9 * (lengths.length - 1))]; // a few long names must not widen every tile
    this.box.style.setProperty("--name", `${clamp(8 * lengths.at(-1) + 12, 40, 170)}px`);
    this.box.style.setProperty("--tile", `${clamp(LETTER_WIDTH * usual, 20, 150) + 56}px`);
    this.box.style.setProperty("--zero", `${(100 * this.span[0]) / (this.span[0] - this.span[1])}%`);
    write(this.find(".measure"), series?.name ? `${measure} along ${series.name}` : measure);
    this.layOut();
  }

  buildTerm(about, parent) {
    const node = Object.assign(element("button", "term", parent), { type: "button", tabIndex: -1, ariaHasPopup: "menu" });
    node.dataset.term = about.name;
    const forced = about.forced && this.data.honoursKeep;
    node.classList.toggle("forced", forced);
    node.style.setProperty("--colour", about.colour);
    // A name that does not fit loses its middle, because names often differ only at the end.
    const sign = element("span", "sign", node), name = element("span", "name", node);
    const letters = [...(about.true ? `★ ${about.label}` : about.label)], cut = Math.max(letters.length - TAIL_LETTERS, 0);
    element("span", "head", name, letters.slice(0, cut).join(""));
    element("span", "tail", name, letters.slice(cut).join(""));
    const bar = element("i", "", element("span", "bar", node));
    const parts = { node, sign, bar, value: element("span", "value", node), steadiness: element("span", "share", node) };
    return (node.term = { ...about, ...parts, forced, hasKeepRole: about.forced, share: null });
  }

  buildSeries({ ticks }) {
    const places = this.inSeries.map((term) => term.place).sort((a, b) => a - b);
    const gaps = places.slice(1).map((place, i) => place - places[i]).sort((a, b) => a - b);
    this.series.style.setProperty("--step", `${100 * gaps[gaps.length >> 1]}%`);
    for (const { node, place } of this.inSeries) node.style.left = `${100 * place}%`;
    for (const [place, label] of ticks) element("span", "tick", this.series, label).style.left = `${100 * place}%`;
    this.labels = Array.from({ length: SERIES_LABELS }, () => element("span", "peak", this.series));
  }

  buildLeftOut(names) {
    const box = this.find(".left-out"), latest = names.slice(-MOST_LEFT_OUT);
    if (JSON.stringify(names) === this.leftOut) return;
    this.leftOut = JSON.stringify(names);
    box.hidden = !names.length;
    box.replaceChildren("Left out");
    for (const name of latest) {
      const node = Object.assign(element("button", "", box, name), { type: "button", ariaHasPopup: "menu" });
      Object.assign(node.dataset, { term: name, kept: false });
      node.term = { name, node, isLeftOut: true };
    }
    if (names.length > latest.length) box.append(`and ${names.length - latest.length} more, on the Data page`);
  }

  // Rows in two panes if they fit; with 0 columns, tiles. Returns whether that has changed.
  layOut() {
    const needed = Math.ceil(this.terms.length / MOST_ROWS);
    const columns = needed <= Math.min(MOST_COLUMNS, (this.box.clientWidth || 1000) / COLUMN_WIDTH) ? needed : 0;
    if (columns === this.columns) return false;
    Object.assign(this, { columns, rows: Math.ceil(this.terms.length / columns), frame: null });
    this.box.className = `variables ${columns ? "rows" : "tiles"}`;
    this.list.style.height = columns ? `${this.rows * ROW_HEIGHT}px` : "";
    for (const { node, place } of this.terms) if (place === null) Object.assign(node.style, { left: "", top: "", width: "" });
    return true;
  }

  draw(frame, index) {
    if (frame === this.frame) return;
    this.frame = frame;
    const { columns, rows, span: [low, high] } = this, placed = { true: 0, false: 0 };
    const count = frame.effects.filter((effect) => effect !== null).length;
    const used = { true: Math.ceil(count / rows), false: Math.ceil((this.terms.length - count) / rows) }; // columns
    this.terms.forEach((term, t) => {
      const { node, bar } = term, effect = frame.effects[t], kept = effect !== null, length = clamp(effect, low, high);
      if (!columns && effect === term.effect) return;
      term.effect = effect;
      if (node.dataset.kept !== String(kept)) node.dataset.kept = kept;
      if (term.place !== null) return void (bar.style.transform = `scaleY(${length / (high - low)})`);
      bar.style.transform = `scaleX(${columns ? length / (high - low) : Math.abs(length) / Math.max(high, -low)})`;
      write(term.sign, term.signed && effect ? (effect > 0 ? "+" : "−") : "");
      if (!columns) return;
      write(term.value, kept ? this.effectText(effect) : used.false < 3 ? this.absence(t, index) : "");
      const slot = placed[kept]++, width = (kept ? KEPT_WIDTH : 100 - KEPT_WIDTH) / used[kept];
      const left = (kept ? 0 : KEPT_WIDTH) + Math.floor(slot / rows) * width;
      Object.assign(node.style, { left: `${left}%`, top: `${(slot % rows) * ROW_HEIGHT}px`, width: `${width}%` });
    });
    if (this.data.series) this.labelPeaks();
  }

  // The largest bars are named, as far as their names do not meet.
  labelPeaks() {
    const [low, high] = this.span, width = this.series.clientWidth, named = [];
    for (const term of this.inSeries.filter((term) => term.effect).sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect))) {
      const meets = (other) => Math.abs(other.place - term.place) * width < LETTER_WIDTH * (term.label.length + 3);
      if (named.length < SERIES_LABELS && !named.some(meets)) named.push(term);
    }
    this.labels.forEach((label, i) => {
      const term = named[i];
      write(label, term?.label ?? "");
      if (!term) return;
      Object.assign(label.style, { left: `${100 * term.place}%`, top: `${(100 * (high - clamp(term.effect, low, high))) / (high - low)}%` });
      label.classList.toggle("on-left", term.place > 0.9);
    });
  }

  // `stability` has, for each term, the strictness from which each share holds.
  drawStability(stability, strictness) {
    this.terms.forEach((term, t) => {
      const share = stability ? (stability.shares[t][stability.starts[t].findLastIndex((start) => start <= strictness)] ?? 0) : null;
      if (share === term.share) return;
      term.share = share;
      if (share === null) delete term.node.dataset.stability;
      else term.node.dataset.stability = share;
      if (term.place === null) write(term.steadiness, share === null ? "" : percent(share));
      term.steadiness.style.setProperty("--share", share ?? 0);
    });
    this.resamples = stability?.count;
  }

  effectText(effect) {
    const { maxEffect } = this.data;
    return Math.abs(effect) > maxEffect ? (effect > 0 ? `>${maxEffect}` : `<−${maxEffect}`) : trueMinus(effect.toFixed(2));
  }

  // Where a dropped term crosses over, looking toward the larger models.
  absence(t, index) {
    const { frames, knob, fromFull } = this.data, { edges, knobs } = this.scale;
    let i = index;
    while (frames[i - knob.sparser]?.effects[t] === null) i -= knob.sparser;
    const ever = frames[i - knob.sparser] !== undefined, later = i + (knob.sparser < 0); // of the two frames around it
    if (!ever && !(fromFull && edges)) return "";
    const at = edges ? edges[later] : (this.terms[t].knots[later] ?? knobs[i - knob.sparser]);
    return `${fromFull && edges ? "at" : "enters at"} ${knob.name.length < 3 ? `${knob.name} = ` : ""}${trueMinus(short(at, edges ? 2 : 3))}`;
  }

  // In a sentence, for the tip and the menu.
  describe(term) {
    if (term.isLeftOut) return "Left out by you.";
    const state = term.effect === null ? "Dropped." : `${term.forced ? "Always kept" : "Kept"}: ${this.data.measure} ${this.effectText(term.effect)}.`;
    return term.share === null || term.forced ? state : `${state} ${percent(term.share)} of ${this.resamples} half-samples keep it.`;
  }

  focus(name) {
    const node = [...this.find(".lower").querySelectorAll("[data-term]")].find((node) => node.dataset.term === name);
    if (node) this.moveTo(node);
  }

  moveTo(node) {
    if (!node.term.isLeftOut) for (const term of this.terms) term.node.tabIndex = term.node === node ? 0 : -1;
    node.focus({ preventScroll: !this.list.contains(node) });
  }

  onKey(event) {
    const term = this.termAt(event.target), last = this.terms.length - 1;
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, End: last, Home: -last }[event.key];
    if (!term || term.isLeftOut || step === undefined || event.altKey) return;
    event.preventDefault();
    const rank = (term) => term.place ?? 2 + (this.columns && term.effect === null ? 1 : 0); // as they are shown
    const shown = this.terms.toSorted((a, b) => rank(a) - rank(b));
    this.moveTo(shown[clamp(shown.indexOf(term) + step, 0, last)].node);
  }
}
