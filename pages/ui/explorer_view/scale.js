// Between values of the knob, frames and positions. A frame sits at position i or, where `edges` is given, spans i to i + 1.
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
    const until = this.open && i === last ? "up" : `to ${trueMinus(short(edges[i + 1]))}`;
    if (!i && knob.low < 0) return last ? `the same model up to ${knob.name} = ${trueMinus(short(edges[1]))}` : "";
    return `the same model from ${knob.name} = ${trueMinus(short(edges[i]))} ${until}`;
  }
}
