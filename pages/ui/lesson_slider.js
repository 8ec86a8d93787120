// One move is on its way at a time, since the next would cut short the drawing of the last.

const DRAWING_MS = 60;
const PATIENCE_MS = 1000;

export default function ({ parentElement, data, setStateValue }) {
  const [label, name, output, input] = parentElement.querySelectorAll("label, label *");
  const own = (parentElement.own ??= { sent: null, timer: null });
  const held = () => data.values[input.value];

  function show() {
    output.textContent = input.ariaValueText = data.texts[input.value];
    input.style.setProperty("--filled", `${(100 * input.value) / input.max}%`);
  }
  function waitFor(milliseconds) {
    clearTimeout(own.timer);
    own.timer = setTimeout(() => {
      own.timer = null;
      if (own.isBehind) send();
    }, milliseconds);
  }
  function send() {
    own.isBehind = own.timer !== null;
    if (own.isBehind || held() === own.sent) return;
    own.sent = held();
    setStateValue("move", { value: own.sent, time: Date.now() });
    waitFor(PATIENCE_MS);
  }

  name.textContent = input.ariaLabel = data.label;
  label.title = data.help;
  input.max = data.values.length - 1;
  if (own.timer !== null) {
    if (data.value === own.sent) waitFor(DRAWING_MS);
  } else if (data.value !== own.sent) {
    // The value comes from a link, or from the browser's Back.
    own.sent = data.value;
    input.value = data.values.indexOf(data.value);
  }
  show();
  input.oninput = () => {
    show();
    if (data.isLive) send();
  };
  input.onchange = send;
}
