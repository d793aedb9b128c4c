import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";

/** A part of a side panel. */
export function Section(props: { title: string; note?: string; children: ComponentChildren }): JSX.Element {
  return (
    <section class="section" aria-label={props.title}>
      <h2>
        {props.title} {props.note && <span class="muted">{props.note}</span>}
      </h2>
      {props.children}
    </section>
  );
}

/** Text to paste elsewhere. A page that is not on https or loopback has no clipboard, so a click also selects it. */
export function Copyable({ text }: { text: string }): JSX.Element {
  const [copied, setCopied] = useState("");
  return (
    <div class="copyable">
      <pre>{text}</pre>
      {navigator.clipboard && (
        <button
          type="button"
          onClick={() =>
            navigator.clipboard.writeText(text).then(
              () => setCopied(text),
              () => {},
            )
          }
        >
          {copied === text ? "Copied" : "Copy"}
        </button>
      )}
    </div>
  );
}
