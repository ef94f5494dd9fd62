/** Forms made from JSON Schema. */

import { h } from "playhall";
import { field, form } from "./widgets.js";

/**
 * @typedef {Record<string, any>} Schema
 * @typedef {{element: HTMLElement, read(): any}} Control
 */

const DEEPEST = 4;

/**
 * One form for each action of a game.
 * @param {Schema} schema the body of `api/games/NAME/schema`
 * @param {(action: string, args: object) => unknown} act
 */
export function actionForms(schema, act) {
  const forms = Object.entries(schema.properties.actions.properties).map(([action, args]) => {
    const { element, read } = fields(args, schema);
    const { description } = resolve(args, schema);
    const made = form(
      () => act(action, read()),
      description && h("p", { class: "muted" }, description),
      element,
      h("button", { class: "primary" }, label(action)),
    );
    made.classList.add("card");
    made.ariaLabel = label(action);
    return made;
  });
  return h("div", { class: "stack", keep: true }, forms);
}

/**
 * The controls for an object. `read` leaves out those left empty, and throws on bad JSON.
 * @param {Schema} schema
 * @param {Schema} root holds what `$ref` points to
 * @returns {Control}
 */
export function fields(schema, root, depth = 0) {
  const { properties = {}, required = [] } = resolve(schema, root);
  const controls = Object.entries(properties).map(([name, property]) => {
    const { element, read } = control(name, property, root, required.includes(name), depth);
    return { name, element, read };
  });
  return {
    element: h(
      "div",
      { class: "fields", keep: true },
      controls.map(({ element }) => element),
    ),
    read: () => Object.fromEntries(controls.map(({ name, read }) => [name, read()])),
  };
}

/**
 * @param {string} name
 * @param {Schema} given
 * @param {Schema} root
 * @param {boolean} required
 * @param {number} depth
 * @returns {Control}
 */
function control(name, given, root, required, depth) {
  /** @type {Schema[]} */
  const choices = given.anyOf ?? [given];
  const kinds = choices.filter((choice) => choice.type !== "null");
  const nullable = kinds.length < choices.length;
  const schema = { ...(kinds.length === 1 ? resolve(kinds[0], root) : {}), ...given };
  // The title of a `$ref` is its class's name, which says less than the field's.
  const title = given.title ?? kinds[0]?.title ?? label(name);
  const { type, default: initial } = schema;
  const empty = nullable ? null : undefined;
  required &&= !nullable;

  /** @type {(input: HTMLElement, read: () => unknown, hint?: string) => Control} */
  const labelled = (input, read, hint) => ({
    element: field(title, input, given.description ?? hint),
    read,
  });

  if (schema.enum || "const" in schema) {
    /** @type {unknown[]} */
    const values = [...(schema.enum ?? [schema.const]), ...(nullable ? [null] : [])];
    const options = values.map((value) => h("option", { selected: value === initial }, `${value}`));
    const select = h("select", options);
    return labelled(select, () => values[select.selectedIndex]);
  }
  if (type === "boolean" && !nullable) {
    const box = h("input", { type: "checkbox", checked: initial === true });
    return labelled(box, () => box.checked);
  }
  if (type === "integer" || type === "number") {
    const step = type === "integer" ? 1 : 0;
    const min = schema.minimum ?? (schema.exclusiveMinimum + step || null);
    const max = schema.maximum ?? (schema.exclusiveMaximum - step || null);
    const input = h("input", { type: "number", step: step || "any", min, max, required });
    input.value = initial ?? "";
    input.placeholder = nullable ? "Optional" : "";
    return labelled(input, () => (input.value === "" ? empty : input.valueAsNumber));
  }
  if (type === "string") {
    const input = h("input", { value: initial, required: required && schema.minLength > 0 });
    return labelled(input, () => (input.value === "" && nullable ? null : input.value));
  }
  if (schema.properties && !nullable && depth < DEEPEST) {
    const { element, read } = fields(schema, root, depth + 1);
    return { element: h("fieldset", h("legend", title), element), read };
  }
  const sample = initial ?? { array: [], object: {} }[/** @type {string} */ (type)];
  const area = h("textarea", { rows: 2, required, spellcheck: false });
  area.value = sample == null || nullable ? "" : JSON.stringify(sample);
  return labelled(area, () => (area.value.trim() ? parse(area.value, title) : empty), "As JSON");
}

/**
 * @param {Schema} schema
 * @param {Schema} root
 * @returns {Schema}
 */
function resolve(schema, root) {
  /** @type {string[]} */
  const path = schema.$ref?.split("/").slice(1);
  return path?.reduce((part, key) => part[decodeURIComponent(key)], root) ?? schema;
}

/**
 * @param {string} text
 * @param {string} title
 */
function parse(text, title) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${title} is not valid JSON.`);
  }
}

/** @param {string} name */
function label(name) {
  return name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
}
