import type { Code } from "./defects.js";

/** The first that fits. The wordings are from users' reports, and change between versions. */
const WORDINGS: [RegExp, Code][] = [
  [/server[_ ](?:tool|result)|srvtoolu_|web_search_tool_result/, "server_pair_split"],
  [/tool_use[._]id.*match pattern/, "bad_tool_id"],
  [/duplicate item found/, "duplicate_item"],
  [/did not contain valid utf-8/, "bad_line"],
  [/(?:tool_use ids?|call ids?) must be unique|duplicate (?:tool_use|tool call|call_id)/, "duplicate_call_id"],
  [
    /unexpected tool_use_id|must have a corresponding tool_use|no tool call found|result has no (?:tool )?call/,
    "orphan_result",
  ],
  [
    /without tool_result|must have a corresponding tool_result|tool use concurrency|no tool output found|call has no result|output is missing for call/,
    "unanswered_call",
  ],
  [/prompt is too long|request.too.large|context.(?:window|length)|image.*exceed/, "stuck_on_error"],
  [/surrogate/, "lone_surrogate"],
  [/thinking.*(?:signature|modified|block)|signature.*thinking/, "thinking_rejected"],
  [/text (?:content )?blocks? must|(?:blank|empty) text|non-whitespace text|non-empty content/, "empty_text"],
  [/(?:process|invalid|bad|empty) image|image.*(?:empty|base64|media.type|not valid|invalid)/, "bad_image"],
  [/\bname\b.*(?:at most \d+ characters|too long|match pattern)/, "bad_tool_name"],
  [/ordinal.*missing|missing.*ordinal|no ordinal/, "ordinal_missing"],
  [/ordinal/, "ordinal_repeat"],
  [/session[_ ]meta|parse thread id|parse conversation id/, "no_header"],
  [/cycle detected|circular.*parent/, "cycle"],
  [/unterminated string|unexpected end of json|eof while parsing/, "torn_tail"],
  [/after json at position|trailing characters/, "glued"],
];

/** The transcript defect behind an error that a client showed, if it is a known one. */
export function defectBehind(message: string): Code | undefined {
  const plain = message
    .slice(0, 10_000)
    .toLowerCase()
    .replace(/[`'"\\]/g, "")
    .replace(/\s+/g, " ");
  return WORDINGS.find(([pattern]) => pattern.test(plain))?.[1];
}
