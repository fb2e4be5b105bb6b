// Applies a repair or an undo of one store in a process of its own, so that it can be killed or raced.
import { repair, STORES, undo } from "@ledger/doctor";
import { notesStore } from "./notes-store.mjs";

const [verb, kind] = process.argv.slice(2);
const stores = [...STORES, notesStore].filter((store) => store.kind === kind);
const options = { cwd: process.cwd(), env: process.env, stores, optIn: ["all"], approval: "test", apply: true };
console.log(JSON.stringify(await { repair, undo }[verb](options)));
