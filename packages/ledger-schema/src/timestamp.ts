const LEAP_YEAR = "[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00";
const MONTH_AND_DAY = "(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31";
const HOUR = "(?:[01][0-9]|2[0-3])";
// The calendar is in the pattern, so that any JSON Schema validator enforces it without a format plug-in.
const DATE = `(?:[0-9]{4}-(?:${MONTH_AND_DAY})|(?:${LEAP_YEAR})-02-29)`;
const DATE_TIME = `${DATE}T${HOUR}:[0-5][0-9]:[0-5][0-9]`;

export const DATE_PATTERN = new RegExp(`^${DATE}$`);
export const TIMESTAMP_PATTERN = new RegExp(`^${DATE_TIME}(?:\\.[0-9]{3})?Z$`);
export const EVENT_TIME_PATTERN = new RegExp(`^${DATE_TIME}(?:\\.[0-9]{1,3})?Z$`);
const UNAMBIGUOUS = new RegExp(`^(${DATE_TIME})(?:\\.([0-9]+))?(Z|[+-]${HOUR}:?[0-5][0-9])$`);

export interface NormalTimestamp {
  /** In the ledger's form: the input itself if it already was, else `….sssZ`. */
  text: string;
  hadOffset: boolean;
  hadOtherPrecision: boolean;
}

export function isTimestamp(value: unknown): value is string {
  return typeof value === "string" && TIMESTAMP_PATTERN.test(value);
}

/** The same instant in the ledger's form, or undefined when the value does not name exactly one instant. */
export function normaliseTimestamp(value: unknown): NormalTimestamp | undefined {
  if (typeof value !== "string") return undefined;
  if (TIMESTAMP_PATTERN.test(value)) return { text: value, hadOffset: false, hadOtherPrecision: false };
  const [, dateTime, fraction = "000", zone] = UNAMBIGUOUS.exec(value) ?? [];
  if (zone === undefined) return undefined;
  // Cut, never rounded: rounding could move an instant into the next day.
  const local = `${dateTime}.${fraction.slice(0, 3).padEnd(3, "0")}`;
  const text = zone === "Z" ? `${local}Z` : new Date(`${local}${zone.slice(0, 3)}:${zone.slice(-2)}`).toISOString();
  // An offset can push the year out of four digits.
  if (text.length !== 24) return undefined;
  return { text, hadOffset: zone !== "Z", hadOtherPrecision: fraction.length !== 3 };
}

/** Negative when `a` is earlier. Both must be in the ledger's form. */
export function compareTimestamps(a: string, b: string): number {
  if (a.length !== b.length) return compareTimestamps(withFraction(a), withFraction(b));
  return a < b ? -1 : a > b ? 1 : 0;
}

function withFraction(timestamp: string): string {
  return timestamp.length === 20 ? `${timestamp.slice(0, 19)}.000Z` : timestamp;
}
