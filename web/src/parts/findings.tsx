import type { JSX } from "preact";
import { asSentence, asWords } from "../base/format.ts";
import { formatWhere } from "../data/names.ts";
import type { Finding } from "../state/documents.ts";
import { showEvidence } from "../state/focus.ts";

const withCode = (text: string) =>
  text.split("`").map((part, place) => (place % 2 ? <code key={place}>{part}</code> : part));

export function Findings({ findings, known = "" }: { findings: readonly Finding[]; known?: string }): JSX.Element {
  return (
    <ol class="findings" aria-label="Findings">
      {findings.map((finding, place) => (
        <li key={`${finding.cause} ${place}`} class={finding.speedup === null ? "risk" : ""}>
          <div class="row">
            <h3>{asWords(finding.cause)}</h3>
            <span class={`badge ${finding.speedup === null ? "critical" : "warning"}`}>
              {finding.speedup === null
                ? "Risk"
                : `${finding.speedup.toFixed(finding.speedup < 1.1 ? 2 : 1)}× if fixed`}
            </span>
            {(finding.example || finding.kernel) && (
              <button type="button" class="link aside" onClick={() => showEvidence(finding)}>
                Show evidence
              </button>
            )}
          </div>
          {!known.includes(finding.summary) && <p>{finding.summary}</p>}
          {finding.evidence.map((line) => (
            <p key={line} class="muted">
              {asSentence(line)}
            </p>
          ))}
          {finding.where && <code title={finding.where.file}>{formatWhere(finding.where)}</code>}
          <p>
            <b class="try">Try</b>
            {withCode(finding.advice)}
          </p>
        </li>
      ))}
    </ol>
  );
}
