import { APP, CATALOG, CATALOG_ENTRY } from '../../api/giantswarm.ts';
import { isKind, isSopsEncrypted, type KubeObject } from '../../kube/object.ts';
import { GIANT_SWARM_RULES } from '../../report/catalogue/giantswarm.ts';
import { withValue } from '../../source/document.ts';
import { parseManifest } from '../../source/parse-manifest.ts';
import type { App, ObjectRule, Rule } from '../rule.ts';
import { catalogCheck } from './catalog.ts';
import type { AppCheck } from './check.ts';
import { labelCheck } from './labels.ts';
import { namespaceConfigCheck } from './namespace-config.ts';
import { placementCheck } from './placement.ts';
import { referenceCheck } from './references.ts';
import { restrictionCheck } from './restrictions.ts';

const APP_CHECKS: readonly AppCheck[] = [
  labelCheck,
  referenceCheck,
  catalogCheck,
  namespaceConfigCheck,
  restrictionCheck,
  placementCheck,
];

function appObjectsOf(apps: readonly App[]): KubeObject[] {
  return apps.flatMap(({ resources }) => resources.map(({ object }) => object).filter((it) => isKind(it, APP)));
}

const appRule: ObjectRule = {
  scope: 'object',
  ids: GIANT_SWARM_RULES.map(({ id }) => id),
  reads: (apps) =>
    appObjectsOf(apps).flatMap((object) => APP_CHECKS.flatMap(({ reads }) => [...(reads?.(object) ?? [])])),
  *check(resource, app, { state }) {
    const { object } = resource;
    if (!isKind(object, APP)) return;
    const subject = { resource, object, namespace: object.metadata.namespace ?? app.namespace, app, state };
    for (const { check } of APP_CHECKS) yield* check(subject);
  },
};

/** A Catalog that the API server refuses must not count as present for the Apps beside it. */
const catalogShapeRule: ObjectRule = {
  scope: 'object',
  ids: ['giantswarm.invalid'],
  check({ object, manifest }) {
    const type = [CATALOG, CATALOG_ENTRY].find((it) => isKind(object, it));
    if (!type || isSopsEncrypted(object)) return [];
    return parseManifest(type, withValue(manifest, object)).findings.map((it) => ({
      ...it,
      rule: 'giantswarm.invalid',
    }));
  },
};

export const RULES: readonly Rule[] = [appRule, catalogShapeRule];
