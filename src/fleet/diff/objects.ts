import { structuredPatch } from 'diff';
import { toYaml } from '../../emit/serialise.ts';
import type { Host } from '../../host/host.ts';
import { jsonEquals } from '../../kube/json.ts';
import { describeRef, identityOf, type KubeObject, type ObjectRef, refOf } from '../../kube/object.ts';
import { maskSecret } from '../mask.ts';
import type { ObjectChange } from './comparison.ts';
import { isExemptFromPruning, restarts } from './consequences.ts';

/** The search for the shortest diff is quadratic in its length. Past this, the whole object is replaced. */
const MOST_EDITS = 2000;

export interface Presentation {
  readonly app: string;
  /** The fields that `output.immutable` found, by `describeRef`. */
  readonly immutable: ReadonlyMap<string, string[]>;
  readonly host?: Host;
  readonly mask: (text: string) => string;
}

function wholeHunk(before: string, after: string): string[] {
  const [removed = [], added = []] = [before, after].map((text) => text.split('\n').slice(0, -1));
  const range = ({ length }: readonly string[]): string => `${Math.min(1, length)},${length}`;
  return [
    `@@ -${range(removed)} +${range(added)} @@`,
    ...removed.map((it) => `-${it}`),
    ...added.map((it) => `+${it}`),
  ];
}

function hunks(before: string, after: string): string[] {
  const options = { context: 3, maxEditLength: MOST_EDITS };
  const patch = before && after ? structuredPatch('', '', before, after, '', '', options) : undefined;
  if (!patch) return wholeHunk(before, after);
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
}

function described(
  subject: KubeObject,
  [before, after]: readonly (KubeObject | undefined)[],
  { app, mask }: Presentation,
): Pick<ObjectChange, 'object' | 'diff'> {
  const ref = refOf(subject);
  const object: ObjectRef = { ...ref, ...(ref.namespace && { namespace: mask(ref.namespace) }), name: mask(ref.name) };
  const label = [app, object.namespace, object.kind, object.name].filter(Boolean).join('/').replaceAll('\n', ' ');
  // Lines are compared before variables are masked, or a change of a secret value would not show at all.
  const was = before ? toYaml(maskSecret(before, after, '(before)')) : '';
  const is = after ? toYaml(maskSecret(after, before, '(after)')) : '';
  const body = hunks(was, is).map((line) => (line.startsWith('@@') ? line : line.charAt(0) + mask(line.slice(1))));
  const header = [`--- ${before ? `a/${label}` : '/dev/null'}`, `+++ ${after ? `b/${label}` : '/dev/null'}`];
  return { object, diff: `${[...header, ...body].join('\n')}\n` };
}

/** Objects with `generateName` may share an identity, and are then paired in order. */
function byIdentity(objects: readonly KubeObject[]): Map<string, KubeObject> {
  const counts = new Map<string, number>();
  return new Map(
    objects.map((object) => {
      const identity = identityOf(object);
      counts.set(identity, (counts.get(identity) ?? 0) + 1);
      return [`${identity}#${counts.get(identity)}`, object];
    }),
  );
}

export function compareObjects(
  base: readonly KubeObject[],
  head: readonly KubeObject[],
  presentation: Presentation,
): ObjectChange[] {
  const [was, is] = [byIdentity(base), byIdentity(head)];
  const pruned = [...was].flatMap(([identity, before]): ObjectChange[] => {
    if (is.has(identity)) return [];
    const kept = isExemptFromPruning(before, presentation.host) || undefined;
    return [{ change: 'pruned', kept, ...described(before, [before, undefined], presentation) }];
  });
  const others = [...is].flatMap(([identity, after]): ObjectChange[] => {
    const before = was.get(identity);
    if (jsonEquals(before, after)) return [];
    const description = described(after, [before, after], presentation);
    if (!before) return [{ change: 'added', ...description }];
    const immutable = presentation.immutable.get(describeRef(refOf(after)));
    return [{ change: 'changed', restarts: restarts(before, after) || undefined, immutable, ...description }];
  });
  return [...pruned, ...others];
}
