// One day's events, and when each room is taken.

import { get } from "./api.js";
import { h } from "./dom.js";
import { button, dateInput, iconButton, page, rows } from "./parts.js";
import { go } from "./route.js";
import { dayName, t } from "./words.js";

function hours({ date, time, end, end_date }) {
  if (!time) return t("all_day");
  const [from, until] = end_date ? [date, end_date].map((each) => `${each.slice(5)} `) : ["", ""];
  return end ? `${from}${time}–${until}${end}` : time;
}

const event = (each) =>
  h(
    "li",
    {},
    h("span.hours", {}, hours(each)),
    h("span.grow", {}, each.title),
    each.location && h("small", {}, each.location),
  );

function room({ room: name, capacity }, bookings) {
  const taken = bookings
    .filter((each) => each.room === name)
    .map((each) =>
      each.mine
        ? h("span.badge.good", {}, t("booked_by_you", { hours: hours(each) }))
        : h("span.badge.neutral", {}, t("booked", { hours: hours(each) })),
    );
  return h(
    "li",
    {},
    h("span.hours", {}, name, h("small", {}, t("seats", { count: capacity }))),
    h("span.grow.meta", {}, taken.length ? taken : t("free_all_day")),
  );
}

export async function day(route, { me }) {
  const date = route.date ?? me.today;
  const { events, rooms, bookings } = await get("day", { date });
  const show = (other) => go({ view: "day", date: other });
  const shift = (days) => () =>
    show(new Date(Date.parse(date) + days * 86400e3).toISOString().slice(0, 10));
  const controls = h(
    "div.filters.days",
    {},
    iconButton("previous", t("previous_day"), shift(-1)),
    dateInput(date, show),
    iconButton("next", t("next_day"), shift(1)),
    button(t("today"), () => show(null)),
  );
  return page(
    t("day"),
    dayName(date),
    controls,
    me.views.includes("calendar") && [
      h("h2", {}, t("events")),
      rows(events.map(event), t("events_empty")),
    ],
    me.views.includes("rooms") && [
      h("h2", {}, t("rooms")),
      rows(rooms.map((each) => room(each, bookings)), t("rooms_empty")),
    ],
  );
}
