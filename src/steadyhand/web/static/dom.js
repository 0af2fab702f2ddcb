// Builds DOM nodes. A string is always text, never markup.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(node, classes, attributes, children) {
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value === true) node.setAttribute(name, "");
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return fill(node, children);
}

/** h("p.note", {title: "x"}, "text", node, [more]); empty children are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, attributes, children);
}

export function svg(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return build(node, classes, attributes, children);
}

export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of present(children)) node.append(child);
  return node;
}

const UNSEEN = /((?!\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;

/** The text, with a visible mark for each character that could hide or reorder it. */
export function visible(text) {
  return text.split(UNSEEN).map((part, index) => {
    if (index % 2 === 0) return part;
    const code = part.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
    return h("mark.unseen", {}, `U+${code}`);
  });
}

export const asText = (value) =>
  typeof value === "string" ? value : JSON.stringify(value, null, 2);

/** Makes what is typed into a field survive a reload, until `forget`. */
export function remembered(field, key, initial = "") {
  field.dataset.key = `steadyhand.typed.${key}`;
  field.value = sessionStorage.getItem(field.dataset.key) ?? initial;
  field.oninput = () => sessionStorage.setItem(field.dataset.key, field.value);
  return field;
}

export const forget = (field) => sessionStorage.removeItem(field.dataset.key);
