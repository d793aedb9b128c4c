import type { JSX } from "preact";
import { asSentence, asWords, counted, formatDuration, formatPercent, formatSi, unbroken } from "../../base/format.ts";
import { isMachineUnused, NoProgram } from "../../parts/absences.tsx";
import { Findings } from "../../parts/findings.tsx";
import { TopKernels } from "../../parts/kernels.tsx";
import { Account, steadyParts } from "../../parts/time_account.tsx";
import type { Report } from "../../state/documents.ts";
import { isLive, verdict } from "../../state/session.ts";
import { Card, Empty, Facts } from "../../widgets/card.tsx";

export function Verdict(): JSX.Element {
  const report = verdict.value;
  if (!report || isMachineUnused.value) {
    return (
      <Card title="Verdict">
        {isMachineUnused.value ? <NoProgram /> : <Empty title="The verdict is being formed" />}
      </Card>
    );
  }
  const hasWork = steadyParts(report).length > 0;
  return (
    <>
      <Card title="Verdict" note={isLive.value && "so far"} span={hasWork ? 7 : 12}>
        <p class="verdict">{unbroken(report.verdict)}</p>
        <Findings findings={report.findings} known={report.verdict} />
        <Unchecked report={report} />
        <Figures report={report} />
      </Card>
      {hasWork && (
        <Card title="Where the time goes" note={stepsNote(report)} span={5}>
          <Account parts={steadyParts(report)} />
          {report.kernels.length > 0 && <h3 class="spaced">Kernels with the most time</h3>}
          <TopKernels kernels={report.kernels} count={Math.max(3, 10 - steadyParts(report).length)} />
        </Card>
      )}
    </>
  );
}

export function stepsNote({ steps }: Report): string {
  return steps ? `${counted(steps.count, "steady step")} of ${formatDuration(steps.mean_ms * 1e6)}` : "nothing repeats";
}

function Figures({ report: { steps, steady, devices } }: { report: Report }): JSX.Element | null {
  if (!steady || steady.span_us <= 0) return null;
  const energy = devices[steady.device ?? -1]?.energy;
  const busy = steady.compute_us + steady.exposed_communication_us + steady.exposed_copy_us;
  return (
    <div class="figures">
      <Facts
        facts={[
          ["Median step", steps && formatDuration(steps.p50_ms * 1e6)],
          ["p99 step", steps && formatDuration(steps.p99_ms * 1e6)],
          ["Steps a second", steps && formatSi(1000 / steps.mean_ms, "")],
          ["Device busy", formatPercent((100 * busy) / (busy + steady.idle_us))],
          [energy?.estimated ? "Energy, estimated" : "Energy", energy && formatSi(energy.joules, "J")],
        ]}
      />
    </div>
  );
}

function Unchecked({ report: { unchecked } }: { report: Report }): JSX.Element | null {
  const [first] = unchecked;
  if (!first) return null;
  const causes = unchecked.map(({ cause }) => asWords(cause).toLowerCase()).join(", ");
  return (
    <p class="muted">
      Not looked for: {causes}. {asSentence(first.why)}
    </p>
  );
}
