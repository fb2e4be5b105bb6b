export type { FileEdit, Format, Header, Message, ToolCall } from "./messages/model.js";
export { Transcript } from "./messages/reader.js";
