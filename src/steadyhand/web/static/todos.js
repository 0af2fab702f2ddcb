// The todo list, by day.

import { get } from "./api.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { badge, dateInput, empty, field, filter, page, rows } from "./parts.js";
import { go } from "./route.js";
import { dayName, named, t } from "./words.js";

const MOST = 1000;

function item({ title, status, date }, today) {
  const overdue = status === "pending" && date < today;
  return h(
    "li",
    { "data-status": status },
    icon(status === "done" ? "done" : "open"),
    h("span.grow", {}, title),
    badge(overdue ? "overdue" : status),
  );
}

export async function todos(route, { me }) {
  const { date, status } = route;
  const found = await get("todos", { date, status });
  const days = Map.groupBy(found.slice(0, MOST), (todo) => todo.date);
  const statuses = ["pending", "done"].map((each) => [each, named("state", each)]);
  const filters = h(
    "div.filters",
    {},
    field(t("date"), dateInput(date, (picked) => go({ ...route, date: picked }))),
    filter(route, "status", statuses),
  );
  const lists = [...days].map(([day, items]) => [
    h("h2", {}, dayName(day), day === me.today && h("span.badge.good", {}, t("today"))),
    rows(items.map((todo) => item(todo, me.today))),
  ]);
  return page(
    t("todos"),
    t("todos_lead"),
    filters,
    found.length > MOST && h("p.notice", {}, t("only_first", { count: MOST, total: found.length })),
    days.size ? lists : empty(t("todos_empty")),
  );
}
