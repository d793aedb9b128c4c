import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatPlace } from "../data/names.ts";
import type { Frame } from "../debug_messages.ts";

const FIRST_FRAMES = 10;
const LIBRARY_PATH = /\/(site|dist)-packages\/|\/lib\/python|^\/(usr\/)?lib|\.so(\.|$)|^</;

const isOfLibrary = ({ file }: Frame): boolean => !file || LIBRARY_PATH.test(file);

/** The innermost frame of the user's own code, or else the innermost of all. */
export const tellingFrame = (frames: readonly Frame[]): Frame | undefined =>
  frames.find((frame) => !isOfLibrary(frame)) ?? frames[0];

/** Innermost first, with the frames of libraries in grey. */
export function CallStack({ frames }: { frames: readonly Frame[] }): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? frames : frames.slice(0, FIRST_FRAMES);
  return (
    <ol class="call-stack" aria-label="Stack">
      {shown.map((frame, depth) => (
        <li key={depth} class={isOfLibrary(frame) ? "muted" : ""} title={`${frame.function}\n${frame.file ?? ""}`}>
          <span class="cut">{frame.function}</span>
          <span class="cut muted">{formatPlace(frame)}</span>
        </li>
      ))}
      {shown.length < frames.length && (
        <li>
          <button type="button" class="link" onClick={() => setWhole(true)}>
            All {frames.length} frames
          </button>
        </li>
      )}
    </ol>
  );
}
