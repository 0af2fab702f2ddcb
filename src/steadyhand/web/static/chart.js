// Bars for each tool: calls with their errors, and mean with longest latency.

import { h, svg } from "./dom.js";
import { ERRORS } from "./parts.js";
import { duration, t } from "./words.js";

const errors = (tool) => ERRORS.reduce((sum, name) => sum + (tool.outcomes[name] ?? 0), 0);

/** `values` maps a series to its value; later ones are drawn over earlier ones. */
function bars(values, most, label) {
  const bar = ([series, value]) =>
    svg(`rect.${series}`, { width: `${(100 * value) / (most || 1)}%`, height: "100%", rx: 3 });
  const picture = svg("svg", { "aria-hidden": "true" }, Object.entries(values).map(bar));
  return h("div.bars", {}, picture, h("small", {}, label));
}

export function chart(tools) {
  const mostCalls = Math.max(...tools.map((tool) => tool.calls));
  const slowest = Math.max(...tools.map((tool) => tool.max_seconds));
  const legend = (...series) =>
    h("p.meta", {}, series.map((name) => h(`span.key.${name}`, {}, t(`chart_${name}`))));
  const row = (tool) => {
    const counts = { calls: tool.calls, errors: errors(tool) };
    const times = { longest: tool.max_seconds, mean: tool.mean_seconds };
    return [
      h("code", {}, tool.name),
      bars(counts, mostCalls, `${counts.calls} / ${counts.errors}`),
      bars(times, slowest, `${duration(times.mean)} / ${duration(times.longest)}`),
    ];
  };
  const head = [h("span"), legend("calls", "errors"), legend("mean", "longest")];
  return h("figure.chart.card", { "aria-label": t("chart") }, head, tools.map(row));
}
