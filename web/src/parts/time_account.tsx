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

function partsOf(time: TimeAccount, idle: readonly (readonly [string, number])[]): Part[] {
  const causes = [...idle].sort((a, b) => b[1] - a[1]);
  const parts: Part[] = [
    { label: "Compute", colour: "blue", us: time.compute_us },
    {
      label: "Communication",
      colour: "violet",
      us: time.exposed_communication_us,
      meaning: "With no compute beside it",
    },
    { label: "Copies", colour: "teal", us: time.exposed_copy_us, meaning: "With no compute beside them" },
    ...causes.map(([cause, us]) => ({
      label: `Idle: ${asWords(cause).toLowerCase()}`,
      colour: colourOfCause(cause),
      us,
      meaning: meaningOfCause(cause),
    })),
    { label: "Idle", colour: "grey", us: causes.length > 0 ? 0 : time.idle_us },
    { label: "Unknown", colour: "border", us: time.unknown_us, meaning: "The tracer was off, or losing records" },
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

export const totalOf = (parts: readonly Part[]): number => parts.reduce((sum, { us }) => sum + us, 0);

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
