import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatCount } from "../../base/format.ts";
import { picked, searchText, visit } from "../../state/focus.ts";
import { complain, extent, feed } from "../../state/session.ts";
import { view } from "../../state/viewport.ts";

const TYPING_MS = 200;

/** Visits the next span whose name holds the text, and goes round at either end. */
async function visitNext(backward: boolean): Promise<void> {
  const text = searchText.peek();
  if (!text) return;
  const current = picked.peek()?.span.start_ns;
  const start = current === undefined ? view.peek()[backward ? "to" : "from"] : current + (backward ? 0 : 1);
  for (const from of [start, backward ? extent().to + 1 : extent().from]) {
    const [span] = (await feed.ask("search", { text, from: Math.round(from), backward, limit: 1 })).spans;
    if (span) return visit(span);
  }
}

export function Search(): JSX.Element {
  const text = searchText.value;
  const [found, setFound] = useState({ text: "", count: 0 });
  useEffect(() => {
    if (!text) return;
    const count = () => feed.ask("search", { text, limit: 1 }).then(({ count }) => setFound({ text, count }), complain);
    const timer = setTimeout(count, TYPING_MS);
    return () => clearTimeout(timer);
  }, [text]);

  const step = (backward: boolean) => (): void => void visitNext(backward).catch(complain);
  return (
    <search class="search">
      <input
        type="search"
        id="search"
        aria-label="Search by name"
        placeholder="Search by name   /"
        maxLength={1000}
        value={text}
        onInput={(event) => {
          searchText.value = event.currentTarget.value;
        }}
        onKeyDown={(event) => event.key === "Enter" && step(event.shiftKey)()}
      />
      {text && (
        <>
          <output class="muted">
            {found.text === text
              ? `${formatCount(found.count)} found${feed.abridgement ? " in what is kept" : ""}`
              : "…"}
          </output>
          <button type="button" aria-label="Previous match" title="Shift+Enter" onClick={step(true)}>
            ‹
          </button>
          <button type="button" aria-label="Next match" title="Enter" onClick={step(false)}>
            ›
          </button>
        </>
      )}
    </search>
  );
}
