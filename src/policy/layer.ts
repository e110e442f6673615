import { posix } from 'node:path';
import type { PolicyKind } from '../api/kind.ts';
import { POLICY_KINDS } from '../api/kinds.ts';
import { isKind } from '../kube/object.ts';
import { sha256Hex } from '../kube/sha256.ts';
import { ruleRecord } from '../report/catalogue/index.ts';
import type { Finding } from '../report/finding.ts';
import { Budget } from '../source/budget.ts';
import { type Document, findingIn, type Manifest } from '../source/document.ts';
import { readText } from '../source/file.ts';
import { identify } from '../source/identify.ts';
import { nearMiss } from '../source/near-miss.ts';
import { readPlain } from '../source/plain.ts';
import type { FileTree } from '../source/tree.ts';
import { isConfig, unknownRuleFindings } from './config-checks.ts';
import { type PolicyObject, parsePolicyObject, type Standing } from './object.ts';
import { mergeConfigs } from './settings.ts';

export interface PolicyLayer {
  readonly objects: readonly PolicyObject[];
  readonly findings: readonly Finding[];
}

/** Platform or repo policy. */
export interface PolicyFolder extends PolicyLayer {
  /** Of the documents' content, so that a folder and the ConfigMap made from it agree. */
  readonly digest: string;
  /** Its `state/` folder, if it has one. */
  readonly state?: { readonly tree: FileTree; readonly path: string };
}

export function policyKindOf(manifest: Manifest): PolicyKind | undefined {
  return POLICY_KINDS.find((type) => isKind(manifest.value, type));
}

export function digestOf(parts: readonly string[]): string {
  return `sha256:${sha256Hex(parts.toSorted().join('\n'))}`;
}

/** A layer that could not be read whole must not judge anything. */
export function isBroken(layer: PolicyLayer): boolean {
  return layer.findings.some(({ rule }) => ruleRecord(rule).fixed);
}

function foreignKind(manifest: Manifest): Finding {
  const { kind, apiVersion } = manifest.value;
  return findingIn(manifest, ['kind'], {
    rule: 'input.invalid',
    message: `Policy cannot hold a ${kind} of ${apiVersion}; nothing would enforce or emit it.`,
    remedy: `Move it to an app, or to state/ if it is a fact about the cluster. Policy holds: ${POLICY_KINDS.map((it) => it.kind).join(', ')}.`,
  });
}

export function parseLayer(manifests: readonly Manifest[], standing: Standing): PolicyLayer {
  const objects: PolicyObject[] = [];
  const findings: Finding[] = [];
  for (const manifest of manifests) {
    const type = policyKindOf(manifest);
    const misspelt = nearMiss(manifest, POLICY_KINDS);
    if (misspelt || !type) {
      findings.push(misspelt ?? foreignKind(manifest));
      continue;
    }
    const parsed = parsePolicyObject(type, manifest, standing);
    findings.push(...parsed.findings, ...(parsed.object ? unknownRuleFindings(parsed.object) : []));
    if (parsed.object) objects.push(parsed.object);
  }
  return { objects, findings };
}

/** A ConfigMap's key is easily written without one. */
function lacksExtension(tree: FileTree, path: string, budget: Budget): Finding[] {
  const text = readText(tree, path, budget);
  if (typeof text !== 'string' || !/^[\s{-]{0,20}"?apiVersion"?:/m.test(text)) return [];
  const message = 'This file holds policy objects, but is not read because it has no extension.';
  return [{ rule: 'input.invalid', message, remedy: 'End its name with .yaml.', source: { file: tree.display(path) } }];
}

function contentOf({ value }: Document): string {
  return JSON.stringify(value, (_, member: unknown) => (typeof member === 'bigint' ? `${member}` : member));
}

/** Configs of one name merge in the order of their files, which is then part of what the policy means. */
function mergeOrder(objects: readonly PolicyObject[]): string {
  return mergeConfigs(objects.filter(isConfig))
    .configs.map(({ manifest }) => contentOf(manifest))
    .join();
}

export function readPolicyFolder(tree: FileTree, folder: string, standing: Standing): PolicyFolder {
  const budget = new Budget();
  const statePath = posix.join(folder, 'state');
  const read = readPlain(tree, folder, { budget, skip: (path) => path === statePath }, 'Policy');
  const identified = identify(read.documents);
  const { objects, findings } = parseLayer(identified.documents, standing);
  return {
    objects,
    findings: [
      ...read.bare.flatMap((path) => lacksExtension(tree, path, budget)),
      ...read.findings,
      ...identified.findings,
      ...findings,
    ],
    digest: digestOf([...read.documents.map(contentOf), mergeOrder(objects)]),
    state: tree.entry(statePath).type === 'missing' ? undefined : { tree, path: statePath },
  };
}
