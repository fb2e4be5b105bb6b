import { either, type Value } from "./values.js";

/** The variables of a script, or of one call of a function. */
export class Scope {
  private values = new Map<string, Value>();

  constructor(private readonly outer?: Scope) {}

  get(name: string): Value | undefined {
    return this.values.get(name) ?? this.outer?.get(name);
  }

  set(name: string, value: Value): void {
    this.values.set(name, value);
  }

  /** For a branch that may not be taken: afterwards a variable has its old value or its new one. */
  perhaps(branch: () => unknown): void {
    const before = this.values;
    this.values = new Map(before);
    branch();
    for (const [name, value] of before) this.values.set(name, either(value, this.values.get(name) ?? value));
  }
}
