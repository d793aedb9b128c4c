import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Empty } from "../../widgets/card.tsx";
import { fetchPicture, type Picture } from "./requests.ts";

export interface Asked {
  /** The last that arrived, which stays while the next is computed. */
  readonly picture?: Picture;
  readonly error?: string;
  readonly isStale: boolean;
}

/** Asks for one picture at a time, and skips those that the user has already moved on from. */
export function usePicture(path: string): Asked {
  const [answer, setAnswer] = useState<{ path?: string; picture?: Picture; error?: string }>({});
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    let isWanted = true;
    queue.current = queue.current.then(async () => {
      if (!isWanted) return;
      const outcome = await fetchPicture(path).then(
        (picture) => ({ picture }),
        (error: Error) => ({ error: error.message }),
      );
      if (isWanted) setAnswer({ path, ...outcome });
    });
    return () => {
      isWanted = false;
    };
  }, [path]);
  return { ...answer, isStale: answer.path !== path };
}

interface Props {
  readonly asked: Asked;
  readonly height: number;
  readonly children: (picture: Picture) => ComponentChildren;
}

/** The picture, or why there is none, in the same room. */
export function Shown({ asked, height, children }: Props): JSX.Element {
  const absence = asked.error ? <Empty title="Not computed">{asked.error}</Empty> : <Empty title="Computing…" />;
  return (
    <div class="signal-picture" aria-busy={asked.isStale} style={{ height: `${height}px` }}>
      {asked.picture ? children(asked.picture) : absence}
    </div>
  );
}
