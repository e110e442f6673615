import { BASELINE, type BaselineSpec } from '../api/baseline.ts';
import type { Envelope } from '../api/fields.ts';
import { LocatedBaseline } from '../report/baseline.ts';
import type { Finding } from '../report/finding.ts';
import { findingIn, sourceOf } from '../source/document.ts';
import type { PolicyObject } from './object.ts';

type BaselineObject = PolicyObject<Envelope<BaselineSpec>>;

const located = new WeakMap<BaselineObject, LocatedBaseline>();

export function isBaseline(object: PolicyObject): object is BaselineObject {
  return object.type === BASELINE;
}

/** The same object on every call, so that an entry is recognised across apps and namespaces. */
export function locatedBaseline(object: BaselineObject): LocatedBaseline {
  const baseline =
    located.get(object) ?? new LocatedBaseline(object.value.spec, (path) => sourceOf(object.manifest, path));
  located.set(object, baseline);
  return baseline;
}

export function ignoredBaseline({ manifest }: BaselineObject): Finding {
  return findingIn(manifest, ['kind'], {
    rule: 'policy.ignored',
    message: 'This Baseline is ignored: only the governing policy may accept findings.',
    remedy: 'Remove it, or ask the owners of the governing policy to adopt it.',
  });
}
