"use strict";
// Draws an Observable Plot in an element, and again whenever its width changes. `options` is given that width.
function chart(element, options) {
  let drawn = 0;
  const draw = () => {
    const width = element.clientWidth;
    if (!width || width === drawn) return;
    drawn = width;
    element.replaceChildren(Plot.plot({ width, style: { font: "inherit", fontSize: "12px" }, ...options(width) }));
  };
  element.watcher?.disconnect();
  element.watcher = new ResizeObserver(() => requestAnimationFrame(draw));
  element.watcher.observe(element);
  draw();
}
