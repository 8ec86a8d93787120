// One listener serves every button that saves a chart or copies a text.
(() => {
  if (window.varsiftTakeAway) return;
  window.varsiftTakeAway = true;

  const PRINT_WIDTH = 643; // 170 mm
  const PRINT_SCALE = 300 / 96; // so that a PNG has 300 dots an inch
  const INK = "#1D2433";
  const AXIS = { gridcolor: "#E3E6EC", linecolor: INK, zerolinecolor: "#B6BBC6" };
  const ON_PAPER = { font: { color: INK, family: "Helvetica, Arial, sans-serif", size: 12 }, xaxis: AXIS, yaxis: AXIS };

  function nearest(button, selector) {
    let box = button;
    while (box && !box.querySelector(selector)) box = box.parentElement;
    return box?.querySelector(selector);
  }

  // Streamlit keeps plotly to itself, so the chart's own hidden button does the work. It copies the layout at
  // the click, which is lent the colours of paper for that moment.
  function save(chart, format) {
    const { layout } = chart;
    const name = (layout.yaxis?.title?.text || layout.xaxis?.title?.text || "chart").replace(/[^\p{L}\p{N}]+/gu, "-");
    const size = { width: PRINT_WIDTH, height: layout.height, scale: format === "png" ? PRINT_SCALE : 1 };
    chart._context.toImageButtonOptions = { format, filename: `varsift-${name}`, ...size };
    chart.layout = { ...layout, font: ON_PAPER.font, template: { layout: ON_PAPER }, paper_bgcolor: "white", plot_bgcolor: "white" };
    try {
      chart.querySelector(".modebar-btn").click();
    } finally {
      chart.layout = layout;
    }
  }

  async function copy(button, block) {
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(block.textContent);
    } else { // a page that is served over plain HTTP has none
      getSelection().selectAllChildren(block);
      document.execCommand("copy");
    }
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }

  document.addEventListener("click", ({ target }) => {
    if (target.matches?.(".varsift-take [data-save]")) save(nearest(target, ".js-plotly-plot"), target.dataset.save);
    if (target.matches?.(".varsift-take [data-copy]")) copy(target, nearest(target, "pre code"));
  });
})();
