import { posix } from 'node:path';
import type { PolicyTestSpec } from '../../api/policy-test.ts';
import { toJson } from '../../emit/serialise.ts';
import { isList, isObject, type Json, type JsonObject, jsonEquals, stringAt } from '../../kube/json.ts';
import { type KubeObject, nameOf } from '../../kube/object.ts';
import { parseTime } from '../../kube/time.ts';
import { type Manifest, sourceOf } from '../../source/document.ts';
import { STDIN, STDIN_LABEL } from '../../source/root.ts';
import type { FileTree } from '../../source/tree.ts';
import type { EmittedApp } from '../../stages/emit.ts';
import { type Mismatch, type Outcome, rulesWith, type TestCase } from './test-case.ts';

type Expectation = PolicyTestSpec['expect'];

/** A map may have more members, and a list must have as many. */
function holds(actual: Json | undefined, part: Json | undefined): boolean {
  if (isList(part))
    return isList(actual) && actual.length === part.length && part.every((it, at) => holds(actual[at], it));
  if (isObject(part)) return isObject(actual) && Object.keys(part).every((key) => holds(actual[key], part[key]));
  return jsonEquals(actual, part);
}

function referenceTo(object: JsonObject): string {
  return [stringAt(object, 'kind'), stringAt(object, 'metadata', 'namespace'), stringAt(object, 'metadata', 'name')]
    .filter(Boolean)
    .join('/');
}

function isMeant(object: KubeObject, wanted: string | JsonObject): boolean {
  if (typeof wanted !== 'string') return holds(object, wanted);
  return wanted === referenceTo(object) || wanted === `${object.kind}/${nameOf(object)}`;
}

function objectMismatch(wanted: Expectation['objects'], objects: readonly KubeObject[]): Mismatch[] {
  if (!wanted) return [];
  const isThere = (it: string | JsonObject): boolean => objects.some((object) => isMeant(object, it));
  if (wanted.every(isThere) && objects.every((object) => wanted.some((it) => isMeant(object, it)))) return [];
  const expected = wanted.map((it) => {
    if (typeof it === 'string') return it;
    return isThere(it)
      ? referenceTo(it)
      : toJson(it)
          .replace(/\s*\n\s*/g, ' ')
          .trim();
  });
  return [{ what: 'objects', expected: expected.sort(), actual: objects.map(referenceTo).sort() }];
}

function judge(expect: Expectation, app: EmittedApp): Outcome {
  const lists = (['error', 'warning'] as const).flatMap((severity) => {
    const what = `${severity}s` as const;
    const expected = expect[what];
    return expected
      ? { severity, what, expected: [...new Set(expected)].sort(), actual: rulesWith(severity, app) }
      : [];
  });
  const missed = lists.flatMap(({ expected, actual }) => expected.filter((rule) => !actual.includes(rule)));
  const unexpected = app.findings.filter(
    ({ rule, severity }) =>
      missed.includes(rule) || lists.some((it) => it.severity === severity && !it.expected.includes(rule)),
  );
  return {
    mismatches: [
      ...lists.flatMap(({ what, expected, actual }) =>
        jsonEquals(expected, actual) ? [] : { what, expected, actual },
      ),
      ...objectMismatch(expect.objects, app.objects),
    ],
    // The lines of `spec.objects` are not those of the test's file.
    unexpected: unexpected.map((it) => (it.source?.file === STDIN_LABEL ? { ...it, source: undefined } : it)),
    notes: app.notChecked.flatMap(({ rule, reason }) =>
      missed.includes(rule) ? `${rule} was not checked: ${reason}` : [],
    ),
  };
}

/** `folder` is the one that the test's file is in. */
export function fromPolicyTest(manifest: Manifest, spec: PolicyTestSpec, tree: FileTree, folder: string): TestCase {
  const { objects, paths = [], namespace, project, cluster } = spec;
  const name = nameOf(manifest.value);
  const state = [spec.state ?? []].flat();
  return {
    name,
    source: sourceOf(manifest, ['metadata', 'name']),
    app: {
      ...{ tree, name: spec.app ?? name, namespace, project, cluster, allowEmpty: true },
      policyNear: paths.length === 0 ? { tree, paths: [folder] } : undefined,
      paths: [...paths.map((path) => posix.join(folder, path)), ...(objects ? [STDIN] : [])],
      stdin: objects && Buffer.from(objects.map((object) => `---\n${toJson(object)}`).join('')),
    },
    state: {
      paths: state.flatMap((it) => (typeof it === 'string' ? posix.join(folder, it) : [])),
      objects: state.filter((it) => typeof it !== 'string'),
    },
    now: spec.now === undefined ? undefined : parseTime(spec.now),
    judge: (app) => judge(spec.expect, app),
  };
}
