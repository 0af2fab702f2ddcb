// The call log: filters, a chart and the newest calls.

import { get } from "./api.js";
import { chart } from "./chart.js";
import { h } from "./dom.js";
import { badge, button, empty, filter, inBrief, page, table } from "./parts.js";
import { go, link } from "./route.js";
import { duration, moment, named, t } from "./words.js";

const NEWEST = 200;
const HOURS = { hour: 1, day: 24, week: 168 };
const OUTCOMES =
  "ok failed timeout invalid refused denied duplicate expired skipped unknown interrupted";

function filterForm(route, tools) {
  const worded = (group, values) => values.map((each) => [each, named(group, each)]);
  return h(
    "div.filters",
    {},
    filter(route, "tool", tools.map(({ name }) => [name, name])),
    filter(route, "outcome", worded("state", OUTCOMES.split(" "))),
    filter(route, "period", worded("period", Object.keys(HOURS))),
    route.run && button(t("all_runs"), () => go({ ...route, run: null })),
  );
}

const line = (call) => [
  h("a", { href: link({ view: "run", run: call.run_id }), title: t("timeline") }, moment(call.at)),
  [h("code", {}, call.name), h("span.brief", {}, inBrief(call.arguments))],
  badge(call.outcome),
  call.cached ? t("cached") : duration(call.seconds),
  call.approved_by,
];

export async function log(route) {
  const { tool, outcome, run, period } = route;
  const since = HOURS[period] && new Date(Date.now() - HOURS[period] * 3600e3).toISOString();
  const filters = { tool, outcome, run, since };
  const [calls, statistics, tools] = await Promise.all([
    get("calls", { ...filters, last: NEWEST }),
    get("statistics", filters),
    get("statistics"),
  ]);
  const headings = [t("time"), t("call"), t("outcome"), t("latency"), t("approved_by")];
  const found = calls.length > 0 && [
    chart(statistics),
    h("div.log.card", {}, table(headings, calls.map(line).reverse())),
    calls.length === NEWEST && h("p.muted", {}, t("only_newest", { count: NEWEST })),
  ];
  return page(t("log"), t("log_lead"), filterForm(route, tools), found || empty(t("log_empty")));
}
