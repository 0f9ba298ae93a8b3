// Reports clicks and lassos on the map. Streamlit's own selection would send every drawn point
// back, and knows neither clicks on anchors nor clicks while the lasso is in hand.

const PLOT = ".st-key-map .js-plotly-plot";

// Streamlit draws a changed figure from scratch, so the reader's own zoom has to go along.
function view() {
  const { xaxis, yaxis, meta } = document.querySelector(PLOT).layout;
  const shown = [xaxis.range[0], yaxis.range[0], xaxis.range[1], yaxis.range[1]];
  return shown.some((edge, n) => Math.abs(edge - meta[n]) > 1e-6) ? shown : null;
}

// Plotly names the dot of its last hover, which lags behind a quick hand. That dot only breaks ties.
function postAt({ event, points }) {
  const plot = document.querySelector(PLOT);
  const [{ x, y, customdata }] = plot._fullData;
  const { xaxis, yaxis, hoverdistance } = plot._fullLayout;
  const box = plot.querySelector(".nsewdrag").getBoundingClientRect();
  const away = (n) => Math.hypot(box.x + xaxis.l2p(x[n]) - event.clientX, box.y + yaxis.l2p(y[n]) - event.clientY);
  const dots = [...points.map((point) => point.pointIndex), ...(customdata ?? []).keys()];
  const near = dots.filter((n) => away(n) <= hoverdistance);
  return customdata?.[near.sort((a, b) => away(a) - away(b))[0]];
}

export default function ({ setTriggerValue }) {
  const report = (gesture) => setTriggerValue("gesture", gesture);
  const handlers = {
    plotly_clickannotation: (event) => report({ cluster: Number(event.annotation.name), view: view() }),
    plotly_click: (event) => {
      const post = postAt(event);
      if (post) report({ post });
    },
    plotly_selected: (event) => event?.lassoPoints && report({ lasso: event.lassoPoints }),
  };
  const listen = ({ target }) => {
    const plot = target.closest?.(PLOT);
    for (const [name, handler] of plot?.on ? Object.entries(handlers) : []) {
      if (plot.reporting?.[name]) plot.removeListener(name, plot.reporting[name]);
      plot.on(name, handler);
    }
    if (plot?.on) plot.reporting = handlers;
  };
  window.stopMapGestures?.();
  addEventListener("pointerdown", listen, true);
  return (window.stopMapGestures = () => removeEventListener("pointerdown", listen, true));
}
