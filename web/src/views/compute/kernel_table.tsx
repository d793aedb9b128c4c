import type { JSX } from "preact";
import { formatCount, formatMicroseconds, formatPercent } from "../../base/format.ts";
import { NoRows, scopeNote } from "../../parts/absences.tsx";
import { nameColumn, shareColumn } from "../../parts/kernels.tsx";
import type { Kernel } from "../../state/documents.ts";
import { focusedReport, visitKernel } from "../../state/focus.ts";
import { Card } from "../../widgets/card.tsx";
import { type Column, numberColumn, Table } from "../../widgets/table.tsx";

const TIMES: readonly Column<Kernel>[] = [
  numberColumn("Total", (kernel) => kernel.total_us, formatMicroseconds),
  numberColumn("Calls", (kernel) => kernel.count, formatCount),
  numberColumn("Median", (kernel) => kernel.median_us, formatMicroseconds),
];

const COUNTERS: readonly Column<Kernel>[] = [
  numberColumn("Tensor", ({ counters }) => counters.tensor_active_pct, formatPercent, "Tensor cores active"),
  numberColumn("DRAM", ({ counters }) => counters.dram_pct, formatPercent, "DRAM traffic, of peak"),
  numberColumn("Occ.", ({ counters }) => counters.occupancy_pct, formatPercent, "Achieved occupancy"),
  { title: "Bound", cell: ({ bound }) => bound ?? <span class="absent">n/a</span>, value: ({ bound }) => bound },
];

const WITHOUT_COUNTERS: readonly Column<Kernel>[] = [
  numberColumn("p99", (kernel) => kernel.p99_us, formatMicroseconds),
  numberColumn("Fits", (kernel) => kernel.theoretical_occupancy_pct, formatPercent, "Theoretical occupancy"),
];

export function KernelTable(): JSX.Element {
  const kernels = focusedReport.value?.kernels ?? [];
  const hasCounters = kernels.some(({ counters_absent }) => counters_absent === null);
  const columns = [nameColumn, shareColumn(kernels), ...TIMES, ...(hasCounters ? COUNTERS : WITHOUT_COUNTERS)];
  return (
    <Card title="Kernels" note={scopeNote()} span={8}>
      {kernels.length === 0 ? (
        <NoRows of="kernels" />
      ) : (
        <Table<Kernel>
          label="Kernels"
          columns={columns}
          rows={kernels}
          page={10}
          onPick={({ name }) => visitKernel(name)}
        />
      )}
    </Card>
  );
}
