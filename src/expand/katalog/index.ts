import { CRD } from '../../kube/kinds.ts';
import { isKind } from '../../kube/object.ts';
import type { Policy } from '../../policy/policy.ts';
import { PolicyError } from '../../report/errors.ts';
import type { Finding } from '../../report/finding.ts';
import type { Manifest } from '../../source/document.ts';
import type { ExpandContext, Expander } from '../expander.ts';
import { claimsOf } from './claims.ts';
import { KatalogExpander } from './expander.ts';
import type { Definition } from './model.ts';
import { distinct, isError, registerAll } from './registry.ts';

export interface LoadedKatalogs {
  readonly expander: Expander;
  readonly findings: readonly Finding[];
}

/**
 * The load stage: resolves the imports, includes and CRD files of the Katalogs in `context.policy`.
 * `manifests` are the app's other objects. A fault in platform policy is thrown as a `PolicyError`.
 */
export function loadKatalogs(context: ExpandContext, manifests: readonly Manifest[]): LoadedKatalogs {
  const crds = manifests.filter(({ value }) => isKind(value, CRD));
  const all = registerAll(context.policy, crds, context.budget.deadline);
  const faults = all.flatMap(({ source, findings }) => (source.layer === 'platform' ? findings.filter(isError) : []));
  if (faults.length > 0) {
    throw new PolicyError(
      'A Katalog or Motif of the platform policy is invalid, which its owners must mend.',
      distinct(faults),
    );
  }
  const claims = claimsOf(all);
  const expander = new KatalogExpander(claims, context, manifests);
  const findings = all.flatMap(({ source, findings }) =>
    source.layer === 'app' ? findings : findings.filter(isError),
  );
  return { expander: (manifest) => expander.expand(manifest), findings: distinct([...findings, ...claims.findings]) };
}

/** What `plugin policy check` says about Katalogs and Motifs. */
export function validateKatalogs(policy: Policy): readonly Finding[] {
  return distinct(registerAll(policy, []).flatMap(({ findings }) => findings));
}

/** Every entry that could be loaded, in the order in which they claim their kinds. */
export function katalogDefinitions(policy: Policy): Definition[] {
  return registerAll(policy, []).flatMap(({ katalog }) => katalog?.definitions ?? []);
}
