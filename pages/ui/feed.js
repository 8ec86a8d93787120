// Hands the slider its cross-validation and stability as they come, and asks for more while there is more.

const POLL_MS = 250;

export default function ({ parentElement, data, setTriggerValue }) {
  const tell = () => document.dispatchEvent(new CustomEvent("varsift-evidence", { detail: data }));
  tell();
  document.addEventListener("varsift-slider-ready", tell);
  parentElement.sleep?.();
  const timer = data.isWorking && setInterval(() => setTriggerValue("poll", Date.now()), POLL_MS);
  parentElement.sleep = () => {
    clearInterval(timer);
    document.removeEventListener("varsift-slider-ready", tell);
  };
  return () => parentElement.isConnected || parentElement.sleep();
}
