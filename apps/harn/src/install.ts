import { join } from "node:path";
import manifest from "../package.json" with { type: "json" };

/** The scripts are found from where the bundle really is, and never from the environment. */
export const install = { version: manifest.version, scripts: join(__filename, "../../scripts") };
