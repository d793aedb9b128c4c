import type { JSX } from "preact";
import { colourOfName } from "../base/colours.ts";
import { formatMicroseconds, formatPercent } from "../base/format.ts";
import { shortKernelName } from "../data/names.ts";
import type { Kernel } from "../state/documents.ts";
import { visitKernel } from "../state/focus.ts";
import { Meter, Swatch } from "../widgets/card.tsx";
import type { Column } from "../widgets/table.tsx";

const LONGEST_TITLE = 1000;

export function KernelName({ name }: { name: string }): JSX.Element {
  return (
    <span title={name.slice(0, LONGEST_TITLE)}>
      <Swatch colour={colourOfName(name)} />
      {shortKernelName(name)}
    </span>
  );
}

export const totalTimeOf = (kernels: readonly Kernel[]): number =>
  kernels.reduce((sum, { total_us }) => sum + total_us, 0);

export const nameColumn: Column<{ readonly name: string }> = {
  title: "Kernel",
  kind: "name",
  cell: ({ name }) => <KernelName name={name} />,
  value: ({ name }) => shortKernelName(name).toLowerCase(),
};

export function shareColumn(all: readonly Kernel[]): Column<Kernel> {
  const whole = totalTimeOf(all);
  return {
    title: "Share",
    help: "Of the time of all kernels",
    kind: "number",
    value: ({ total_us }) => total_us,
    cell: ({ name, total_us }) => (
      <span class="metered">
        <Meter share={total_us / (all[0]?.total_us ?? whole)} colour={colourOfName(name)} />
        {formatPercent((100 * total_us) / whole)}
      </span>
    ),
  };
}

export function TopKernels({ kernels, count }: { kernels: readonly Kernel[]; count: number }): JSX.Element {
  const whole = totalTimeOf(kernels);
  return (
    <ul class="shares">
      {kernels.slice(0, count).map(({ name, total_us }) => (
        <li key={name}>
          <button type="button" class="link plain cut" onClick={() => visitKernel(name)}>
            <KernelName name={name} />
          </button>
          <span class="muted">{formatMicroseconds(total_us)}</span>
          <b>{formatPercent((100 * total_us) / whole)}</b>
        </li>
      ))}
    </ul>
  );
}
