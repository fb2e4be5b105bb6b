// harn, as a user would build it around a store of their own.
import { STORES } from "@ledger/doctor";
import { main } from "@ledger/harn-cli";
import { notesStore } from "../../doctor/test/notes-store.mjs";

await main(process.argv.slice(2), { version: "0.0.0", scripts: "", stores: [...STORES, notesStore] });
