import type { JSX } from "preact";
import { ABSENT, formatCount, formatMicroseconds, formatPercent, formatSi } from "../../base/format.ts";
import { dimensionsOf, isMatrixKernel, precisionOf, tileOf } from "../../data/matrix_kernels.ts";
import { NoRows, scopeNote } from "../../parts/absences.tsx";
import { nameColumn, shareColumn } from "../../parts/kernels.tsx";
import type { Kernel } from "../../state/documents.ts";
import { focusedReport, visitKernel } from "../../state/focus.ts";
import { Card } from "../../widgets/card.tsx";
import { type Column, numberColumn, Table } from "../../widgets/table.tsx";

function wordColumn(title: string, help: string, value: (kernel: Kernel) => string | null): Column<Kernel> {
  return { title, help, value, cell: (kernel) => value(kernel) ?? <span class="absent">{ABSENT}</span> };
}

function coresOf({ on_tensor_cores, counters }: Kernel): string | null {
  const isOnTensorCores =
    counters.tensor_active_pct === null ? on_tensor_cores : (on_tensor_cores ?? counters.tensor_active_pct >= 2);
  return isOnTensorCores === null ? null : isOnTensorCores ? "Tensor" : "Ordinary";
}

const RATE = numberColumn<Kernel>(
  "Rate",
  ({ roofline }) => roofline?.flops_per_second,
  (rate) => formatSi(rate, "OP/s"),
  "From recorded shapes. With ≤, an upper bound from the counters",
);

const COLUMNS: readonly Column<Kernel>[] = [
  numberColumn("Calls", (kernel) => kernel.count, formatCount),
  numberColumn("Median", (kernel) => kernel.median_us, formatMicroseconds),
  wordColumn("Cores", "By its name, or else by the counters", coresOf),
  wordColumn("Precision", "Of its inputs, by its name", ({ name }) => precisionOf(name)),
  wordColumn("Tile", "What one block computes, by its name", ({ name }) => tileOf(name)),
  wordColumn("M×N×K", "Of its longest product. It takes a PyTorch trace with record_shapes=True", dimensionsOf),
  numberColumn("Tensor", ({ counters }) => counters.tensor_active_pct, formatPercent, "Tensor cores active"),
  { ...RATE, cell: (kernel) => [kernel.roofline?.flops_from === "counters" && "≤ ", RATE.cell(kernel)] },
];

export function MatrixKernels(): JSX.Element {
  const all = focusedReport.value?.kernels ?? [];
  const kernels = all.filter(isMatrixKernel);
  return (
    <Card title="Matrix kernels" note={`products, convolutions and attention, ${scopeNote()}`}>
      {kernels.length === 0 ? (
        <NoRows of="matrix kernels" />
      ) : (
        <Table<Kernel>
          label="Matrix kernels"
          columns={[nameColumn, shareColumn(all), ...COLUMNS]}
          rows={kernels}
          onPick={({ name }) => visitKernel(name)}
        />
      )}
    </Card>
  );
}
