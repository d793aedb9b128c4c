import { readFileSync } from "node:fs";

/** The files of `warpglass signal serve --new-key`. */
export interface KeyFiles {
  /** The service's NAME.key. */
  readonly server: string;
  /** Our NAME.key_secret. */
  readonly client: string;
}

export type CurveKeys = Readonly<Record<"curveServerKey" | "curvePublicKey" | "curveSecretKey", string>>;

function keyIn(file: string, kind: "public" | "secret"): string {
  const key = readFileSync(file, "utf8").match(new RegExp(`^\\s*${kind}-key\\s*=\\s*["']?([^\\s"']{40})`, "m"))?.[1];
  if (!key) throw new TypeError(`${file} holds no ${kind} key; \`warpglass signal serve --new-key NAME\` makes keys`);
  return key;
}

export const readKeys = ({ server, client }: KeyFiles): CurveKeys => ({
  curveServerKey: keyIn(server, "public"),
  curvePublicKey: keyIn(client, "public"),
  curveSecretKey: keyIn(client, "secret"),
});
