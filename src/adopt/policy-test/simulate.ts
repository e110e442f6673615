import { posix } from 'node:path';
import { MOTIF } from '../../api/katalog.ts';
import type { Simulation } from '../../api/policy-test.ts';
import { pluralOf } from '../../kube/kinds.ts';
import { isKind, nameOf } from '../../kube/object.ts';
import { type Manifest, sourceOf } from '../../source/document.ts';
import type { FileTree } from '../../source/tree.ts';
import type { EmittedApp } from '../../stages/emit.ts';
import { type Mismatch, type Outcome, rulesWith, type TestCase } from './test-case.ts';

/** A render is always steady. */
const ANSWERED = ['steady', 'noErrors', 'ops'];

function judge(expect: Simulation['spec']['expect'], app: EmittedApp): Outcome {
  const made = app.objects.map((object) => `${pluralOf(object.kind)}/${nameOf(object)}`).sort();
  const named = expect.ops.map((op) => ({ ...op, target: `${op.resource}/${op.name ?? '*'}` }));
  const created = named.filter(({ verb }) => verb === 'create');
  const isMade = ({ resource, name }: (typeof created)[number]): boolean =>
    name === undefined ? made.some((it) => it.startsWith(`${resource}/`)) : made.includes(`${resource}/${name}`);
  const errors = rulesWith('error', app);
  const mismatches: Mismatch[] = [];
  if (expect.noErrors && errors.length > 0) mismatches.push({ what: 'errors', expected: [], actual: errors });
  if (!created.every(isMade))
    mismatches.push({ what: 'objects', expected: created.map((it) => it.target).sort(), actual: made });
  const unanswered = [
    ...named.flatMap(({ verb, target }) => (verb === 'create' ? [] : `${verb} ${target}`)),
    ...Object.keys(expect).flatMap((key) => (ANSWERED.includes(key) ? [] : `expect.${key}`)),
  ];
  return {
    mismatches,
    unexpected: mismatches.length > 0 ? app.findings.filter(({ severity }) => severity === 'error') : [],
    notes: unanswered.map((it) => `${it} was not checked: a render shows only what is created.`),
  };
}

interface Place {
  readonly tree: FileTree;
  /** The one that the test's file is in. */
  readonly folder: string;
  /** The objects in and below it. */
  readonly neighbours: readonly Manifest[];
  /** A second copy of the policy's Katalog would claim the same kinds. */
  readonly isInPolicy: (path: string) => boolean;
}

/** The Motifs beside the test stand in for those that the Katalog imports from a registry. */
export function fromSimulation(manifest: Manifest, { spec }: Simulation, place: Place): TestCase {
  const { tree, folder, neighbours, isInPolicy } = place;
  const name = nameOf(manifest.value);
  const motifs = neighbours.flatMap(({ value, home }) => (isKind(value, MOTIF) && home?.path) || []);
  const library = [posix.join(folder, spec.katalog), ...motifs].filter((path) => !isInPolicy(path));
  return {
    name,
    source: sourceOf(manifest, ['metadata', 'name']),
    app: { tree, name, paths: [posix.join(folder, spec.cr), ...library], allowEmpty: true },
    judge: (app) => judge(spec.expect, app),
  };
}
