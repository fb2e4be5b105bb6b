import { on } from "node:events";
import { HarnError } from "@ledger/findings";
import { lines, type Repository } from "./repository.js";

const LF = 10;
/** Of up to 64 KiB each. */
const QUEUED_CHUNKS = { highWaterMark: 512, lowWaterMark: 256 };

/** Reads objects through one long-lived `git cat-file`. One `read` at a time. */
export class Objects {
  private readonly batch: ReturnType<Repository["start"]>;
  /** What git has sent ahead, so that it can unpack while we parse. */
  private readonly chunks: AsyncIterator<Buffer[], undefined>;
  private unread: Buffer = Buffer.alloc(0);
  private readonly absent = new Set<string>();
  private isPartial: Promise<boolean> | undefined;

  constructor(private readonly repository: Repository) {
    this.batch = repository.start(["cat-file", "--batch"]);
    this.chunks = on(this.batch.child.stdout, "data", { close: ["close"], ...QUEUED_CHUNKS });
  }

  /** Call before reading what these commits hold: in a partial clone, git dies when asked for an object that it lacks. */
  async noteAbsent(commits: string[]): Promise<void> {
    if (commits.length === 0) return;
    this.isPartial ??= this.repository
      .ask("config", "--get-regexp", String.raw`^(remote\..*\.promisor|extensions\.partialclone)$`)
      .then(Boolean);
    if (!(await this.isPartial)) return;
    const args = ["rev-list", "--objects", "--no-walk", "--missing=print", "--quiet", "--stdin"];
    for (const [oid] of (await this.repository.run(args, { input: lines(commits) })).matchAll(/(?<=^\?)\w+/gm))
      this.absent.add(oid);
  }

  /** The content of each object in turn; undefined for one that the repository lacks. It must be read to its end. */
  async *read(oids: readonly string[]): AsyncGenerator<Buffer | undefined, undefined> {
    this.batch.child.stdin.write(lines(oids.filter((oid) => !this.absent.has(oid))));
    for (const oid of oids) yield this.absent.has(oid) ? undefined : await this.next();
  }

  async readAll(oids: Iterable<string>): Promise<Map<string, Buffer | undefined>> {
    const wanted = [...new Set(oids)];
    const contents = new Map<string, Buffer | undefined>();
    for await (const content of this.read(wanted)) contents.set(wanted[contents.size] as string, content);
    return contents;
  }

  /** Leaves out what the repository lacks. */
  async sizesOf(oids: string[]): Promise<Map<string, number>> {
    const input = lines(oids.filter((oid) => !this.absent.has(oid)));
    const listing = input && (await this.repository.run(["cat-file", "--batch-check", "--buffer"], { input }));
    return new Map(Array.from(listing.matchAll(/^(\w+) blob (\d+)$/gm), ([, oid = "", size]) => [oid, Number(size)]));
  }

  close(): void {
    this.batch.child.stdout.destroy();
    this.batch.child.kill();
  }

  private async next(): Promise<Buffer | undefined> {
    while (!this.unread.includes(LF)) this.unread = Buffer.concat([this.unread, await this.more()]);
    const end = this.unread.indexOf(LF);
    const size = Number(/ (\d+)$/.exec(this.unread.toString("latin1", 0, end))?.[1]);
    this.unread = this.unread.subarray(end + 1);
    if (Number.isNaN(size)) return undefined;
    // The content is followed by a line break.
    const content = Buffer.allocUnsafe(size + 1);
    for (let filled = 0; filled <= size; ) {
      if (this.unread.length === 0) this.unread = await this.more();
      const count = this.unread.copy(content, filled);
      filled += count;
      this.unread = this.unread.subarray(count);
    }
    return content.subarray(0, size);
  }

  private async more(): Promise<Buffer> {
    const chunk = (await this.chunks.next()).value?.[0];
    if (chunk) return chunk;
    throw new HarnError("io_error", `git cat-file stopped in ${this.repository.path}: ${await this.batch.exit}`);
  }
}
