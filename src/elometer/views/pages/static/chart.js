"use strict";
const [ACCENT, GOOD, WARN, BAD, QUIET] = ["accent", "good", "warn", "bad", "quiet"].map((name) => `var(--${name})`);
const ratingAxis = (width) => ({ label: null, tickFormat: "d", ticks: Math.floor(width / 85) });

// Draws an Observable Plot in an element, and again whenever its width changes. `options` is given that width.
function chart(element, options) {
  let drawn = 0;
  const draw = () => {
    const width = element.clientWidth;
    if (!width || width === drawn) return;
    drawn = width;
    const plot = Plot.plot({ width, style: { font: "inherit", fontSize: "12px" }, ...options(width) });
    for (const part of plot.querySelectorAll("[aria-label]")) part.removeAttribute("aria-label"); // the element has its own
    element.replaceChildren(plot);
  };
  element.watcher?.disconnect();
  element.watcher = new ResizeObserver(() => requestAnimationFrame(draw));
  element.watcher.observe(element);
  draw();
}
