export { formatNote, type NoteOptions } from "./format.js";
export { Masker } from "./mirror/mask.js";
export { type MirrorOptions, type MirrorReport, mirrorSessions } from "./mirror/mirror.js";
export type { MirrorAction, MirrorResult } from "./mirror/publisher.js";
export { type NoteModel, type NoteModelResult, noteOf, type Shape, toNoteModel } from "./note-model.js";
