import { type KubeObject, refOf } from '../../kube/object.ts';
import type { RuleId } from '../../report/catalogue/index.ts';
import type { NotChecked } from '../../report/finding.ts';
import type { Resource } from '../../source/resource.ts';
import { whyUnknown } from '../../state/unknown.ts';
import type { Extent, State } from '../../state/world.ts';
import type { App, Outcome } from '../rule.ts';

/** One Giant Swarm App, after its defaults. */
export interface AppUnderCheck {
  readonly resource: Resource;
  readonly object: KubeObject;
  /** Its own, which is not the one that its chart is installed in. */
  readonly namespace: string;
  /** The app of ours that renders it. */
  readonly app: App;
  readonly state: State;
}

export interface AppCheck {
  readonly reads?: (object: KubeObject) => Iterable<Extent>;
  readonly check: (subject: AppUnderCheck) => Iterable<Outcome>;
}

/** `question` completes "It is not known ...". */
export function unknown({ object, state }: AppUnderCheck, rule: RuleId, question: string, extent: Extent): NotChecked {
  return { rule, reason: `It is not known ${question}. ${whyUnknown(state, extent)}`, object: refOf(object) };
}

/** What seems absent may be in the file that could not be read. */
export function perhapsUnread({ object }: AppUnderCheck, rule: RuleId): NotChecked {
  return { rule, reason: 'A part of the app could not be read.', object: refOf(object) };
}
