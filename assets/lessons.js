// The lessons' side of the browser: sending controls, the address, the player and dragging a point.
(() => {
  const set = (id, props) => window.dash_clientside.set_props(id, props);

  // The markup is made on the server from the lessons' own LaTeX; no user's text reaches it.
  window.mixscope_lessons = {
    Formula: ({ markup }) =>
      window.React.createElement("span", { className: "formula", dangerouslySetInnerHTML: { __html: markup } }),
  };

  // Browsers ration changes to the address, so it is written when a drag pauses, or before a link is followed.
  const unwritten = new Map();
  let pause;

  function writeAddress({ part, defaults }, values) {
    // An answer can arrive after its page was left. The page's own address is the one that it was drawn at.
    const path = document.getElementById(`part-${part}`)?.closest("[data-address]").dataset.address;
    for (const [name, usual] of defaults) {
      const value = values[name] === usual ? "" : values[name];
      unwritten.set(name, { path, value });
    }
    clearTimeout(pause);
    pause = setTimeout(flushAddress, 120);
  }

  function flushAddress() {
    const address = new URL(location.href);
    for (const [name, { path, value }] of unwritten) {
      if (path !== address.pathname.replace(/\/+$/, "")) continue;
      if (value === "") address.searchParams.delete(name);
      else address.searchParams.set(name, value);
    }
    if (unwritten.size && address.href !== location.href) history.replaceState(history.state, "", address);
    unwritten.clear();
  }
  document.addEventListener("click", flushAddress, true);

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.lessons = {
    send(busy, ...rest) {
      const [sent, setup] = rest.slice(-2);
      const values = Object.fromEntries(setup.defaults.map(([name], index) => [name, rest[index] ?? ""]));
      for (const [name, value] of Object.entries(values)) {
        document.getElementById(`${setup.part}-${name}-shown`)?.setAttribute("data-value", value);
      }
      writeAddress(setup, values);
      const moved = Object.keys(values).some((name) => values[name] !== sent[name]);
      if (moved && !busy) set(`${setup.part}-request`, { data: values });
    },

    remember(value, setup) {
      writeAddress(setup, { [setup.defaults[0][0]]: value });
    },

    reset(_clicks, { part, defaults }) {
      for (const [name, value] of defaults) set(`${part}-${name}`, { value });
    },

    play(_play, _forward, _reset, _ticks, paused, busy, slider, value, min, max, { part }) {
      const cause = window.dash_clientside.callback_context.triggered_id.slice(part.length + 1);
      if (cause === "tick" && (busy || paused)) return;
      const moves = cause === "tick" || cause === "forward" || (cause === "play" && paused);
      const next = value >= max ? min : value + 1;
      if (moves) set(slider, { value: next });
      const playing = moves && cause !== "forward" && next < max;
      if (playing !== paused) return;
      const className = `icon icon-${playing ? "pause" : "play"}`;
      set(`${part}-tick`, { disabled: !playing });
      set(`${part}-play`, {
        children: playing ? "Pause" : "Play",
        leftSection: { namespace: "dash_html_components", type: "Span", props: { className } },
      });
    },
  };

  // In a plot marked data-drags, the two sliders that it names follow the pointer.
  document.addEventListener("pointerdown", (event) => {
    const frame = event.target.closest("[data-drags]");
    const area = frame?.querySelector(".nsewdrag");
    if (!area || event.target !== area) return;
    const follow = ({ clientX, clientY }) => {
      const box = area.getBoundingClientRect();
      const { xaxis, yaxis } = frame.querySelector(".js-plotly-plot").layout;
      const along = ([from, to], share) => from + (to - from) * share;
      const place = [
        along(xaxis.range, (clientX - box.left) / box.width),
        along(yaxis.range, (box.bottom - clientY) / box.height),
      ];
      JSON.parse(frame.dataset.drags).forEach(({ id, low, high, step }, index) => {
        const value = Math.min(Math.max(Math.round(place[index] / step) * step, low), high);
        set(id, { value: Number(value.toFixed(6)) });
      });
    };
    const drag = new AbortController();
    document.addEventListener("pointermove", follow, { signal: drag.signal });
    for (const end of ["pointerup", "pointercancel"]) {
      document.addEventListener(end, () => drag.abort(), { signal: drag.signal });
    }
    follow(event);
  });
})();
