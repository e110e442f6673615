import { groupOf, type KubeObject } from '../kube/object.ts';

/** Helm knows these groups without being told. */
const BUILT_IN = /^[^.]*$|^(?!gateway\.|snapshot\.|autoscaling\.).*\.k8s\.io$/;

const versionOf = (entry: string): string => entry.replace(/\/[A-Z][^/]*$/, '');

export interface ApiChoice {
  /** In characters. What the verdict needs is given even so. */
  readonly room: number;
  /** A template can ask about any API, so as many as fit are added. */
  readonly forChart: boolean;
}

/** The part of a destination's API list under which these objects get the same verdict. */
export function apisThatMatter(served: readonly string[], objects: readonly KubeObject[], choice: ApiChoice): string[] {
  const all = new Set(served);
  const used = [...new Set(objects.map(({ apiVersion, kind }) => `${apiVersion}/${kind}`))];
  const present = used.filter((entry) => all.has(entry));
  const missing = used.filter((entry) => !all.has(entry));
  // A version that is listed with no kind serves every kind, so one kind brings in the others that are used.
  const whole = (entries: readonly string[]): string[] => {
    const narrowed = new Set(entries.filter((it) => it !== versionOf(it)).map(versionOf));
    return [...new Set([...entries, ...present.filter((it) => narrowed.has(versionOf(it)))])].sort();
  };

  let chosen = whole([
    'v1',
    ...used.map(versionOf).filter((version) => all.has(version)),
    ...missing.flatMap((entry) => served.find((it) => it.startsWith(`${versionOf(entry)}/`)) ?? []),
  ]);
  const inOtherVersions = missing.flatMap((entry) =>
    served.filter((it) => it.endsWith(entry.slice(entry.lastIndexOf('/')))),
  );
  const otherGroups = served.filter((it) => it === versionOf(it) && !BUILT_IN.test(groupOf(it)));
  for (const more of choice.forChart ? [inOtherVersions, present, otherGroups] : [inOtherVersions]) {
    const grown = whole([...chosen, ...more]);
    if (grown.join().length <= choice.room) chosen = grown;
  }
  return chosen;
}
