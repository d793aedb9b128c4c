import { viewAt } from "../state/viewport.ts";
import type { Axis } from "../widgets/axes.ts";
import { type Field, namedRows } from "../widgets/field.ts";
import { timeAxis } from "./axis.ts";

export interface FieldRow {
  readonly label: string;
  /** One for each column of the view. */
  readonly values: Float64Array;
}

/** Named rows over the time axis, the first of them on top. */
export function timeField(rows: readonly FieldRow[], columns: number, z: Axis): Field {
  const values = new Float32Array(rows.length * columns);
  for (const [place, row] of rows.entries()) values.set(row.values, (rows.length - 1 - place) * columns);
  const y = namedRows(rows.map(({ label }) => label));
  return { values, rows: rows.length, columns, x: timeAxis(viewAt(columns)), y, z };
}
