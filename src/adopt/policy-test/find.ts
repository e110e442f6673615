import { posix } from 'node:path';
import { POLICY_TEST, SIMULATE } from '../../api/policy-test.ts';
import { isKind } from '../../kube/object.ts';
import type { Finding } from '../../report/finding.ts';
import { Budget } from '../../source/budget.ts';
import type { Manifest, Reading } from '../../source/document.ts';
import { readFiles } from '../../source/file.ts';
import { flattenAll, identify } from '../../source/identify.ts';
import { nearMiss } from '../../source/near-miss.ts';
import { parseManifest } from '../../source/parse-manifest.ts';
import { DIRECTORY } from '../../source/tools.ts';
import type { FileTree } from '../../source/tree.ts';
import { claimedBy, walk } from '../../source/walk.ts';
import { fromPolicyTest } from './policy-test.ts';
import { fromSimulation } from './simulate.ts';
import type { TestCase } from './test-case.ts';

function manifestsIn(tree: FileTree, paths: readonly string[]): Reading<Manifest> {
  const budget = new Budget();
  // A repository may well keep its tests out of its renders with .presyncignore.
  const inventory = walk(tree, paths, { budget, ignoreFiles: false });
  const read = flattenAll(readFiles(tree, claimedBy(DIRECTORY, inventory), budget), budget);
  const { documents, findings } = identify(read.documents);
  return { documents, findings: [...inventory.findings, ...read.findings, ...findings] };
}

function testOf(manifest: Manifest, tree: FileTree, isInPolicy: (path: string) => boolean): Reading<TestCase> {
  const folder = posix.dirname(manifest.home?.path ?? '.');
  if (isKind(manifest.value, POLICY_TEST)) {
    const { value, findings } = parseManifest(POLICY_TEST, manifest);
    return { documents: value ? [fromPolicyTest(manifest, value.spec, tree, folder)] : [], findings };
  }
  if (isKind(manifest.value, SIMULATE)) {
    const { value, findings } = parseManifest(SIMULATE, manifest);
    const place = { tree, folder, isInPolicy, neighbours: manifestsIn(tree, [folder]).documents };
    return { documents: value ? [fromSimulation(manifest, value, place)] : [], findings };
  }
  return { documents: [], findings: [nearMiss(manifest, [POLICY_TEST, SIMULATE]) ?? []].flat() };
}

/** The tests under the paths. A file that cannot be read may hold one, unless a test has it as its input. */
export function findTests(
  tree: FileTree,
  paths: readonly string[],
  isInPolicy: (path: string) => boolean,
): Reading<TestCase> {
  const read = manifestsIn(tree, paths);
  const readings = read.documents.map((manifest) => testOf(manifest, tree, isInPolicy));
  const tests = readings.flatMap(({ documents }) => documents);
  const inputs = tests.flatMap(({ app }) => app.paths).map((path) => posix.join(tree.display(path), '/'));
  const mayHideTest = ({ rule, source }: Finding): boolean =>
    rule !== 'input.skipped' && !inputs.some((input) => `${source?.file}/`.startsWith(input));
  return {
    documents: tests,
    findings: [...read.findings.filter(mayHideTest), ...readings.flatMap((it) => it.findings)],
  };
}
