// The page's sentences, and dates and numbers in the same language.

let sentences = {};
export let language = "en";

export async function loadWords(wanted) {
  sentences = await (await fetch(`api/words?language=${wanted}`)).json();
  language = wanted;
  document.documentElement.lang = wanted === "zh" ? "zh-CN" : "en";
}

export const t = (key, values = {}) =>
  (sentences[key] ?? key).replace(/\{(\w+)\}/g, (_, name) => values[name]);

/** The word for a value of the API, or the value itself if the page has none. */
export const named = (group, value) => sentences[`${group}_${value}`] ?? value;

/** `at` is an ISO time, or seconds since 1970. */
export function moment(at) {
  const style = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" };
  const date = new Date(typeof at === "number" ? at * 1000 : at);
  return date.toLocaleString(language, { ...style, hourCycle: "h23" });
}

export function dayName(date) {
  const style = { weekday: "long", year: "numeric", month: "long", day: "numeric" };
  return new Date(`${date}T12:00`).toLocaleDateString(language, style);
}

export function duration(seconds) {
  if (seconds >= 1) return t("seconds", { count: seconds.toFixed(1) });
  return t("milliseconds", { count: (seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0) });
}
