import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatDuration, formatPercent, unbroken } from "../../base/format.ts";
import { lengthOf, type Range } from "../../base/scale.ts";
import { formatPlace, tellingFrame } from "../../data/names.ts";
import { isMachineUnused, NoProgram } from "../../parts/absences.tsx";
import { Findings } from "../../parts/findings.tsx";
import { TopKernels } from "../../parts/kernels.tsx";
import { Section } from "../../parts/section.tsx";
import { Account, steadyParts } from "../../parts/time_account.tsx";
import type { Report } from "../../state/documents.ts";
import { selection, selectionReport } from "../../state/focus.ts";
import { catalog, complain, feed, isLive, verdict } from "../../state/session.ts";
import { showAround } from "../../state/viewport.ts";
import { formatTimeIn } from "../../time/axis.ts";
import { Empty } from "../../widgets/card.tsx";
import { stepsNote } from "../overview/verdict.tsx";

export function VerdictPanel(): JSX.Element {
  const report = verdict.value;
  if (isMachineUnused.value) return <NoProgram />;
  if (!report) return <Empty title="The verdict is being formed" />;
  return <ReportSections report={report} note={isLive.value ? "so far" : undefined} />;
}

export function RangePanel(): JSX.Element | null {
  const [range, report] = [selection.value, selectionReport.value];
  if (!range) return null;
  return (
    <>
      <Section title="Selection" note={formatDuration(lengthOf(range))}>
        <div class="row">
          <span class="muted grow">From {formatTimeIn(range, range.from)}</span>
          <button type="button" class="link" onClick={() => showAround(range, 0.1)}>
            Zoom to it
          </button>
        </div>
      </Section>
      {report !== null && <HostFunctions range={range} />}
      {report === null && <Empty title="Adding it up…" />}
      {typeof report === "string" ? (
        <Empty title="No report">{report}</Empty>
      ) : (
        report && <ReportSections report={report} />
      )}
    </>
  );
}

function ReportSections({ report, note }: { report: Report; note?: string }): JSX.Element {
  return (
    <>
      <Section title="Verdict" note={note}>
        <p class="verdict">{unbroken(report.verdict)}</p>
        <Findings findings={report.findings} known={report.verdict} />
      </Section>
      {steadyParts(report).length > 0 && (
        <Section title="Time" note={stepsNote(report)}>
          <Account parts={steadyParts(report)} />
        </Section>
      )}
      {report.kernels.length > 0 && (
        <Section title="Kernels">
          <TopKernels kernels={report.kernels} count={8} />
        </Section>
      )}
    </>
  );
}

/** Where the host's threads were running within a range, by the innermost frame of the user's code. */
function HostFunctions({ range }: { range: Range }): JSX.Element | null {
  const [samples, setSamples] = useState<readonly (readonly [string, number])[]>([]);
  useEffect(() => {
    feed.ask("stacks", { from: Math.floor(range.from), to: Math.ceil(range.to) }).then(({ stacks }) => {
      const counts = new Map<string, number>();
      for (const { stack, running } of stacks) {
        const frame = tellingFrame(catalog.frames(stack));
        const place = frame && `${frame.function} ${formatPlace(frame)}`;
        if (place && running > 0) counts.set(place, (counts.get(place) ?? 0) + running);
      }
      setSamples([...counts].sort((a, b) => b[1] - a[1]));
    }, complain);
  }, [range]);
  const whole = samples.reduce((sum, [, count]) => sum + count, 0);
  if (whole === 0) return null;
  return (
    <Section title="The host ran" note={`in ${whole} samples`}>
      <ul class="shares">
        {samples.slice(0, 5).map(([place, count]) => (
          <li key={place}>
            <code class="cut" title={place}>
              {place}
            </code>
            <b>{formatPercent((100 * count) / whole)}</b>
          </li>
        ))}
      </ul>
    </Section>
  );
}
