import type { Code } from "../defects.js";
import type { Node } from "./node.js";
import type { Surgery } from "./surgery.js";

/** Something wrong with how the records hang together, and the change that would mend it. */
export interface Fault {
  code: Code;
  node: Node;
  message: string;
  mend(surgery: Surgery, code: Code): void;
  /** The parent that the change gives `node`. */
  parent?: Node;
  /** The client notices this kind of break, and may look for a parent by itself. */
  isBridgeable?: boolean;
  /** The change may join two conversations, so it is made only on request. */
  isGuess?: boolean;
  /** The link may be as it was meant, so it is a fault only if resume has lost one of these. */
  onlyIfLost?: Node[] | undefined;
  /** Without the change, a later repair would go wrong. It is no finding of its own. */
  isSilent?: boolean;
  /** What no change can bring back. */
  gone?: string | undefined;
}
