// A small Markdown renderer. HTML stays text, images are named but never loaded, and only
// http, https and mailto addresses become links. Every search is bounded, so time is linear.

import { h } from "./dom.js";
import { table } from "./parts.js";
import { t } from "./words.js";

const DEEPEST = 8;
const INLINE = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<ticks>`{1,3})(?<code>[^`]{1,2000})\k<ticks>/,
    /(?<image>!?)\[(?<label>[^[\]]{0,500})\]\((?<target>(?:[^()\n]|\([^()\n]{0,200}\)){1,2000})\)/,
    /(?<bare>https?:\/\/[!#-'+-;=?-Z_a-z~]{0,2000}[\w/=#-])/,
    /\*\*\*(?<both>[^\s*][^*]{0,1000})\*\*\*/,
    /\*\*(?<strong>[^\s*].{0,1000}?)\*\*/,
    /~~(?<del>[^\s~][^~]{0,1000})~~/,
    /(?<![\w*])(?<mark>[*_])(?<em>[^\s*_][^*_\n]{0,500})(?<!\s)\k<mark>(?!\w)/,
  ].map((each) => each.source).join("|"),
  "g",
);
const FENCE = /^\s{0,8}(`{3,20}|~{3,20})[^`]{0,100}$/;
const HEADING = /^(#{1,6}) (.*)/;
const RULE = /^ {0,3}([-*_])(?: ?\1){2,80} *$/;
const ITEM = /^( {0,12})([-*+]|\d{1,9}[.)]) /;
const QUOTE = /^ {0,3}> ?/;

function anchor(target, content) {
  const href = target.trim().split(" ")[0];
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return content;
  return h("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, content);
}

function span(found, depth) {
  const inner = (text) => inline(text, depth + 1);
  if (found.escaped) return found.escaped;
  if (found.code) return h("code", {}, found.code);
  if (found.image) return h("span.muted", {}, t("image", { label: found.label || found.target }));
  if (found.target) return anchor(found.target, inner(found.label || found.target));
  if (found.bare) return anchor(found.bare, found.bare);
  if (found.both) return h("strong", {}, h("em", {}, inner(found.both)));
  const tag = ["strong", "del", "em"].find((name) => found[name]);
  return h(tag, {}, inner(found[tag]));
}

function inline(text, depth = 0) {
  if (depth > DEEPEST) return text;
  const nodes = [];
  let at = 0;
  for (const match of text.matchAll(INLINE)) {
    nodes.push(text.slice(at, match.index), span(match.groups, depth));
    at = match.index + match[0].length;
  }
  return [nodes, text.slice(at)];
}

const cells = (line) =>
  line.trim().replace(/^\||\|$/g, "").split(/(?<!\\)\|/).map((cell) => inline(cell.trim()));

function blocks(lines, depth) {
  if (depth > DEEPEST) return h("p", {}, lines.join("\n"));
  let at = 0;
  const take = (belongs) => {
    const start = at;
    while (at < lines.length && belongs(lines[at])) at += 1;
    return lines.slice(start, at);
  };
  const tableStarts = () => {
    const below = lines[at + 1] ?? "";
    const ruled = /^[\s|:-]+$/.test(below) && below.includes("-") && below.includes("|");
    return ruled && lines[at].includes("|");
  };
  const isProse = (line) =>
    line.trim() && !tableStarts() && ![FENCE, HEADING, RULE, ITEM, QUOTE].some((r) => r.test(line));

  function list([, indent, marker]) {
    const numbered = (text) => /\d/.test(text);
    const nested = " ".repeat(indent.length + 2);
    const items = [];
    let item;
    while ((item = ITEM.exec(lines[at] ?? "")) && numbered(item[2]) === numbered(marker)) {
      const first = lines[at++].slice(item[0].length);
      const margin = new RegExp(`^ {0,${item[0].length}}`);
      const more = take((line) => !line.trim() || line.startsWith(nested));
      const own = [first, ...more.map((line) => line.replace(margin, ""))];
      items.push(h("li", {}, blocks(own, depth + 1)));
    }
    return numbered(marker) ? h("ol", { start: parseInt(marker, 10) }, items) : h("ul", {}, items);
  }

  function block() {
    const line = lines[at];
    let match;
    if ((match = FENCE.exec(line))) {
      at += 1;
      const code = take((each) => !each.trim().startsWith(match[1]));
      at += 1;
      return h("pre", { tabindex: 0 }, code.join("\n"));
    }
    if ((match = HEADING.exec(line))) {
      at += 1;
      return h(match[1].length < 3 ? "h2" : "h3", {}, inline(match[2]));
    }
    if (RULE.test(line)) {
      at += 1;
      return h("hr");
    }
    if ((match = ITEM.exec(line))) return list(match);
    if (QUOTE.test(line)) {
      const quoted = take((each) => QUOTE.test(each)).map((each) => each.replace(QUOTE, ""));
      return h("blockquote", {}, blocks(quoted, depth + 1));
    }
    if (tableStarts()) {
      at += 2;
      return table(cells(line), take((each) => each.includes("|")).map(cells));
    }
    return h("p", {}, inline(take(isProse).join("\n")));
  }

  const nodes = [];
  while (at < lines.length) {
    if (lines[at].trim()) nodes.push(block());
    else at += 1;
  }
  return nodes;
}

export const markdown = (text) => blocks(text.split(/\r?\n/), 0);
