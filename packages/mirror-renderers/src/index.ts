export { formatNote, type NoteOptions } from "./format.js";
export { type NoteModel, type NoteModelResult, type Shape, toNoteModel } from "./note-model.js";
