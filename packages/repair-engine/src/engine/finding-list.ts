import type { Finding } from "@ledger/findings";
import { type Listing, PackedList } from "./packed-list.js";

type Kind = Pick<Finding, "code" | "severity" | "fix">;
export type KindTest = (kind: Kind) => boolean;

export const SAMPLED_PER_KIND = 5;

/** Any number of findings in little memory. It answers questions about their kinds without unpacking them. */
export class FindingList<Item extends Finding = Finding> extends PackedList<Item> {
  /** In order: the first few of each kind, and all that are about no single line. */
  readonly sample: Item[] = [];
  private readonly kinds = new Map<string, { kind: Kind; count: number }>();

  /** Never packs: for findings that the caller wants as an array anyway. */
  static loose(findings: Iterable<Finding> = []): FindingList {
    const list = new FindingList(Number.POSITIVE_INFINITY);
    for (const finding of findings) list.push(finding);
    return list;
  }

  override push(finding: Item): void {
    super.push(finding);
    const key = `${finding.code} ${finding.severity} ${finding.fix}`;
    const tally = this.kinds.get(key) ?? { kind: finding, count: 0 };
    if (tally.count === 0) this.kinds.set(key, tally);
    if (++tally.count <= SAMPLED_PER_KIND || finding.line === undefined) this.sample.push(finding);
  }

  count(wanted: KindTest): number {
    return [...this.kinds.values()].reduce((sum, { kind, count }) => sum + (wanted(kind) ? count : 0), 0);
  }

  /** The wanted findings, each converted only when it is read. */
  select<Entry>(wanted: KindTest, entryOf: (finding: Item) => Entry): Listing<Entry> {
    const length = this.count(wanted);
    const findings: Iterable<Item> = length > 0 ? this : [];
    return {
      length,
      *[Symbol.iterator]() {
        for (const finding of findings) if (wanted(finding)) yield entryOf(finding);
      },
    };
  }
}
