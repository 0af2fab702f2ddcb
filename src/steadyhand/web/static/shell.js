// What surrounds a view: navigation, the list of conversations, language and theme.

import { get, news } from "./api.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { button, iconButton } from "./parts.js";
import { link, route } from "./route.js";
import { language, t } from "./words.js";

const THEME = "steadyhand.theme";
const NEEDS = { todos: ["todos"], day: ["calendar", "rooms"], drafts: ["mail"], trash: ["trash"] };
const side = document.getElementById("side");
const offline = document.getElementById("offline");
const conversations = h("nav.conversations");
const counts = [h("span.count"), h("span.count")];
const root = document.documentElement;

root.dataset.theme = localStorage.getItem(THEME) ?? "";

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = wanted === system ? "" : wanted;
  localStorage.setItem(THEME, root.dataset.theme);
}

function showMenu(open) {
  document.body.classList.toggle("menu-open", open);
  if (open) side.querySelector("button").focus();
}

export function markCurrent() {
  const { view = "chat", session } = route();
  for (const each of side.querySelectorAll("nav a")) {
    each.ariaCurrent = each.hash === link({ view, session }) ? "page" : null;
  }
}

async function listConversations() {
  const entry = ({ session, opening }) =>
    h("a", { href: link({ view: "chat", session }) }, opening);
  const found = await get("conversations").catch(() => null); // if not, the list stays as it is
  if (!found) return;
  fill(conversations, found.length > 0 && h("h2", {}, t("conversations")), found.map(entry));
  markCurrent();
}

export function drawShell(me, switchLanguage) {
  const brand = () => h("span.brand", {}, h("img", { src: "icon.svg", alt: "" }), "Steadyhand");
  const offered = (view) => NEEDS[view].some((each) => me.views.includes(each));
  const views = ["chat", "inbox", "log", ...Object.keys(NEEDS).filter(offered)];
  const entry = (view) =>
    h("a", { href: link({ view }) }, icon(view), t(view), view === "inbox" && counts[0]);
  const other = language === "zh" ? "en" : "zh";
  conversations.ariaLabel = t("conversations");
  fill(offline, t("offline"));
  fill(
    side,
    h("header", {}, brand(), iconButton("close", t("close_menu"), () => showMenu(false))),
    h("nav", { "aria-label": t("menu") }, views.map(entry)),
    conversations,
    h(
      "footer",
      {},
      h("small", {}, [me.user, me.model].filter(Boolean).join(" · ")),
      button(t("other_language"), () => switchLanguage(other), "quiet"),
      button(t("theme"), switchTheme, "quiet"),
    ),
  );
  fill(
    document.getElementById("bar"),
    iconButton("menu", t("menu"), () => showMenu(true)),
    brand(),
    h("a", { href: link({ view: "inbox" }), "aria-label": t("inbox") }, icon("inbox"), counts[1]),
  );
  markCurrent();
  listConversations();
}

side.addEventListener("click", ({ target }) => target.closest("a") && showMenu(false));
side.addEventListener("keydown", ({ key }) => key === "Escape" && showMenu(false));
news.addEventListener("asked", listConversations);
news.addEventListener("offline", () => (offline.hidden = false));
news.addEventListener("online", () => (offline.hidden = true));
news.addEventListener("pending", ({ detail: { pending } }) => {
  for (const count of counts) fill(count, pending.length || null);
});
