/** Building pages from data, so that text always stays text. */

/**
 * @typedef {Node | string | number | boolean | null | undefined | readonly unknown[]} Child
 * @typedef {{[name: string]: unknown} & {
 *   [Name in keyof HTMLElementEventMap as `on${Name}`]?: (event: HTMLElementEventMap[Name]) => any
 * }} Props
 */

/** @type {WeakMap<Node, Props>} */
const madeWith = new WeakMap();

/**
 * Makes an element. A null or boolean child is skipped.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props | Child} [props] DOM properties, attributes, `style` as an object, and for
 *   {@link fill} `key` and `keep`
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, props, ...children) {
  const element = document.createElement(tag);
  const hasProps = props?.constructor === Object;
  const given = hasProps ? /** @type {Props} */ (props) : {};
  const { key, keep, style, ...rest } = given;
  element.append(...nodes(hasProps ? children : [props, children]));
  if (typeof style === "string") throw new TypeError('Write `style` as {color: "red"}.');
  for (const [name, value] of Object.entries(style ?? {})) {
    if (name.includes("-")) element.style.setProperty(name, value);
    else Reflect.set(element.style, name, value);
  }
  for (const [name, value] of Object.entries(rest)) {
    if (value == null) continue;
    // A handler such as `() => ready && go()` must not cancel its event by returning false.
    if (typeof value === "function")
      Reflect.set(element, name, (/** @type {Event} */ event) => void value(event));
    else if (!(name in element && Reflect.set(element, name, value))) {
      element.setAttribute(name, `${value}`);
    }
  }
  if (!keep) madeWith.set(element, given);
  return element;
}

/**
 * Makes `element` show these children. An old child with the same tag and `key` is updated in
 * place of the new one, so a redraw loses no focus, typed text, animation or half-made click.
 * Give `keep: true` to an element that you hold on to: it is then inserted as it is.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const wanted = nodes(children);
  const spare = new Set(element.childNodes);
  const staying = wanted.map((node) => spare.delete(/** @type {ChildNode} */ (node)));
  const placed = wanted.map((node, index) => {
    if (staying[index]) return node;
    for (const old of spare) {
      if (absorb(old, node) && spare.delete(old)) return old;
    }
    return node;
  });
  for (const old of spare) old.remove();
  let next = element.firstChild;
  for (const node of placed) {
    if (node === next) next = next.nextSibling;
    else element.insertBefore(node, next);
  }
}

/**
 * @param {unknown[]} children
 * @returns {Node[]}
 */
function nodes(children) {
  return children
    .flat(Infinity)
    .filter((child) => child != null && typeof child !== "boolean")
    .map((child) => (child instanceof Node ? child : new Text(`${child}`)));
}

/**
 * Makes `old` look and behave like `fresh`, if it can.
 * @param {Node} old
 * @param {Node} fresh
 */
function absorb(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return false;
  if (old instanceof SVGElement) return old.isEqualNode(fresh);
  if (!(old instanceof HTMLElement && fresh instanceof HTMLElement)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return true;
  }
  const [before, after] = [madeWith.get(old), madeWith.get(fresh)];
  if (!before || !after || before.key !== after.key) return false;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === old.getAttribute(name)) continue;
    // The content security policy refuses a style that is set as an attribute.
    if (name === "style") old.style.cssText = fresh.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  fill(old, ...fresh.childNodes);
  for (const name of Object.keys({ ...before, ...after })) {
    const unreflected = name.startsWith("on") || name === "value" || name === "checked";
    if (unreflected && before[name] !== after[name])
      Reflect.set(old, name, Reflect.get(fresh, name));
  }
  madeWith.set(old, after);
  return true;
}
