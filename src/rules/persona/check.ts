import type { PersonaSpec } from '../../api/persona.ts';
import type { Path } from '../../kube/json.ts';
import type { Container, PodTemplate } from '../../kube/workload.ts';
import type { RuleId } from '../../report/catalogue/index.ts';
import type { Measure } from '../../report/finding.ts';
import type { Resource } from '../../source/resource.ts';
import type { RelatedObjects } from './related-objects.ts';

export interface PersonaWorkload {
  readonly workload: Resource;
  readonly persona: PersonaSpec;
  readonly related: RelatedObjects;
}

export interface PodSubject extends PersonaWorkload {
  readonly pod: PodTemplate;
  readonly containers: readonly Container[];
}

/** One way in which a workload departs from its persona. */
export interface PersonaViolation {
  readonly rule: RuleId;
  /** The object to change, where that is not the workload. */
  readonly resource?: Resource;
  readonly path: Path;
  /** The field of the persona's spec that it breaks. */
  readonly requirement: Path;
  readonly actual: string;
  /** Where `requirement` is a bound. */
  readonly measure?: Measure;
  /** Completes "persona orders ...". */
  readonly allowed: string;
  /** Given the name of the field in the user's own file. */
  readonly remedy: (field: string) => string;
}

export interface PodCheck {
  /** The rules that this persona switches on, which are listed as not checked when the pod cannot be read. */
  readonly rules: (persona: PersonaSpec) => readonly (RuleId | false | '' | undefined)[];
  readonly breaches: (subject: PodSubject) => Iterable<PersonaViolation>;
}

export function describeContainer({ name, role }: Container): string {
  return `${role === 'app' ? 'Container' : 'Init container'} ${name}`;
}
