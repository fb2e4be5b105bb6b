import { UNKNOWN } from "../unknown.js";

/** The strings that an expression may be. A list is all of its items. */
export type Value = readonly string[];

export const ANY: Value = [UNKNOWN];

const MAX_ALTERNATIVES = 64;

/** Each way to pick one string from every value, put together. */
export function combine(values: Value[], join: (left: string, right: string) => string): Value {
  const [first = ANY, ...rest] = values;
  return rest.reduce(
    (lefts, rights) => lefts.flatMap((left) => rights.map((right) => join(left, right))).slice(0, MAX_ALTERNATIVES),
    first,
  );
}

export function concatenate(values: Value[]): Value {
  return combine(values, (left, right) => left + right);
}

export function joinPaths(values: Value[]): Value {
  return combine(values, (left, right) => (right.startsWith("/") ? right : `${left}/${right}`));
}

/** The rest of a list. A single value is a string, whose part is not worked out. */
export function sliced(value: Value, from: string | undefined): Value {
  return value.length > 1 ? value.slice(Number(from)) : ANY;
}
