// Reports clicks and lassos on the map. Streamlit's own selection would send every drawn point
// back, and knows neither clicks on anchors nor clicks while the lasso is in hand.

// Streamlit draws a changed figure from scratch, so the reader's own zoom has to go along.
function view() {
  const { xaxis, yaxis, meta } = document.querySelector(".st-key-map .js-plotly-plot").layout;
  const shown = [xaxis.range[0], yaxis.range[0], xaxis.range[1], yaxis.range[1]];
  return shown.some((edge, n) => Math.abs(edge - meta[n]) > 1e-6) ? shown : null;
}

export default function ({ setTriggerValue }) {
  const report = (gesture) => setTriggerValue("gesture", gesture);
  const handlers = {
    plotly_clickannotation: (event) => report({ cluster: Number(event.annotation.name), view: view() }),
    plotly_click: (event) => report({ post: event.points[0].customdata }),
    plotly_selected: (event) => event?.lassoPoints && report({ lasso: event.lassoPoints }),
  };
  const listen = ({ target }) => {
    const plot = target.closest?.(".st-key-map .js-plotly-plot");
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
