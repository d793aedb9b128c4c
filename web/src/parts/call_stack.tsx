import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatPlace, isOfLibrary } from "../data/names.ts";
import type { Frame } from "../debug_messages.ts";

const FIRST_FRAMES = 8;
const LEADING_FRAMES = 2;

/** Innermost first, with the frames of libraries in grey. A long stack is cut around the user's innermost frame. */
export function CallStack({ frames }: { frames: readonly Frame[] }): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  const firstOwn = Math.max(
    0,
    frames.findIndex((frame) => !isOfLibrary(frame)),
  );
  const skipped = isWhole || firstOwn <= LEADING_FRAMES + 1 ? 0 : firstOwn - LEADING_FRAMES;
  const end = isWhole ? frames.length : FIRST_FRAMES + skipped;
  const line = (frame: Frame, depth: number): JSX.Element => (
    <li key={depth} class={isOfLibrary(frame) ? "muted" : ""} title={`${frame.function}\n${frame.file ?? ""}`}>
      <span class="cut">{frame.function}</span>
      <span class="cut muted">{formatPlace(frame)}</span>
    </li>
  );
  const more = (count: number): JSX.Element | false =>
    count > 0 && (
      <li>
        <button type="button" class="link" onClick={() => setWhole(true)}>
          {count} more
        </button>
      </li>
    );
  return (
    <ol class="call-stack" aria-label="Stack">
      {frames.slice(0, LEADING_FRAMES).map(line)}
      {more(skipped)}
      {frames.slice(LEADING_FRAMES + skipped, end).map(line)}
      {more(frames.length - end)}
    </ol>
  );
}
