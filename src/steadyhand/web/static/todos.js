// The todo list, by day.

import { get } from "./api.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { badge, empty, field, page, rows, select } from "./parts.js";
import { go } from "./route.js";
import { dayName, named, t } from "./words.js";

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
  const days = Map.groupBy(await get("todos", { date, status }), (todo) => todo.date);
  const statuses = ["pending", "done"].map((each) => [each, named("state", each)]);
  const filters = h(
    "div.filters",
    { onchange: ({ target }) => go({ ...route, [target.name]: target.value }) },
    field(t("date"), h("input", { type: "date", name: "date", value: date })),
    field(t("status"), select("status", [["", t("all")], ...statuses], status)),
  );
  const lists = [...days].map(([day, items]) => [
    h("h2", {}, dayName(day), day === me.today && h("span.badge.good", {}, t("today"))),
    rows(items.map((todo) => item(todo, me.today))),
  ]);
  return page(t("todos"), t("todos_lead"), filters, days.size ? lists : empty(t("todos_empty")));
}
