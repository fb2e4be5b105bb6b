// Writes generated/: the published JSON Schema, and an ajv validator that needs neither zod nor ajv at run time.
import { mkdirSync, writeFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import standalone from "ajv/dist/standalone/index.js";
import { z } from "zod";
import { eventSchema, sessionSchema } from "../src/zod.js";

interface Schema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  additionalProperties?: unknown;
}

/** Folds `anyOf` over different types into a type list, which ajv checks faster and reports as one error. */
function simplify({ anyOf, additionalProperties: _anything, ...schema }: Schema): Schema {
  if (schema.items) schema.items = simplify(schema.items);
  for (const [key, property] of Object.entries(schema.properties ?? {})) {
    schema.properties = { ...schema.properties, [key]: simplify(property) };
  }
  if (!anyOf) return schema;
  const branches = anyOf.map(simplify);
  const type = branches.flatMap((branch) => branch.type ?? []);
  if (new Set(type).size !== type.length) throw new Error(`cannot fold a union that repeats a type: ${type}`);
  const folded: Schema = Object.assign({}, ...branches, schema, { type });
  return folded.enum && type.includes("null") ? { ...folded, enum: [...folded.enum, null] } : folded;
}

/** Each place in a record, as `waves[].role`, with what it must be. */
function expectations(schema: Schema, path: string): [string, string | undefined][] {
  return [
    [path, schema.description],
    ...(schema.items ? expectations(schema.items, `${path}[]`) : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, property]) =>
      expectations(property, path ? `${path}.${key}` : key),
    ),
  ];
}

/**
 * One ajv validator for each field, called for the keys that a record has. A single validator would look up
 * every optional field in every record, and on records of many shapes those misses cost more than the checks.
 */
function validatorCode({ properties = {}, required = [] }: Schema): string {
  const fields = Object.keys(properties);
  const options = { allErrors: true, allowUnionTypes: true, messages: false, unicodeRegExp: false };
  const ajv = new Ajv2020({ ...options, code: { source: true, esm: true } });
  // Fields with the same rule share a validator, which halves the code that each start-up must parse.
  const rules = [...new Set(fields.map((field) => JSON.stringify(properties[field])))];
  const validatorOf = (field: string) => `rule${rules.indexOf(JSON.stringify(properties[field]))}`;
  for (const [index, rule] of rules.entries()) ajv.addSchema(JSON.parse(rule), `rule${index}`);
  const validators = standalone
    .default(ajv, Object.fromEntries(rules.map((_, index) => [`rule${index}`, `rule${index}`])))
    // Only `minLength: 1` is used, so counting UTF-16 units gives the same verdict as ajv's helper.
    .replaceAll('require("ajv/dist/runtime/ucs2length").default', "(text) => text.length")
    .replaceAll("export const ", "const ");
  if (validators.includes("require(")) throw new Error("the validator would need ajv at run time");

  const cases = fields.map(
    (field, index) => `case ${JSON.stringify(field)}: ${required.includes(field) ? "present++;" : ""}
      if (!${validatorOf(field)}(value, ROOT)) (faults ??= []).push({ order: ${index}, field: key, errors: ${validatorOf(field)}.errors });
      break;`,
  );
  return `${validators}
const ROOT = { instancePath: "" };
export const required = ${JSON.stringify(required)};
export function findFaults(record) {
  let faults;
  let present = 0;
  for (const key in record) {
    const value = record[key];
    if (value !== undefined) switch (key) { ${cases.join("\n")} }
  }
  return faults ?? (present < ${required.length} ? [] : undefined);
}`;
}

function writeSchema(name: string, source: z.ZodType): Schema {
  const schema = simplify(z.toJSONSchema(source) as Schema);
  writeFileSync(`generated/${name}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`);
  return schema;
}

function writeValidator(name: string, schema: Schema): void {
  const code = validatorCode(schema);
  const expected = JSON.stringify(Object.fromEntries(expectations(schema, "")));

  writeFileSync(`generated/${name}.js`, `${code}\nexport const expected = ${expected};\n`);
  writeFileSync(
    `generated/${name}.d.ts`,
    `import type { FieldFault } from "../src/validate.js";
/** Undefined when no field is at fault and none is missing. */
export declare function findFaults(record: object): FieldFault[] | undefined;
export declare const required: string[];
export declare const expected: Record<string, string>;
`,
  );
}

mkdirSync("generated", { recursive: true });
writeValidator("session", writeSchema("session", sessionSchema));
writeSchema("event", eventSchema);
