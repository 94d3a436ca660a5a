// The kinds of step, read from the OpenAPI document, so that a new step needs no change here.

/** @typedef {{type: string, [field: string]: any}} Step */
/** @typedef {Record<string, any>} Schema A JSON Schema. */

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {Schema} schema Without its `null` alternative.
 * @property {boolean} nullable
 */

/** @typedef {{help: string, example: Step, fields: Field[]}} StepKind */
/** @typedef {Map<string, StepKind>} Catalog By `type`. */

/**
 * @param {Schema} openapi
 * @returns {Catalog}
 */
export function readCatalog(openapi) {
  /** @type {(schema: Schema) => Schema} Follows references, and unwraps `X | null`. */
  const resolve = ({ $ref, anyOf, allOf, ...rest }) => {
    const own = { ...allOf?.[0], ...rest };
    const inner = $ref ? openapi.components.schemas[$ref.split("/").at(-1)] : anyOf?.[0];
    return inner ? { ...resolve(inner), ...own } : own;
  };

  /** @type {(entry: [string, Schema]) => Field} */
  const readField = ([name, schema]) => ({
    name,
    schema: resolve(schema),
    nullable: "anyOf" in schema,
  });

  /** @type {(schema: Schema) => StepKind} */
  const readKind = ({ description = "", examples, required = [], properties }) => ({
    help: description.split("\n\n")[0],
    example: examples[0],
    fields: Object.entries(properties)
      .filter(([name]) => name !== "type")
      .map(readField)
      .sort((a, b) => required.includes(b.name) - required.includes(a.name)),
  });

  const request = openapi.paths["/v1/passwords"].post.requestBody.content["application/json"];
  const step = resolve(resolve(resolve(request.schema).properties.pipeline).items);
  /** @type {StepKind[]} */
  const kinds = step.oneOf.map(resolve).map(readKind);
  return new Map(kinds.map((kind) => [kind.example.type, kind]));
}
