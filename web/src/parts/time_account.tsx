import type { JSX } from "preact";
import { asWords, formatMicroseconds, formatPercent } from "../base/format.ts";
import type { Token } from "../base/theme.ts";
import { colourOfCause, meaningOfCause } from "../data/idle_causes.ts";
import type { DeviceReport, Report, TimeAccount } from "../state/documents.ts";
import { Swatch } from "../widgets/card.tsx";

export interface Part {
  readonly label: string;
  readonly colour: Token;
  readonly us: number;
  readonly meaning?: string;
}

type Look = Omit<Part, "us">;

const LOOKS: Readonly<Record<string, Look>> = {
  compute: { label: "Compute", colour: "blue" },
  "exposed-communication": { label: "Communication", colour: "violet", meaning: "With no compute beside it" },
  "exposed-copy": { label: "Copies", colour: "teal", meaning: "With no compute beside them" },
  unknown: { label: "Unknown", colour: "border", meaning: "The tracer was off or losing records, or the program held" },
};

export const lookOfPart = (name: string): Look => LOOKS[name] ?? { label: asWords(name), colour: "grey" };

export const lookOfCause = (cause: string): Look => ({
  label: `Idle: ${asWords(cause).toLowerCase()}`,
  colour: colourOfCause(cause),
  meaning: meaningOfCause(cause),
});

function partsOf(time: TimeAccount, idle: readonly (readonly [string, number])[]): Part[] {
  const part = (name: string, us: number): Part => ({ ...lookOfPart(name), us });
  const parts: Part[] = [
    part("compute", time.compute_us),
    part("exposed-communication", time.exposed_communication_us),
    part("exposed-copy", time.exposed_copy_us),
    ...[...idle].sort((a, b) => b[1] - a[1]).map(([cause, us]) => ({ ...lookOfCause(cause), us })),
    part("idle", idle.length > 0 ? 0 : time.idle_us),
    part("unknown", time.unknown_us),
  ];
  return parts.filter(({ us }) => us > 0);
}

export const deviceParts = (device: DeviceReport): Part[] =>
  partsOf(device, Object.entries(device.idle_causes_us ?? {}));

export const steadyParts = ({ steady }: Report): Part[] =>
  steady
    ? partsOf(
        steady,
        steady.idle_causes.map(({ cause, idle_us }) => [cause, idle_us]),
      )
    : [];

const totalOf = (parts: readonly Part[]): number => parts.reduce((sum, { us }) => sum + us, 0);

export function PartsBar({ parts, whole = totalOf(parts) }: { parts: readonly Part[]; whole?: number }): JSX.Element {
  return (
    <div class="parts-bar">
      {parts.map(({ label, colour, us }) => (
        <i
          key={label}
          title={`${label}: ${formatMicroseconds(us)}`}
          style={{ width: `${(100 * us) / whole}%`, background: `var(--${colour})` }}
        />
      ))}
    </div>
  );
}

const LEAST_LISTED_SHARE = 0.001;

/** Where a device's time went. */
export function Account({ parts }: { parts: readonly Part[] }): JSX.Element {
  const whole = totalOf(parts);
  return (
    <div class="stack">
      <PartsBar parts={parts} />
      <ul class="shares">
        {parts
          .filter(({ us }) => us >= whole * LEAST_LISTED_SHARE)
          .map(({ label, colour, us, meaning }) => (
            <li key={label} title={meaning}>
              <span class="cut">
                <Swatch colour={`var(--${colour})`} />
                {label}
              </span>
              <span class="muted">{formatMicroseconds(us)}</span>
              <b>{formatPercent((100 * us) / whole)}</b>
            </li>
          ))}
      </ul>
    </div>
  );
}
