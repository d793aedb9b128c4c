import type { CatalogRows, CatalogUpdate } from "./types.ts";

export interface Frame {
  readonly function: string;
  readonly file: string;
  readonly line: number;
}

type Tables = { readonly [Table in keyof CatalogRows]: Map<number, CatalogRows[Table]> };

/** All that rows refer to, by id. The server sends a name, shape or stack before the first message that uses it. */
export class Catalog implements Tables {
  readonly hosts: Tables["hosts"] = new Map();
  readonly processes: Tables["processes"] = new Map();
  readonly devices: Tables["devices"] = new Map();
  readonly tracks: Tables["tracks"] = new Map();
  readonly sources: Tables["sources"] = new Map();
  readonly series: Tables["series"] = new Map();
  readonly coverage: Tables["coverage"] = new Map();
  readonly problems: Tables["problems"] = new Map();
  readonly names: Tables["names"] = new Map();
  readonly shapes: Tables["shapes"] = new Map();
  readonly stacks: Tables["stacks"] = new Map();

  text(name: number): string {
    return this.names.get(name)?.text ?? "";
  }

  /** Innermost first. */
  frames(stack: number): Frame[] {
    const frames: Frame[] = [];
    for (let at = this.stacks.get(stack); at; at = this.stacks.get(at.caller)) {
      frames.push({ function: this.text(at.function), file: this.text(at.file), line: at.line });
    }
    return frames;
  }

  apply(update: CatalogUpdate): void {
    for (const table of TABLES) {
      const rows: Map<number, { readonly id: number }> = this[table];
      for (const row of update[table] ?? []) rows.set(row.id, row);
    }
  }

  clear(): void {
    for (const table of TABLES) this[table].clear();
  }
}

const TABLES: readonly (keyof CatalogRows)[] = [
  "hosts",
  "processes",
  "devices",
  "tracks",
  "sources",
  "series",
  "coverage",
  "problems",
  "names",
  "shapes",
  "stacks",
];
