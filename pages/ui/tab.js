// What only the browser's tab can do: remember whose workspace is its own, and keep its history tidy.

const KEY = "varsift-token";
let latest;

export default function ({ data, setStateValue }) {
  latest = { data, setStateValue };
  if (!window.varsiftTab) install();
  window.varsiftTab.report = report;
  const stored = sessionStorage.getItem(KEY);
  const hasNews = stored ? stored !== data.token : data.waiting;
  // The old token is kept until the server has heard of it, so that a second refresh loses nothing.
  if (hasNews && !data.heard) report();
  else sessionStorage.setItem(KEY, data.token);
}

function report() {
  latest.setStateValue("report", { previous: sessionStorage.getItem(KEY), to: latest.data.token, time: Date.now() });
}

function install() {
  window.varsiftTab = {};

  // After a sleep the server may have a new session for us, and says nothing until it is asked.
  const app = document.querySelector("[data-test-connection-state]");
  new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && window.varsiftTab.report())
    .observe(app, { attributeFilter: ["data-test-connection-state"] });

  // Streamlit makes an entry for every change of the address. Only another page or lesson deserves one.
  const push = history.pushState.bind(history), lesson = (url) => url.searchParams.get("lesson");
  history.pushState = (state, title, address) => {
    const here = new URL(location), there = new URL(address, location);
    const otherLesson = lesson(here) && lesson(there) && lesson(here) !== lesson(there);
    if (here.pathname !== there.pathname || otherLesson) push(state, title, address);
    else history.replaceState(state, title, address);
  };

  // It may have made one before this ran. Then the entry that we arrived on, which has no state, is spare.
  const arrival = new URL(performance.getEntriesByType("navigation")[0].name);
  if (history.state && arrival.pathname === location.pathname && arrival.search !== location.search) {
    addEventListener("popstate", (event) => event.state === null && history.back());
  }
}
