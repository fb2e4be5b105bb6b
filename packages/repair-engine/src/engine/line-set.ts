/** Holds a bit for each line, since a plan may name millions. */
export class LineSet {
  private readonly words: number[] = [];

  add(line: number): void {
    while (this.words.length <= line >>> 4) this.words.push(0);
    this.words[line >>> 4] = (this.words[line >>> 4] as number) | (1 << (line & 15));
  }

  has(line: number): boolean {
    return ((this.words[line >>> 4] ?? 0) & (1 << (line & 15))) !== 0;
  }
}
