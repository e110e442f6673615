import { isList, isObject, type Json, jsonEquals, valueAt } from '../../kube/json.ts';
import type { KubeObject } from '../../kube/object.ts';
import { quantityOf, roundUpToMilli } from '../../kube/quantity.ts';
import { holdsStandIn, isCiphertext } from '../../kube/unknown.ts';
import { quietly } from '../../kube/unknown-reads.ts';
import { redactSpec } from '../../state/redact.ts';

const QUANTITY_FIELDS = new Set(['requests', 'limits', 'overhead', 'sizeLimit', 'divisor']);

/** The API server drops these when it stores an object, or puts a default in their place. */
function isBlank(value: Json | undefined): boolean {
  if (isList(value)) return value.length === 0;
  return isObject(value) ? Object.values(value).every(isBlank) : !value;
}

function stored(value: Json | undefined): bigint | undefined {
  const quantity = quantityOf(value);
  return quantity && roundUpToMilli(quantity).nanos;
}

function differs(rendered: Json | undefined, live: Json | undefined, isQuantity = false): boolean {
  if (isCiphertext(rendered) || holdsStandIn(rendered)) return false;
  if (isBlank(rendered)) return rendered === false && live === true;
  if (isList(rendered)) {
    if (!isList(live) || live.length !== rendered.length) return true;
    return rendered.some((item, index) => differs(item, live[index]));
  }
  if (!isObject(rendered)) return isQuantity ? stored(rendered) !== stored(live) : rendered !== live;
  return Object.entries(rendered).some(([key, value]) =>
    differs(value, valueAt(live, key), isQuantity || QUANTITY_FIELDS.has(key)),
  );
}

/**
 * Whether applying `rendered` changes the pod template of `live` for certain. What only `live` has may be a default, so removing a field
 * goes unnoticed, though removing one item of a list does not. So does a change in what a snapshot leaves out.
 */
export function changesTemplate(rendered: KubeObject, live: KubeObject): boolean {
  const [template, old] = [valueAt(rendered.spec, 'template'), valueAt(live.spec, 'template')];
  if (!template || !old || rendered === live) return false;
  return quietly(() => differs(jsonEquals(redactSpec(old), old) ? redactSpec(template) : template, old));
}
