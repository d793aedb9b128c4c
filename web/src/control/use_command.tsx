import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { DebugRequest, DebugResult } from "../debug_messages.ts";
import { command, messageOf } from "../state/session.ts";

/** A function that sends a command and tells whether it was carried out, and an element that says why the last was not. */
export function useCommand(): [send: (request: DebugRequest) => Promise<boolean>, failure: JSX.Element | null] {
  const [answer, setAnswer] = useState<DebugResult>({ ok: true });
  async function send(request: DebugRequest): Promise<boolean> {
    const next = await command(request).then(
      ({ result }) => result as unknown as DebugResult,
      (error): DebugResult => ({ ok: false, message: messageOf(error), fix: "" }),
    );
    setAnswer(next);
    return next.ok;
  }
  const failure = answer.ok ? null : (
    <p class="failure" role="alert">
      <span class="critical">{answer.message}</span>
      {answer.fix && `\n${answer.fix}`}
    </p>
  );
  return [send, failure];
}
