import type { Client } from "./clients/client.js";
import type { ClientName } from "./install.js";

/** One row of the table. */
export interface Result {
  /** What the client did, and what harn said or did, in a few words each. */
  client: string;
  harn: string;
  /** Empty when the two agree. */
  disagreements: string[];
}

export interface Trial {
  name: string;
  client: ClientName;
  /** Undefined when this release of the client lacks what the trial is about. */
  run(client: Client): Promise<Result | undefined>;
}
