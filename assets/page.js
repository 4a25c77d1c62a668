// What the page does without asking the server.
window.dash_clientside = window.dash_clientside || {};
window.dash_clientside.mixscope = {
  ...window.dash_clientside.mixscope,

  // Mantine marks the root element, whether the user or the system chose the scheme.
  followColourScheme(store) {
    const root = document.documentElement;
    let scheme = root.dataset.mantineColorScheme;
    new MutationObserver(() => {
      if (scheme === root.dataset.mantineColorScheme) return;
      scheme = root.dataset.mantineColorScheme;
      window.dash_clientside.set_props(store, { data: scheme });
    }).observe(root, { attributeFilter: ["data-mantine-color-scheme"] });
    return scheme;
  },

  // This is how dcc.Link moves, and the event is the one that dcc.Location listens for.
  go({ address }) {
    const samePage = new URL(address, location.href).pathname === location.pathname;
    history.pushState({}, "", address);
    window.dispatchEvent(new CustomEvent("_dashprivate_pushstate"));
    if (!samePage) window.scrollTo(0, 0);
  },
};

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-save-chart]");
  if (!button) return;
  const figure = button.closest("figure");
  const format = button.dataset.saveChart;
  window.Plotly.downloadImage(figure.querySelector(".js-plotly-plot"), {
    format,
    filename: figure.dataset.chart,
    scale: format === "png" ? 3 : 1,
    width: null,
    height: null,
  });
});
