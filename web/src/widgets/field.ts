import type { Axis } from "./axes.ts";

/** Values over two axes, for a heat map or a surface. */
export interface Field {
  /** Row by row, from `y.from` up. NaN is a gap. */
  readonly values: ArrayLike<number>;
  readonly rows: number;
  readonly columns: number;
  readonly x: Axis;
  readonly y: Axis;
  /** The values that get the first and the last colour. */
  readonly z: Axis;
}

/** The same field in no more than so many cells, each with the highest value that it stands for. */
export function pooled(field: Field, mostRows: number, mostColumns: number): Field {
  const [rows, columns] = [Math.min(field.rows, mostRows), Math.min(field.columns, mostColumns)];
  if (rows === field.rows && columns === field.columns) return field;
  const values = new Float32Array(rows * columns).fill(NaN);
  for (let row = 0; row < field.rows; row++) {
    const first = Math.floor((row * rows) / field.rows) * columns;
    for (let column = 0; column < field.columns; column++) {
      const cell = first + Math.floor((column * columns) / field.columns);
      const value = field.values[row * field.columns + column] as number;
      if (value > (values[cell] as number) || Number.isNaN(values[cell])) values[cell] = value;
    }
  }
  return { ...field, values, rows, columns };
}

/** An axis whose rows are named things, the first of them on top. */
export function namedRows(names: readonly string[]): Axis {
  const ticks = names.map((label, index) => ({ value: names.length - index - 0.5, label }));
  return {
    from: 0,
    to: names.length,
    ticks: (pixels) => ticks.filter((_, index) => index % Math.ceil((13 * names.length) / pixels) === 0),
    format: (value) => names[names.length - 1 - Math.floor(value)] ?? "",
  };
}
