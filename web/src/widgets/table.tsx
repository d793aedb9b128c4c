import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../base/format.ts";

export interface Column<Row> {
  readonly title: string;
  readonly help?: string;
  readonly cell: (row: Row) => ComponentChildren;
  /** Makes the column sortable. Rows without a value come last. */
  readonly value?: (row: Row) => number | string | null | undefined;
  /** "number" stands to the right. "name" takes the width that is left, and is cut to it. */
  readonly kind?: "number" | "name" | "text";
}

interface Props<Row> {
  readonly label: string;
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  /** How many rows show until the user asks for more. */
  readonly page?: number;
  readonly onPick?: (row: Row) => void;
  readonly isPicked?: (row: Row) => boolean;
}

/** A sortable column of numbers. */
export function numberColumn<Row>(
  title: string,
  value: (row: Row) => number | null | undefined,
  format: (value: number | null | undefined) => string,
  help?: string,
): Column<Row> {
  const cell = (row: Row): ComponentChildren => {
    const known = value(row) ?? null;
    return known === null ? <span class="absent">{format(known)}</span> : format(known);
  };
  return { title, value, cell, help, kind: "number" };
}

export function Table<Row>({ label, columns, rows, page = 12, onPick, isPicked }: Props<Row>): JSX.Element {
  const [order, setOrder] = useState<{ title: string; rising: boolean } | null>(null);
  const [shown, setShown] = useState(page);
  const sortValue = columns.find(({ title }) => title === order?.title)?.value;
  const sorted = sortValue && order ? sortedBy(rows, sortValue, order.rising) : rows;

  function heading({ title, help, value, kind }: Column<Row>): JSX.Element {
    const isSorted = order?.title === title;
    const sort = (): void => setOrder({ title, rising: isSorted ? !order.rising : kind !== "number" });
    const direction = order?.rising ? "ascending" : "descending";
    return (
      <th key={title} class={kind} title={help} aria-sort={isSorted ? direction : undefined}>
        {value ? (
          <button type="button" onClick={sort}>
            {title}
          </button>
        ) : (
          title
        )}
      </th>
    );
  }

  function line(row: Row, index: number): JSX.Element {
    const picking = onPick && {
      tabIndex: 0,
      onClick: () => onPick(row),
      onKeyDown: (event: KeyboardEvent) => event.key === "Enter" && onPick(row),
    };
    return (
      <tr key={index} aria-current={isPicked?.(row) || undefined} {...picking}>
        {columns.map(({ title, cell, kind }) => (
          <td key={title} class={kind}>
            {cell(row)}
          </td>
        ))}
      </tr>
    );
  }

  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>{columns.map(heading)}</tr>
        </thead>
        <tbody>{sorted.slice(0, shown).map(line)}</tbody>
      </table>
      {rows.length > shown && (
        <button type="button" class="link" onClick={() => setShown(shown * 4)}>
          Show more of the {formatCount(rows.length)} rows
        </button>
      )}
    </div>
  );
}

function sortedBy<Row>(rows: readonly Row[], value: NonNullable<Column<Row>["value"]>, rising: boolean): Row[] {
  return [...rows].sort((first, second) => {
    const [left, right] = [value(first) ?? null, value(second) ?? null];
    if (left === null || right === null) return Number(left === null) - Number(right === null);
    return (Number(left > right) - Number(left < right)) * (rising ? 1 : -1);
  });
}
