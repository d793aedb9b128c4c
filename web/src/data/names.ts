import type { Where } from "../state/documents.ts";

const NOISE =
  /\bvoid |at::native::|\(anonymous namespace\)::|<unnamed>::|binary_internal::|c10::|\(int\)|\(bool\)|gpu_kernel_impl(_nocast)?</g;
const LONGEST_NAME = 300;

function withoutParameters(name: string): string {
  if (!name.endsWith(")")) return name;
  for (let at = name.length - 1, depth = 0; at > 0; at--) {
    if (name[at] === ")") depth++;
    if (name[at] === "(" && --depth === 0) return name.slice(0, at);
  }
  return name;
}

/** PyTorch's operators share a few templates, and differ only in the functor that follows some numbers. */
function functorFirst(name: string): string {
  const [, wrapper, rest] =
    name.match(/^[^<]*(elementwise|reduce)_kernel[^<]*<[\d, ]+(.*)/) ??
    name.match(/^unrolled_(elementwise)_kernel[^<]*<(.*)/) ??
    [];
  if (rest === undefined) return name;
  const functor = rest.replace(/(\(|, (std::array|at::detail::Array)<).*/, "");
  let end = 0;
  for (let depth = 0; end < functor.length; end++) {
    if (functor[end] === "<") depth++;
    if (functor[end] === ">" && --depth < 0) break;
  }
  return `${wrapper}: ${functor.slice(0, end).trim()}`;
}

const shortNames = new Map<string, string>();

/**
 * No return type, parameters or common namespaces, and the telling part first. The server sends only full names, so this
 * follows short_kernel_name of the text report, and tests/recording.test.mjs compares the two.
 */
export function shortKernelName(name: string): string {
  let short = shortNames.get(name);
  if (short === undefined) {
    const plain = withoutParameters(name).replace(NOISE, "").slice(0, LONGEST_NAME);
    short = functorFirst(plain.replace(/^cutlass[^<]*<(cutlass_.*)>$/, "$1"));
    shortNames.set(name, short || "(unnamed)");
  }
  return short || "(unnamed)";
}

export function formatPlace({ file, line }: { readonly file: string | null; readonly line: number | null }): string {
  return file ? `${file.split("/").at(-1)}${line ? `:${line}` : ""}` : "";
}

export const formatWhere = (where: Where): string => [formatPlace(where), where.function].filter(Boolean).join(" in ");

const LIBRARY_PATH = /\/(site|dist)-packages\/|\/lib\/python|^\/usr\/(lib|include)|^\/lib|\.so(\.|$)|^</;

export const isOfLibrary = ({ file }: { readonly file: string | null }): boolean => !file || LIBRARY_PATH.test(file);

/** Of a stack that is innermost first: the innermost frame of the user's own code, or else the innermost of all. */
export function tellingFrame<Frame extends { readonly file: string | null }>(
  frames: readonly Frame[],
): Frame | undefined {
  return frames.find((frame) => !isOfLibrary(frame)) ?? frames[0];
}
