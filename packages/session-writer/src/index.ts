export { type EmitOptions, type EmitResult, emitSession } from "./emit.js";
