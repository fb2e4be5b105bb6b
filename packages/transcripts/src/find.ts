import fs from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { explainSystemError, HarnError } from "@ledger/findings";
import { parseJson } from "@ledger/jsonl";
import {
  type Context,
  expandHome,
  findProjectRoot,
  inMainCheckout,
  isWithin,
  realPlaceOf,
  requireDirectory,
} from "@ledger/project";
import { claudeHome, codexHome } from "./homes.js";

export interface Selection extends Context {
  /** Files, folders to search, or session ids. By default, the project's sessions. */
  targets?: readonly string[] | undefined;
  /** Every session of both agents. */
  all?: boolean | undefined;
  repoRoot?: string | undefined;
  /** Projects within this one whose sessions are left out. */
  except?: readonly string[] | undefined;
  /** To share between calls, so that each file's start is read once. */
  index?: SessionIndex | undefined;
}

const TRANSCRIPT_NAME = /\.jsonl(?:\.zst|\.gz)?$/;
const NOT_A_TRANSCRIPT = /^(?:journal|history|session_index)\.jsonl$|\.(?:orphaned|superseded)-/;
const NOT_SEARCHED = /^(?:tool-results|node_modules|\.git)$/;
const HEAD_BYTES = 64 * 1024;
const MAX_FOLDER_NAME = 200;

/** A folder that cannot be listed is returned itself, so that it is reported as unchecked. */
function filesBelow(folder: string): string[] {
  let entries: fs.Dirent[];
  try {
    entries = fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return fs.existsSync(folder) ? [folder] : [];
  }
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return NOT_SEARCHED.test(entry.name) ? [] : filesBelow(path);
    return TRANSCRIPT_NAME.test(entry.name) && !NOT_A_TRANSCRIPT.test(entry.name) ? path : [];
  });
}

function folderNameOf(cwd: string): string {
  return cwd.normalize("NFC").replace(/[^a-zA-Z0-9]/g, "-");
}

interface Origin {
  path: string;
  cwd: string | undefined;
  /** That folder, and the same one in the main checkout, each with a final slash. */
  places: string[];
  /** Claude Code's name for it. */
  folder: string;
}

/** The session files of both agents on this machine. */
export class SessionIndex {
  private readonly projects: string;
  private listed: string[] | undefined;
  private origins: Origin[] | undefined;

  constructor(private readonly context: Context) {
    this.projects = join(claudeHome(context), "projects");
  }

  get paths(): string[] {
    const codex = ["sessions", "archived_sessions"].map((name) => join(codexHome(this.context), name));
    this.listed ??= [this.projects, ...codex].flatMap(filesBelow);
    return this.listed;
  }

  /** The files of the sessions whose id starts with this, subagents' included. */
  withId(prefix: string): string[] {
    const wanted = prefix.toLowerCase();
    const idsIn = (path: string) =>
      isWithin(this.projects, path)
        ? relative(this.projects, path).split("/").slice(1)
        : [basename(path).replace(/^rollout-[\d-]+T\d\d-\d\d-\d\d-/, "")];
    return this.paths.filter((path) => idsIn(path).some((name) => name.toLowerCase().startsWith(wanted)));
  }

  /** Those that were started in the project, in a folder below it or in one of its worktrees. */
  ofProject(root: string): string[] {
    const real = realPlaceOf(root);
    const name = folderNameOf(real);
    const inside = join(real, "/");
    this.origins ??= this.paths.map((path) => this.originOf(path));
    const belonging = this.origins.filter(({ cwd, places, folder }) => {
      if (places.some((place) => place.startsWith(inside))) return true;
      // Claude Code's folder name can stand for several paths, so it counts unless the file names another of them.
      const fits = name.length > MAX_FOLDER_NAME ? folder.startsWith(name.slice(0, MAX_FOLDER_NAME)) : folder === name;
      return (
        fits && (cwd === undefined || folderNameOf(cwd).slice(0, MAX_FOLDER_NAME) !== name.slice(0, MAX_FOLDER_NAME))
      );
    });
    return belonging.map(({ path }) => path);
  }

  /** The files that do not say, in a form that can be read here, which project they belong to. */
  get compressed(): string[] {
    return this.paths.filter((path) => !path.endsWith(".jsonl"));
  }

  private originOf(path: string): Origin {
    const cwd = startFolderIn(path);
    const places = cwd === undefined ? [] : [cwd, inMainCheckout(cwd)].map((place) => join(place, "/"));
    const folder = isWithin(this.projects, path) ? (relative(this.projects, path).split("/")[0] ?? "") : "";
    return { path, cwd, places, folder };
  }
}

export function startFolderIn(path: string): string | undefined {
  let fd: number | undefined;
  try {
    fd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    const head = Buffer.allocUnsafe(HEAD_BYTES);
    // Newer versions write the folder after a message, which may be long.
    for (
      let offset = 0, count = 1;
      count > 0 && offset < 64 * HEAD_BYTES && path.endsWith(".jsonl");
      offset += HEAD_BYTES - 4096
    ) {
      count = fs.readSync(fd, head, 0, HEAD_BYTES, offset);
      const at = head.subarray(0, count).indexOf('"cwd"');
      const cwd =
        at < 0
          ? undefined
          : parseJson(
              /^"cwd"\s*:\s*("(?:[^"\\]|\\.)*")/.exec(head.toString("utf8", at, Math.min(count, at + 4096)))?.[1] ?? "",
            );
      if (typeof cwd === "string") return realPlaceOf(resolve("/", cwd));
    }
  } catch {
    // Then only its folder can tell.
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
  return undefined;
}

export interface Found {
  paths: string[];
  /** Set when the paths are this project's. */
  repoRoot?: string;
  /** Compressed rollouts that may or may not be the project's. */
  unplaced: number;
}

export function findTranscripts(selection: Selection): Found {
  const { targets = [], all, cwd, index = new SessionIndex(selection) } = selection;
  if (all && targets.length > 0) throw new HarnError("bad_argument", "give either --all, or paths and session ids");
  if (all) return { paths: index.paths.toSorted(), unplaced: 0 };
  if (targets.length > 0)
    return { paths: [...new Set(targets.flatMap((target) => pathsFor(target, selection, index).sort()))], unplaced: 0 };
  const repoRoot = selection.repoRoot === undefined ? findProjectRoot(selection) : resolve(cwd, selection.repoRoot);
  requireDirectory(repoRoot);
  const others = new Set(selection.except?.flatMap((root) => index.ofProject(root)));
  const paths = index.ofProject(repoRoot).filter((path) => !others.has(path));
  return { paths: paths.sort(), repoRoot, unplaced: index.compressed.length };
}

function pathsFor(target: string, context: Context, index: SessionIndex): string[] {
  const path = resolve(context.cwd, expandHome(target, context));
  try {
    if (fs.lstatSync(path, { throwIfNoEntry: false }))
      return fs.statSync(path, { throwIfNoEntry: false })?.isDirectory() ? filesBelow(path) : [path];
  } catch (error) {
    throw explainSystemError(error, `read ${path}`);
  }
  const files = /^[\w-]{4,}$/.test(target) ? index.withId(target) : [];
  if (files.length === 0) throw new HarnError("not_found", `${target} is no file or folder, and no session's id`);
  const ids = new Set(files.map((file) => new RegExp(`${target}[0-9a-f-]*`, "i").exec(file)?.[0].slice(0, 36)));
  if (ids.size > 1)
    throw new HarnError("bad_argument", `${target} starts several session ids: ${[...ids].slice(0, 5).join(", ")}`);
  return files;
}
