// The files of this folder are joined into one module. A user's text is only ever set as textContent or as an attribute.

const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const trueMinus = (digits) => digits.replace(/^-/, "−");
const percent = (share) => `${Math.round(100 * share)}%`;

function short(x, digits = 3) {
  const rounded = Number(x.toPrecision(digits));
  return rounded && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded);
}

function element(tag, className, parent, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
