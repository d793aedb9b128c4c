import type { JSX } from "preact";
import type { Program, SourceSwitch } from "../debug_messages.ts";
import { Section } from "../parts/section.tsx";
import { useCommand } from "./use_command.tsx";

export function Programs({ programs }: { programs: readonly Program[] }): JSX.Element {
  const [send, failure] = useCommand();
  return (
    <Section title="Programs">
      {programs.length === 0 && (
        <p class="muted">
          None has a tracer. Start one after <code>eval "$(warpglass env)"</code>.
        </p>
      )}
      {programs.map(({ pid, command, tracing, is_traced }) => {
        const isAttached = tracing === "on" || (tracing === "auto" && is_traced);
        return (
          <div key={pid} class="stack tight">
            <code class="cut" title={command}>
              {command}
            </code>
            <div class="row">
              <span class={`badge ${is_traced ? "good" : "muted"}`}>{is_traced ? "Traced" : "Not traced"}</span>
              <span class="muted grow">{pid}</span>
              <button
                type="button"
                onClick={() => send({ type: "set_tracing", pid, tracing: isAttached ? "off" : "on" })}
              >
                {isAttached ? "Detach" : "Attach"}
              </button>
              <button type="button" title="Stop it at its next launch" onClick={() => send({ type: "hold", pid })}>
                Hold
              </button>
            </div>
          </div>
        );
      })}
      {failure}
    </Section>
  );
}

export function Sources({ sources }: { sources: readonly SourceSwitch[] }): JSX.Element {
  const [send, failure] = useCommand();
  return (
    <Section title="Sources">
      {sources.map(({ source, title, on }) => (
        <Switch key={source} on={on} onSwitch={() => send({ type: "set_source", source, on: !on })} label={title} />
      ))}
      {failure}
    </Section>
  );
}

/** It shows what the recorder says, so it moves only once that has changed. */
export function Switch({
  on,
  label,
  isCode,
  onSwitch,
}: {
  on: boolean;
  label: string;
  isCode?: boolean;
  onSwitch: () => void;
}): JSX.Element {
  return (
    <button type="button" class="switch" role="switch" aria-checked={on} onClick={onSwitch}>
      {isCode ? <code>{label}</code> : label}
    </button>
  );
}
