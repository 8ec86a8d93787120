// A variable's whole name and figures on hover or focus; and on a click, what can be done with it.

const MARGIN = 8;

class Menu {
  constructor(find, variables, order) {
    Object.assign(this, { variables, order, tip: find(".tip"), menu: find(".menu") });
    const lower = find(".lower");
    for (const type of ["pointermove", "focusin"]) lower.addEventListener(type, (event) => this.showTip(event));
    for (const type of ["pointerleave", "focusout", "wheel"]) lower.addEventListener(type, () => this.tip.togglePopover(false), { passive: true });
    this.menu.addEventListener("keydown", (event) => this.onKey(event));
  }

  showTip(event) {
    const term = this.variables.termAt(event.target);
    if (term) term.node.ariaLabel = `${term.name}. ${this.variables.describe(term)}`;
    const isWanted = event.type === "focusin" ? event.target.matches(":focus-visible") : event.pointerType !== "touch";
    if (!term || !isWanted || this.menu.matches(":popover-open")) return void this.tip.togglePopover(false);
    this.fill(this.tip, term);
    this.place(this.tip, term.node, false);
  }

  open(term) {
    const others = this.variables.data.terms.filter((other) => !other.derived && other.name !== term.name);
    const keeping = this.variables.data.honoursKeep && { "always keep": "Always keep it" };
    const actions = term.isLeftOut ? { candidate: "Bring it back", ...keeping } : {
      ...(!term.derived && (term.hasKeepRole ? { candidate: "Let the method decide" } : keeping)),
      ...(!term.derived && others.length && { "leave out": "Leave it out" }),
      effect: "See its effect",
    };
    this.fill(this.menu, term);
    if (term.derived) element("p", "", this.menu, "Splines, powers and interactions are chosen on the Data page.");
    for (const [action, label] of Object.entries(actions)) {
      const onclick = () => { this.close(); this.order(action, term.name); };
      Object.assign(element("button", "", this.menu, label), { type: "button", role: "menuitem", onclick });
    }
    this.term = term;
    this.tip.togglePopover(false);
    this.place(this.menu, term.node, true);
    this.menu.querySelector("button").focus({ preventScroll: true });
  }

  close() {
    if (!this.menu.matches(":popover-open")) return;
    this.menu.hidePopover();
    this.variables.focus(this.term.name);
  }

  fill(box, term) {
    box.replaceChildren();
    element("b", "", box, term.name);
    element("p", "", box, this.variables.describe(term));
  }

  // Beside the variable, and within the window.
  place(box, node, preferBelow) {
    box.togglePopover(true);
    const { left, top, bottom } = node.getBoundingClientRect(), { offsetWidth: width, offsetHeight: height } = box;
    box.style.left = `${clamp(left, MARGIN, innerWidth - width - MARGIN)}px`;
    const isBelow = preferBelow ? bottom + height + MARGIN < innerHeight : top - height < MARGIN;
    box.style.top = `${isBelow ? bottom + 2 : top - height - 2}px`;
  }

  onKey(event) {
    event.stopPropagation();
    if (event.key === "Tab" || event.key === "Escape") return this.close();
    const items = [...this.menu.querySelectorAll("button")], step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    items.at((items.indexOf(event.target) + step) % items.length).focus();
  }
}
