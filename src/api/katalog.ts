import * as z from 'zod';
import { isKind, type ObjectRef } from '../kube/object.ts';
import { once, type PolicyKind } from './kind.ts';

/** The full schemas are in `katalog/`, which is loaded only once one of these kinds has turned up. */
const outline = once(() => z.looseObject({ metadata: z.looseObject({ name: z.string().min(1) }) }));

export const ORKESTRA_GROUP = 'orkestra.orkspace.io';
/** Orkestra's continuation, which renamed the kinds. */
export const INRUN_GROUP = 'inrun.dev';

function orkestraKind(kind: string): PolicyKind {
  return { group: ORKESTRA_GROUP, kind, versions: ['v1'], namespaced: false, inApp: 'policy', schema: outline };
}

/** An app's own are for that operator, and so pass through. */
function inrunKind(kind: string): PolicyKind {
  return { ...orkestraKind(kind), group: INRUN_GROUP, inApp: 'manifest' };
}

export const KATALOG = orkestraKind('Katalog');
export const MOTIF = orkestraKind('Motif');
export const KOMPOSER = orkestraKind('Komposer');

export type KatalogRole = 'Katalog' | 'Motif' | 'Komposer';

/** The kinds that are read as each of Orkestra's. Inrun's Catalog was later renamed Blueprint. */
export const KINDS_BY_ROLE: Readonly<Record<KatalogRole, readonly PolicyKind[]>> = {
  Katalog: [KATALOG, inrunKind('Catalog'), inrunKind('Blueprint')],
  Motif: [MOTIF, inrunKind('Module')],
  Komposer: [KOMPOSER, inrunKind('Stack')],
};

/** `Simulate` and `E2E` are test files, which have no effect on a render. */
export const KATALOG_KINDS: readonly PolicyKind[] = [
  ...Object.values(KINDS_BY_ROLE).flat(),
  ...['Simulate', 'E2E'].flatMap((kind) => [orkestraKind(kind), inrunKind(kind)]),
];

export function katalogRoleOf(object: Pick<ObjectRef, 'apiVersion' | 'kind'>): KatalogRole | undefined {
  const roles = Object.keys(KINDS_BY_ROLE) as KatalogRole[];
  return roles.find((role) => KINDS_BY_ROLE[role].some((type) => isKind(object, type)));
}
