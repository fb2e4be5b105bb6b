import { type JsonObject, stringOf } from "@ledger/findings";
import type { Row, RowRef } from "@ledger/repair-engine";
import { defectBehind, isLasting } from "../client-errors.js";
import type { Circumstances, Inspector, Issue, Outcome } from "../inspector.js";
import { mendContent } from "./content-rules.js";
import { Draft } from "./draft.js";
import { type Entry, entryOf } from "./entry.js";
import { mendHeader } from "./header.js";
import { mendLinks } from "./links.js";
import { causeOf, failureIn, rejectionOf } from "./rejection.js";
import { resume, weightOf } from "./resume.js";

const BOM_BYTES = 3;
const UNENDED =
  "the file does not end in a line break, so Pi will glue its next entry on, and then forget all before it";

export class PiInspector implements Inspector {
  sessionId: string | undefined;
  readonly version = undefined;
  lastTimestamp: unknown;
  private readonly entries: Entry[] = [];
  private first: { row: RowRef; isHeader: boolean } | undefined;
  private header: { row: RowRef; value: JsonObject } | undefined;

  visit(row: Row): void {
    const { line, start, value } = row;
    const isHeader = value.type === "session";
    this.first ??= { row: { line, start }, isHeader };
    this.lastTimestamp = value.timestamp ?? this.lastTimestamp;
    if (!isHeader) this.entries.push(entryOf(row, this.entries.length));
    else if (!this.header && typeof value.id === "string") {
      this.header = { row: { line, start }, value };
      this.sessionId = value.id;
    }
  }

  finish({ damage, optIn, path = "", isUnended }: Circumstances): Outcome {
    const { entries, header, first } = this;
    const isLinear = header ? !(Number(header.value.version) >= 2) : entries.every(({ id }) => id === undefined);
    const skipped = new Set(damage.map(({ line }) => line));
    const now = resume(
      entries.filter(({ row }) => !skipped.has(row.line)),
      isLinear,
    );

    const draft = new Draft(entries, isLinear, optIn, stringOf(this.lastTimestamp) ?? "");
    const gone = isLinear ? [] : mendLinks(draft);
    const linked = draft.resume();
    const linkIssues = draft.issues.splice(0);
    const had = new Set(now.sent.map(({ row }) => row));
    const regained = linked.sent.filter(({ row }) => !had.has(row));

    const failure = failureIn(linked.path);
    const named = failure?.error && isLasting(failure.error) ? defectBehind(failure.error) : undefined;
    for (const entry of linked.path.filter(({ role }) => role === "malformed")) {
      draft.report("entry_malformed", entry, "the message has no content");
      draft.withhold("entry_malformed", entry);
    }
    mendContent(draft, named);
    const after = draft.resume();

    const opening = first && first.row.start !== header?.row.start && { ...first, later: header?.value };
    const lostHeader = opening ? mendHeader(opening, path, isLinear) : undefined;
    // `pi --continue` looks only at the first line, and passes over a file whose header is not there.
    const hiding = damage.flatMap(({ line }) => (line <= (first?.row.line ?? 0) ? line : []));
    const isHidden = lostHeader !== undefined || hiding.length > 0 || first?.row.start === BOM_BYTES;
    const fails = now.hangs || now.path.some(({ role }) => role === "malformed");
    const isHarmed = now.hangs || regained.length > 0;
    const issues: Issue[] = [
      ...(lostHeader ? [lostHeader.issue] : []),
      ...linkIssues.map(
        (issue): Issue =>
          isHarmed || issue.fix === "none" || issue.code === "uncertain_link" ? issue : { ...issue, severity: "note" },
      ),
      ...draft.issues,
    ];
    const lastLine = Math.max(entries.at(-1)?.row.line ?? 1, damage.at(-1)?.line ?? 0);
    if (isUnended && !skipped.has(lastLine))
      issues.push({ code: "no_final_newline", line: lastLine, message: UNENDED, severity: "warn", fix: "safe" });

    const needed = isHarmed ? linked.path.flatMap(({ row: { line } }) => (skipped.has(line) ? line : [])) : [];
    const cause = causeOf(named, draft.issues, regained.length > 0, optIn);
    const keyOf = ({ id, order }: Entry) => id ?? String(order);
    return {
      issues,
      // Pi writes its next entry onto a torn tail, and the one after that has no parent.
      harmfulLines: new Set([...hiding, ...needed, ...(isUnended ? [lastLine] : [])]),
      problems: [...(lostHeader?.problem ? [lostHeader.problem] : []), ...draft.edits()],
      reachable: {
        now: isHidden || fails ? 0 : weightOf(now.sent),
        after_repair: lostHeader && !lostHeader.problem ? 0 : weightOf(after.sent),
      },
      forgotten: fails ? 0 : weightOf(isHidden ? after.sent : regained),
      sent: { now: now.sent.map(keyOf), after: after.sent.map(keyOf) },
      rejection: failure && rejectionOf(failure, after, cause),
      gone,
    };
  }
}
