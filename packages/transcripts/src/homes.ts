import { join, resolve } from "node:path";
import { type Context, expandHome, firstSet } from "@ledger/project";
import { type Agent, FORMATS, type KnownFormat } from "./formats.js";

export function homeOf({ home }: KnownFormat, context: Context): string {
  return resolve(context.cwd, expandHome(firstSet(context, home.variable) ?? home.byDefault, context));
}

export function foldersOf(format: KnownFormat, context: Context): string[] {
  return format.folders.map((name) => join(homeOf(format, context), name));
}

export function retentionDays(context: Context, repoRoot: string | undefined): Map<Agent, number | undefined> {
  return new Map(FORMATS.map((format) => [format.agent, format.retention?.days(homeOf(format, context), repoRoot)]));
}
