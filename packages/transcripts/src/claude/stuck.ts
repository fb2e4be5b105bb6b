import type { Node } from "./node.js";
import type { Resumed } from "./resume.js";

/** These come back with every request. */
const LASTING_ERROR = /\b(?:400|413|422)\b(?![,.]\d)|invalid_request|too (?:long|large)/i;
/** These pass, or concern the account and not the session, whatever their status. */
const PASSING_ERROR =
  /rate.?limit|usage limit|overloaded|credit balance|organization has been disabled|content filtering|API Error: (?:429|5\d\d)/i;

/** The rejected request that the session ends on, unless a repair has since removed its cause. */
export function rejectionIn({ chain }: Resumed): Node | undefined {
  for (const node of chain) {
    const { role, error, isSynthetic } = node;
    if (error === "" || (role === "assistant" && error === undefined && !isSynthetic)) break;
    if (error && LASTING_ERROR.test(error) && !PASSING_ERROR.test(error)) return node;
  }
  return undefined;
}
