// Binary frames: a JSON header, then blocks of columns. docs/protocol.md gives the layout.

import type { Column, Rows } from "./types.ts";

export type Message = { readonly type: string; readonly [key: string]: unknown };

const text = new TextDecoder();

class Bytes {
  private at = 0;
  private readonly view: DataView;

  constructor(private readonly bytes: Uint8Array) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  get isEmpty(): boolean {
    return this.at >= this.bytes.length;
  }

  byte(): number {
    return this.view.getUint8(this.at++);
  }

  // By multiplying, since shifts would cut it to 32 bits.
  varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  float(): number {
    this.at += 8;
    return this.view.getFloat64(this.at - 8, true);
  }

  part(): Uint8Array {
    const length = this.varint();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }
}

const FLOATS = 255;

function readDecimals(bytes: Bytes, column: Column, scale: number): void {
  let value = 0;
  for (let row = 0; row < column.length; ) {
    const head = bytes.byte();
    const size = ((head >> 2) & 31) + (head < 128 ? 0 : bytes.varint() * 32);
    const step = head & 2 ? -size : size;
    for (const end = Math.min(row + (head & 1 ? bytes.varint() : 1), column.length); row < end; ++row) {
      value += step;
      column[row] = value / scale;
    }
  }
}

function readFloats(bytes: Bytes, column: Column): void {
  for (let row = 0; row < column.length; ) {
    const run = bytes.varint();
    column.fill(bytes.float(), row, row + run);
    row += run;
  }
}

interface Block {
  readonly table: number;
  readonly key: number;
  readonly width: number;
  readonly rows: number;
  readonly columns: Map<number, Column>;
}

function readBlock(bytes: Bytes): Block {
  const [table, key, width, rows, count] = [
    bytes.byte(),
    bytes.varint(),
    bytes.varint(),
    bytes.varint(),
    bytes.varint(),
  ];
  const memory = new Float64Array(rows * count);
  const columns = new Map<number, Column>();
  for (let index = 0; index < count; ++index) {
    const column = memory.subarray(index * rows, (index + 1) * rows);
    columns.set(bytes.varint(), column);
    const coding = bytes.byte();
    if (coding === FLOATS) readFloats(bytes, column);
    else readDecimals(bytes, column, 10 ** coding);
  }
  return { table, key, width, rows, columns };
}

function named<Name extends string>(block: Block, ...names: Name[]): Record<Name, Column> {
  const entries = names.map((name, id) => [name, block.columns.get(id) ?? new Float64Array(block.rows)]);
  return Object.fromEntries(entries) as Record<Name, Column>;
}

export type GrowingRows = { [Table in keyof Rows]: Rows[Table][number][] };

export function noRows(): GrowingRows {
  return { samples: [], sampleBuckets: [], spans: [], spanBuckets: [], events: [], allocations: [], idle: [] };
}

const KINDS_IN_KEY = 16;
const USUAL_SPAN_COLUMNS = 6;

function addBlock(rows: GrowingRows, block: Block): void {
  const { key, width } = block;
  switch (block.table) {
    case 0: {
      const values = new Map<number, Column>();
      for (const [id, column] of block.columns) if (id > 1) values.set(id - 1, column);
      rows.samples.push({ source: key, ...named(block, "start", "duration"), values });
      break;
    }
    case 1:
      rows.sampleBuckets.push({
        series: key,
        width,
        ...named(block, "start", "count", "first", "min", "max", "last", "mean"),
      });
      break;
    case 2: {
      const spans = { track: key, ...named(block, "start", "duration", "kind", "name", "bytes", "status") };
      const more = new Map([...block.columns].map(([id, column]) => [id - USUAL_SPAN_COLUMNS, column]));
      const details = () => named({ ...block, columns: more }, "link", "shape", "stack", "inputs", "graph");
      rows.spans.push(more.has(0) ? { ...spans, details: details() } : spans);
      break;
    }
    case 3:
      rows.spanBuckets.push({
        track: Math.floor(key / KINDS_IN_KEY),
        kind: key % KINDS_IN_KEY,
        width,
        ...named(block, "start", "count", "covered", "name"),
      });
      break;
    case 4:
      rows.events.push({ track: key, ...named(block, "start", "name", "stack", "count") });
      break;
    case 5:
      rows.allocations.push({ device: key, ...named(block, "start", "bytes", "kind", "process") });
      break;
    case 6:
      rows.idle.push({ device: key, ...named(block, "start", "duration", "covered", "count", "cause") });
      break;
  }
}

/** Of a binary frame, its header, with its blocks as `rows`. */
export function decodeMessage(data: string | Uint8Array): Message {
  if (typeof data === "string") return JSON.parse(data) as Message;
  const bytes = new Bytes(data);
  const header = JSON.parse(text.decode(bytes.part())) as Message;
  const rows = noRows();
  while (!bytes.isEmpty) addBlock(rows, readBlock(bytes));
  return { ...header, rows };
}

/** The messages of a snapshot: each a byte that is 1 for a binary frame, a length and the message. */
export function decodeSnapshot(snapshot: Uint8Array): Message[] {
  const bytes = new Bytes(snapshot);
  const messages: Message[] = [];
  while (!bytes.isEmpty) {
    messages.push(decodeMessage(bytes.byte() === 1 ? bytes.part() : text.decode(bytes.part())));
  }
  return messages;
}
